import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import type { FastifyInstance } from 'fastify';
import type { Keys } from '../access';
import type { CallerFinder } from './callers';
import type { CheckParts } from './check.routes';

const PREFIX = '/v1/check?username=';
const PLAIN_CHECK = /^\/v1\/check\?username=[\w.%-]+$/;

/**
 * Answers the commonest request, a plain check of a name that the filter lacks, before Fastify's router sees it.
 * Skipping the router saves about as much time as the check takes. Every other request goes to its route.
 */
export function mountShortcut(
  fastify: FastifyInstance,
  keys: Keys,
  { availability, counts, limiter }: CheckParts,
  findCaller: CallerFinder,
): void {
  const { server } = fastify;

  function answered(request: IncomingMessage, response: ServerResponse): boolean {
    const { method, url = '', headers } = request;
    if (method !== 'GET' || !PLAIN_CHECK.test(url) || headers.origin !== undefined) return false;
    const beganAt = performance.now();
    const role = keys.find(headers.authorization);
    if (!role) return false;
    const typed = url.slice(PREFIX.length);
    const username = availability.surelyFree(typed.includes('%') ? unescape(typed) : typed);
    if (username === undefined) return false;
    const caller = findCaller(request, role);
    if (caller !== undefined && !limiter.tryAdmit(caller)) return false;

    counts.add('filter');
    counts.time(beganAt);
    const body = `{"username":${JSON.stringify(username)},"available":true}`;
    const head = [
      'cache-control',
      'no-store',
      'content-type',
      'application/json; charset=utf-8',
      'content-length',
      String(Buffer.byteLength(body)),
    ];
    if (role !== 'anyone') head.push('dibs-layer', 'filter');
    response.writeHead(200, head).end(body);
    return true;
  }

  server.removeAllListeners('request').on('request', (request, response) => {
    if (!answered(request, response)) fastify.routing(request, response);
  });
}
