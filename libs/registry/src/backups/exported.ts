import type { ExportedRow } from '@dibs/contract';
import { idFromHex, idToHex } from '@dibs/names';
import type { Row } from '../row';

export function exportedRowOf(row: Row): ExportedRow {
  const { id, username, ownerId, state, version, createdAtUs, expiresAtUs, lastWrite } = row;
  const columns = { username, ownerId, state, version, createdAtUs, expiresAtUs, lastWrite };
  const details = Object.keys(row.details).length > 0 ? { ...row.details } : undefined;
  return { nameId: idToHex(id), ...columns, request: row.request ?? undefined, details };
}

export function rowOfExported({ nameId, request, details = {}, ...rest }: ExportedRow): Row {
  return { ...rest, id: idFromHex(nameId), request: request ?? null, details };
}
