// Nearly every request is a single check, which takes less time than Fastify's router and Nest's guards would.
// So it is answered straight from node:http, whatever its query or its answer.
import type { IncomingMessage, ServerResponse } from 'node:http';

import { describeCall } from '@dibs/contract';
import querystring from 'fast-querystring';
import type { FastifyInstance } from 'fastify';
import { requestIdOf } from '../fastify';
import { PROBLEM_TYPE, type ProblemFilter } from '../problem';
import { endOfTurn } from '../turns';
import type { Checker } from './checker';
import type { OriginHeaders } from './origins';

const { path: PATH } = describeCall('GET /v1/check');
const WITH_QUERY = `${PATH}?`;
const JSON_TYPE = 'application/json; charset=utf-8';

export function mountChecks(
  fastify: FastifyInstance,
  checker: Checker,
  problems: ProblemFilter,
  originHeaders: OriginHeaders,
): void {
  /** Headers are names and values in turn, which node:http takes fastest. */
  function send(response: ServerResponse, status: number, headers: string[], body: object): void {
    const json = JSON.stringify(body);
    headers.push('cache-control', 'no-store', 'content-length', String(Buffer.byteLength(json)));
    headers.push(...originHeaders(response.req.headers.origin));
    response.writeHead(status, headers).end(json);
  }

  async function answer(request: IncomingMessage, response: ServerResponse, query: string): Promise<void> {
    try {
      await endOfTurn();
      const { result, layer } = await checker.one(request, querystring.parse(query));
      send(
        response,
        200,
        layer ? ['content-type', JSON_TYPE, 'dibs-layer', layer] : ['content-type', JSON_TYPE],
        result,
      );
    } catch (error) {
      const requestId = requestIdOf(request);
      const { status, headers, body } = problems.problemOf(error, requestId);
      if (status >= 500) checker.countFailure(error);
      send(
        response,
        status,
        ['content-type', PROBLEM_TYPE, 'x-request-id', requestId, ...Object.entries(headers).flat()],
        body,
      );
    }
  }

  fastify.server.removeAllListeners('request').on('request', (request, response) => {
    const { method, url = '' } = request;
    if (method === 'GET' && url.startsWith(WITH_QUERY))
      void answer(request, response, url.slice(WITH_QUERY.length));
    else fastify.routing(request, response);
  });
  // The router knows the call's other spellings: HEAD, no query, or a whole URL as a proxy sends it.
  fastify.get(PATH, ({ raw, url }, reply) => answer(raw, reply.hijack().raw, /\?(.*)/.exec(url)?.[1] ?? ''));
  fastify.post(describeCall('POST /v1/check').path, ({ raw, body }) => checker.many(raw, body));
}
