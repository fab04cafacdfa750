import type { IncomingMessage } from 'node:http';
import { describeCall, fields, type Route } from '@dibs/contract';
import { type Language, LANGUAGES } from '@dibs/names';
import { StandardSchemaValidationPipe } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import Negotiator from 'negotiator';
import { z } from 'zod';
import { ProblemError } from './problem';

const FAULTS_SHOWN = 3;

/** A call's whole request as one schema. A call that takes no body refuses any field. */
export function requestSchemaOf(route: Route): z.ZodObject {
  const { params, headers, query = z.object({}), body = fields({}).optional() } = describeCall(route);
  return z.object({ params, query, body, headers });
}

export function validationPipe(): StandardSchemaValidationPipe {
  return new StandardSchemaValidationPipe({
    validateCustomDecorators: true,
    // Each path begins with the part of the request, such as `body`, which a caller does not write.
    exceptionFactory: (issues) =>
      badRequest((issues as z.core.$ZodIssue[]).map((issue) => ({ ...issue, path: issue.path.slice(1) }))),
  });
}

/** For the routes that Nest does not serve. */
export function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw badRequest(result.error.issues);
}

function badRequest(issues: readonly z.core.$ZodIssue[]): ProblemError {
  // Unknown fields go first, since a misspelt one also makes the right one missing.
  const unknown = issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map(
          (key) => `${[...issue.path, key.slice(0, 100)].join('.')} is not a field of this call.`,
        )
      : [],
  );
  const others = issues
    .filter(({ code }) => code !== 'unrecognized_keys')
    .map(({ path, message }) => `${path.join('.') || 'The body'} ${message}.`);
  return new ProblemError('bad_request', [...unknown, ...others].slice(0, FAULTS_SHOWN).join(' '));
}

/** By Accept-Language, of which browsers send few different ones. */
const languages = new LRUCache<string, Language>({
  max: 256,
  memoMethod: (accepted) =>
    (new Negotiator({ headers: { 'accept-language': accepted } }).language([...LANGUAGES]) as
      Language | undefined) ?? 'en',
});

export function languageOf({ headers }: Pick<IncomingMessage, 'headers'>): Language {
  return languages.memo(headers['accept-language'] ?? '*');
}
