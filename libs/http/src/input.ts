import { BATCH_MAX } from '@dibs/client';
import { idFromHex, type Language, LANGUAGES } from '@dibs/names';
import { labelFault, OWNER_ID_MAX } from '@dibs/registry';
import type { FastifyRequest } from 'fastify';
import Negotiator from 'negotiator';
import { z } from 'zod';
import { ProblemError } from './problem';

export const text = z.string({
  error: ({ input }) => (input === undefined ? 'is required' : 'must be one string'),
});

export const flag = z.boolean({ error: 'must be true or false' });

/** Text that is stored as it is. */
export function label(max: number, base = text): z.ZodString {
  return base
    .superRefine((value, context) => {
      const message = labelFault(value, max);
      if (message) context.addIssue({ code: 'custom', message });
    })
    .meta({ minLength: 1, maxLength: max, pattern: '^[^\\x00]*$' });
}

export const ownerId = label(
  OWNER_ID_MAX,
  z.string({
    error: ({ input }) =>
      input === undefined ? 'is required' : 'must be one string: a JSON number may have been rounded',
  }),
);

export const token = text
  .min(16, 'must have 16 to 256 characters')
  .max(256, 'must have 16 to 256 characters');

export function seconds(max: number): z.ZodInt {
  return z
    .int({ error: `must be a whole number from 1 to ${max}` })
    .min(1)
    .max(max);
}

export const usernames = z
  .array(text, { error: 'must be an array of strings' })
  .max(BATCH_MAX, `must have at most ${BATCH_MAX} names`);

export const cursor = text
  .regex(/^[0-9a-f]{32}$/, 'must be the "next" of an earlier answer')
  .transform(idFromHex)
  .optional();

/** For bodies. An unknown field is refused: it may be a misspelt guard, without which the call would do more. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, { error: 'must be a JSON object' });
}

/** The body of a call that takes none. */
export const noFields = fields({}).optional();

export function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { issues } = result.error;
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
  throw new ProblemError(400, 'bad_request', [...unknown, ...others].slice(0, 3).join(' '));
}

export function languageOf(request: FastifyRequest): Language {
  return (new Negotiator(request).language([...LANGUAGES]) as Language | undefined) ?? 'en';
}
