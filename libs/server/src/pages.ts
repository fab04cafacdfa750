import { fileURLToPath } from 'node:url';
import type { FastifyInstance } from 'fastify';
import { openApi } from './openapi';

/** Beside the built program. */
const PAGES = fileURLToPath(new URL('pages', import.meta.url));
const POLICY =
  "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'";

/** The signup demo, the console and the API's description. None needs a key, and none holds one. */
export function mountPages(fastify: FastifyInstance): void {
  fastify.register(async (scope) => {
    scope.addHook('onRequest', (_request, reply, done) => {
      // Other sites load the field's script as a module.
      reply.headers({
        'content-security-policy': POLICY,
        'x-content-type-options': 'nosniff',
        'access-control-allow-origin': '*',
      });
      done();
    });
    await scope.register(import('@fastify/static'), {
      root: PAGES,
      prefix: '/assets/',
      wildcard: false,
      index: false,
    });
    scope.get('/', (_request, reply) => reply.sendFile('index.html'));
    scope.get('/console', (_request, reply) => reply.sendFile('console.html'));
    const description = openApi();
    scope.get('/openapi.json', () => description);
  });
}
