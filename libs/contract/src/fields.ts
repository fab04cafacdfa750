// The parts that requests and answers are made of. A message goes on from the field's name: "ownerId is required".
import { z } from 'zod';

export const BATCH_MAX = 1000;
export const OWNER_ID_MAX = 128;

/** What keeps text such as an owner id from being stored exactly, if anything. */
export function labelFault(text: string, max: number): string | undefined {
  if (text === '' || (text.length > max && Array.from(text).length > max))
    return `must have 1 to ${max} characters`;
  // A database would store these as something else, and two owners could become one.
  return text.isWellFormed() && !text.includes('\0')
    ? undefined
    : 'must not hold NUL or half of a surrogate pair';
}

const required = (otherwise: string): z.ZodString =>
  z.string({ error: ({ input }) => (input === undefined ? 'is required' : otherwise) });

export const text = required('must be one string');
export const flag = z.boolean({ error: 'must be true or false' });
export const time = z.iso.datetime();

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
  required('must be one string: a JSON number may have been rounded'),
);
export const reason = label(500);
export const token = text
  .min(16, 'must have 16 to 256 characters')
  .max(256, 'must have 16 to 256 characters');
export const nameId = text.regex(/^[0-9a-f]{32}$/, 'must be 32 hexadecimal digits');
export const idempotencyKey = text.regex(/^[ -~]{1,255}$/, 'must be 1 to 255 printable ASCII characters');
export const usernames = z
  .array(text, { error: 'must be an array of strings' })
  .max(BATCH_MAX, `must have at most ${BATCH_MAX} names`);

export function batchOf<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item, 'must be an array').max(BATCH_MAX, `must have at most ${BATCH_MAX} items`);
}

/** In a query, where it comes as text. */
export function wholeNumber(max: number): z.ZodType<number, string> {
  return text
    .refine((digits) => /^\d+$/.test(digits) && +digits <= max, `must be from 0 to ${max}`)
    .transform(Number)
    .meta({ type: 'integer', minimum: 0, maximum: max });
}

export function cursorOf(form: RegExp): z.ZodString {
  return text.regex(form, 'must be the "next" of an earlier answer');
}
export const numberCursor = cursorOf(/^\d{1,16}$/).transform(Number);
export const idCursor = cursorOf(/^[0-9a-f]{32}$/).optional();
export const nextPage = text.optional().describe('Pass it on for the next page.');

/** For bodies. An unknown field is refused: it may be a misspelt guard, without which the call would do more. */
export function fields<Fields extends z.ZodRawShape>(shape: Fields): z.ZodObject<Fields, z.core.$strict> {
  return z.strictObject(shape, { error: 'must be a JSON object' });
}

/** The name is the schema's in the OpenAPI description, and so its class's in a generated client. */
export function named<Schema extends z.ZodType>(id: string, schema: Schema): Schema {
  return schema.meta({ id });
}

/** A named object in an answer. It stays open, since a later release may add fields. */
export function model<Fields extends z.ZodRawShape>(id: string, shape: Fields): z.ZodObject<Fields> {
  return named(id, z.object(shape));
}

type DeepReadonly<T> = T extends object ? { readonly [Key in keyof T]: DeepReadonly<T[Key]> } : T;

/** A schema's type, as a caller gets it. */
export type Shape<Schema> = DeepReadonly<z.output<Schema>>;
/** A schema's type, as a caller sends it. */
export type Sent<Schema> = DeepReadonly<z.input<Schema>>;
