import { createHash } from 'node:crypto';
import {
  type AuditEntry,
  auditEntry,
  type ExportedRow,
  exportedRow,
  exportedRule,
  exportSalt,
  ruleList,
  storedKey,
  type Table,
} from '@dibs/contract';
import { idOfName, idToHex, keyKindOf, parseName, patternFault } from '@dibs/names';
import { z } from 'zod';
import { EXPORT_MARK } from '../sources/open';
import { FORMAT_VERSION } from './export';

const versions = z.object({ [EXPORT_MARK]: z.int(), keyVersion: z.int() });
const headLine = z.object({
  keyVersion: z.int(),
  salt: exportSalt,
  rules: z.array(exportedRule.refine((rule) => !patternFault(rule), 'is not a valid word rule')),
  lists: z
    .array(
      ruleList.refine(
        ({ kind, patterns }) => !patterns.some((pattern) => patternFault({ kind, pattern })),
        'has a word rule that is not valid',
      ),
    )
    .default([]),
  keys: z.array(storedKey).default([]),
  migrating: z.boolean().optional(),
});
const pastLine = z.strictObject({ past: exportedRow });
const auditLine = z.strictObject({ audit: auditEntry });
const lastLine = z.strictObject({ rows: z.int() });

export type ExportEntry =
  { readonly table: Table; readonly row: ExportedRow } | { readonly audit: AuditEntry };

/** What a whole, sound export says of itself. */
export interface ExportSummary extends z.infer<typeof headLine> {
  readonly rows: number;
  /** A digest of its lines, whatever their encoding and line ends. */
  readonly exportId: string;
}

/** Gives an export's rows, and then its summary. Throws at the first line that `dibs export` would not have written. */
export async function* readExport(lines: AsyncIterable<string>): AsyncGenerator<ExportEntry, ExportSummary> {
  const digest = createHash('sha256');
  let head: z.infer<typeof headLine> | undefined;
  let expected: number | undefined;
  let [number, rows, audited, previous] = [0, 0, 0, ''];

  const damaged = (fault: string): Error => new Error(`the export is cut off or changed: ${fault}`);
  function parse<T>(schema: z.ZodType<T>, json: unknown): T {
    const { data, error } = schema.safeParse(json);
    if (!error) return data;
    const [{ path, message } = { path: [], message: '' }] = error.issues;
    throw damaged(`line ${number}: ${path.length > 0 ? `${path.join('.')}: ` : ''}${message}`);
  }
  function jsonOf(text: string): object {
    try {
      return Object(JSON.parse(text)) as object;
    } catch {
      throw damaged(`line ${number} is not JSON`);
    }
  }

  for await (const line of lines) {
    number++;
    const text = line.trim();
    if (text === '') continue;
    digest.update(text);
    const json = jsonOf(text);
    if (expected !== undefined) throw damaged(`line ${number} comes after the last line`);
    if (text === previous) throw damaged(`line ${number} repeats the line before`);
    previous = text;
    if (!head) {
      if (!(EXPORT_MARK in json)) throw damaged(`its first line has no ${EXPORT_MARK}`);
      const { [EXPORT_MARK]: format, keyVersion } = parse(versions, json);
      if (format !== FORMAT_VERSION || !keyKindOf(keyVersion))
        throw new Error('this export is from a later release of dibs');
      head = parse(headLine, json);
    } else if ('rows' in json) {
      expected = parse(lastLine, json).rows;
    } else if ('audit' in json) {
      audited++;
      yield parse(auditLine, json);
    } else {
      const row = 'past' in json ? parse(pastLine, json).past : parse(exportedRow, json);
      if (row.username !== null && idToHex(idOfName(head, parseName(row.username))) !== row.nameId)
        throw damaged(`line ${number}: the username does not go with the nameId`);
      rows++;
      yield { table: 'past' in json ? 'history' : 'names', row };
    }
  }
  if (!head || rows + audited !== expected)
    throw damaged(
      `it has ${rows + audited} rows, and ${expected === undefined ? 'no last line' : `should have ${expected}`}`,
    );
  return { ...head, rows, exportId: digest.digest('hex') };
}
