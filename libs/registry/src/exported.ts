// The lines of an export. Their names are a stored format.
import { idFromHex, idToHex, patternFault, RULE_KINDS } from '@dibs/names';
import { z } from 'zod';
import { labelFault, OWNER_ID_MAX } from './label';
import { type Details, type Row, STATES } from './row';

/** Of a column that holds a name. 0.1.0 stored some that are longer than any name may be. */
const USERNAME_COLUMN_LENGTH = 2048;
const DETAILS_LENGTH_MAX = 12_000;

const label = (max: number): z.ZodString =>
  z
    .string()
    .refine((text) => !labelFault(text, max), `must have 1 to ${max} characters, and no NUL`)
    .meta({ minLength: 1, maxLength: max });
const nameId = z.string().regex(/^[0-9a-f]{32}$/, 'must be 32 hexadecimal digits');

export const exportSalt = z.string().regex(/^[\w-]{22}$/, "must be an export's salt");

/** A whole row, as `dibs export` writes it. */
export type ExportedRow = Omit<Row, 'id' | 'copied' | 'request' | 'details'> & {
  readonly nameId: string;
  readonly request?: string | undefined;
  readonly details?: Details | undefined;
};

export const exportedRow: z.ZodType<ExportedRow> = z.strictObject({
  nameId,
  username: label(USERNAME_COLUMN_LENGTH).nullable(),
  ownerId: label(OWNER_ID_MAX).nullable(),
  state: z.enum(STATES),
  version: z.int().min(1),
  createdAtUs: z.int(),
  expiresAtUs: z.int().nullable(),
  lastWrite: label(16),
  request: label(44).optional(),
  details: z
    .looseObject({})
    .refine((details) => JSON.stringify(details).length <= DETAILS_LENGTH_MAX, 'is too long')
    .optional(),
});

export const exportedRule = z
  .strictObject({
    kind: z.enum(RULE_KINDS),
    pattern: z.string(),
    note: z.string().optional(),
    addedAt: z.iso.datetime().optional(),
  })
  .refine((rule) => !patternFault(rule), { path: ['pattern'], error: 'is not a valid pattern' });

export function exportedRowOf({
  id,
  username,
  ownerId,
  state,
  version,
  createdAtUs,
  expiresAtUs,
  lastWrite,
  request,
  details,
}: Row): ExportedRow {
  const hasDetails = Object.keys(details).length > 0;
  return {
    nameId: idToHex(id),
    username,
    ownerId,
    state,
    version,
    createdAtUs,
    expiresAtUs,
    lastWrite,
    request: request ?? undefined,
    details: hasDetails ? details : undefined,
  };
}

export function rowOfExported({ nameId, request, details = {}, ...rest }: ExportedRow): Row {
  return { ...rest, id: idFromHex(nameId), request: request ?? null, details };
}
