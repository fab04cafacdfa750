import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Log } from '@dibs/runtime';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyError, FastifyReply } from 'fastify';
import { PROBLEM_TYPE, requestProblem, sendProblem } from './problem';
import { endOfTurn } from './turns';

const BODY_BYTES_MAX = 1024 * 1024;
const REQUEST_TIMEOUT_MS = 10_000;
/** Longer than the gateway's, so that it is always the gateway that closes an idle connection. */
const KEEP_ALIVE_MS = 75_000;
const PATH_PARAMETER_MAX = 2048;

const UNPARSED = new Map([
  ['HPE_HEADER_OVERFLOW', requestProblem(431, 'The URL and headers are over 16 KiB.')],
  [
    'ERR_HTTP_REQUEST_TIMEOUT',
    requestProblem(408, `The request took over ${REQUEST_TIMEOUT_MS / 1000} s to arrive.`),
  ],
]);
const MALFORMED = requestProblem(400, 'This is not valid HTTP. Percent-encode names in a URL.');

export function requestIdOf({ headers }: IncomingMessage): string {
  return /^[\w-]{8,64}$/.exec(String(headers['x-request-id'] ?? ''))?.[0] ?? randomUUID();
}

/** Fastify with dibs's limits, answering every refusal of its own as a problem. */
export function createAdapter(log: Log): FastifyAdapter {
  const adapter = new FastifyAdapter({
    bodyLimit: BODY_BYTES_MAX,
    requestTimeout: REQUEST_TIMEOUT_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
    http: { connectionsCheckingInterval: 1000, headersTimeout: REQUEST_TIMEOUT_MS },
    genReqId: requestIdOf,
    return503OnClosing: false,
    routerOptions: { maxParamLength: PATH_PARAMETER_MAX },
    frameworkErrors: (error: FastifyError, _request: unknown, reply: FastifyReply) => {
      const tooLong = error.statusCode === 414;
      sendProblem(
        reply,
        tooLong
          ? requestProblem(414, 'The path is too long.')
          : requestProblem(400, 'The path is not percent-encoded UTF-8.'),
      );
    },
    clientErrorHandler: refuseUnparsed,
  });
  const fastify = adapter.getInstance();
  const parseJson = fastify.getDefaultJsonParser('error', 'error');
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser<Buffer>('application/json', { parseAs: 'buffer' }, (request, body, done) => {
    // Lenient decoding would turn different owner ids into the same run of U+FFFD.
    if (!isUtf8(body)) done(requestProblem(400, 'The body is not UTF-8.'));
    else if (body.length === 0) done(null, undefined);
    else void parseJson(request, body.toString(), done);
  });
  fastify.addHook('onRequest', (request, reply) => {
    reply.headers({ 'cache-control': 'no-store', 'x-request-id': request.id });
    return endOfTurn();
  });
  if (log.isLevelEnabled('debug')) {
    // The route's pattern, since its URL holds names.
    fastify.addHook('onResponse', ({ id, method, routeOptions }, { statusCode, elapsedTime }, done) => {
      log.debug(
        { requestId: id, method, route: routeOptions.url, status: statusCode, ms: elapsedTime },
        'answered',
      );
      done();
    });
  }
  return adapter;
}

function refuseUnparsed(error: { code: string }, socket: Socket): void {
  const { body } = UNPARSED.get(error.code) ?? MALFORMED;
  const json = JSON.stringify(body);
  const headers = `Content-Type: ${PROBLEM_TYPE}\r\nContent-Length: ${json.length}\r\nConnection: close`;
  if (socket.writable) socket.write(`HTTP/1.1 ${body.status} ${body.title}\r\n${headers}\r\n\r\n${json}`);
  socket.destroy();
}
