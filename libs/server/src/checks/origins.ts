import { describeCall, ROUTES } from '@dibs/contract';
import cors, { type FastifyCorsOptions } from '@fastify/cors';
import type { FastifyInstance } from 'fastify';

const OPEN_PATHS = new Set(
  ROUTES.map(describeCall).flatMap(({ path, crossOrigin }) => (crossOrigin ? path : [])),
);

/** Lets pages of these origins make the calls that the contract opens to them. They cannot send a key. */
export function allowOrigins(fastify: FastifyInstance, origins: readonly string[]): void {
  const open: FastifyCorsOptions = {
    origin: origins.includes('*') ? '*' : [...origins],
    methods: ['GET'],
    allowedHeaders: ['Dibs-Solution'],
    exposedHeaders: ['Retry-After'],
    maxAge: 3600,
    strictPreflight: false,
  };
  fastify.register(cors, {
    delegator: ({ url }, done) =>
      done(null, OPEN_PATHS.has(url.split('?', 1)[0] ?? '') ? open : { origin: false }),
  });
}
