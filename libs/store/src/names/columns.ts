import { STATES, type Table, WRITE_KINDS } from '@dibs/contract';
import { idFromHex, idToHex, type NameId, type PackedIds } from '@dibs/names';
import type { Details, NewRow, Pointer, Row } from '@dibs/registry';
import { z } from 'zod';
import type { Value } from '../drivers/database';

export const TABLES: Record<Table, string> = { names: 'username_index', history: 'name_history' };

/** The tables whose changes go into a shard's change log. */
export const LOGGED_TABLES = [TABLES.names, 'heartbeat', 'bulk_ids'];

/** `names_by_change` keeps apart the few rows that the sweeper must visit. For the rest, NULL takes no room. */
export const DUE = { never: 'due IS NULL', expiring: 'due = 1', pending: 'due = 2' };

/** A name's row, as a query or the change log gives it: with the id in hexadecimal. */
export const rowColumns = z
  .object({
    id: z.hex().length(32),
    username: z.string().nullable(),
    owner_id: z.string().nullable(),
    state: z.enum(STATES),
    expires_at_us: z.int().nullable(),
    created_at_us: z.int(),
    version: z.int(),
    last_write: z.enum(WRITE_KINDS),
    request: z.string().nullable(),
    details: z.string().nullable(),
    copied: z.int(),
  })
  .transform((columns): Row => ({
    id: idFromHex(columns.id),
    username: columns.username,
    ownerId: columns.owner_id,
    state: columns.state,
    expiresAtUs: columns.expires_at_us,
    createdAtUs: columns.created_at_us,
    version: columns.version,
    lastWrite: columns.last_write,
    request: columns.request,
    details: JSON.parse(columns.details ?? '{}') as Details,
    ...(columns.copied > 0 && { copied: true }),
  }));

/** The columns that a write chooses, in the order of `contentOf`. */
export const CONTENT = [
  'username',
  'owner_id',
  'state',
  'expires_at_us',
  'last_write',
  'request',
  'details',
  'copied',
];

export function contentOf(row: NewRow): Value[] {
  const details = JSON.stringify(row.details);
  return [
    row.username,
    row.ownerId,
    row.state,
    row.expiresAtUs,
    row.lastWrite,
    row.request,
    details === '{}' ? null : details,
    row.copied ? 1 : 0,
  ];
}

export const COLUMNS = ['id', ...CONTENT, 'created_at_us', 'version'];

/** What a copy of a row must keep, besides its id. */
export const DATA = COLUMNS.filter((column) => column !== 'id' && column !== 'copied');

/** The columns that can tell of a person. */
export const PERSONAL = ['username', 'owner_id', 'details'];

/** A select list for `rowColumns`. */
export function selectRow(alias: string): string {
  return COLUMNS.map((column) => (column === 'id' ? `HEX(${alias}.id) AS id` : `${alias}.${column}`)).join(
    ', ',
  );
}

export function idLiteral(id: NameId): string {
  return `x'${idToHex(id)}'`;
}

export function idIsAmong(hexIds: readonly string[]): string {
  return hexIds.length > 0 ? `id IN (${hexIds.map((hex) => `x'${hex}'`).join()})` : 'FALSE';
}

/** For one `versionIsAmong`: SQLite refuses a much longer chain. */
export const VERSIONS_MAX = 500;

export function versionIsAmong(versions: readonly Pointer[]): string {
  return `(${versions.map(({ id, version }) => `(id = ${idLiteral(id)} AND version = ${version})`).join(' OR ')})`;
}

/** Of what a driver gives for a binary column. */
export function packedIdsOf(bytes: Uint8Array): PackedIds {
  return Buffer.from(bytes).toString('latin1') as PackedIds;
}
