import { describeCall, ROUTES } from '@dibs/contract';
import cors, { type FastifyCorsOptions } from '@fastify/cors';
import type { FastifyInstance } from 'fastify';

const OPEN_PATHS = new Set(
  ROUTES.map(describeCall).flatMap(({ path, crossOrigin }) => (crossOrigin ? path : [])),
);

const EXPOSED = 'Retry-After';

/** The CORS headers of an answer that does not pass through Fastify, as names and values in turn. */
export type OriginHeaders = (origin: string | undefined) => readonly string[];

/** Lets pages of these origins make the calls that the contract opens to them. They cannot send a key. */
export function allowOrigins(fastify: FastifyInstance, origins: readonly string[]): OriginHeaders {
  const open: FastifyCorsOptions = {
    origin: origins.includes('*') ? '*' : [...origins],
    methods: ['GET'],
    allowedHeaders: ['Dibs-Solution'],
    exposedHeaders: [EXPOSED],
    maxAge: 3600,
    strictPreflight: false,
  };
  fastify.register(cors, {
    delegator: ({ url }, done) =>
      done(null, OPEN_PATHS.has(url.split('?', 1)[0] ?? '') ? open : { origin: false }),
  });

  const vary = ['vary', 'Origin'];
  const allow = (origin: string): string[] => [
    'access-control-allow-origin',
    origin,
    'access-control-expose-headers',
    EXPOSED,
  ];
  const byOrigin = new Map<string | undefined, string[]>(
    origins.map((origin) => [origin, [...vary, ...allow(origin)]]),
  );
  const otherwise = origins.includes('*') ? allow('*') : origins.length > 0 ? vary : [];
  return (origin) => byOrigin.get(origin) ?? otherwise;
}
