// An export is read page by page while writes go on, so it can see one name of a rename from before it and the other
// from after. Each page therefore says what its recent renames need of other names, and the reader leaves out a
// rename of which it has only one half.
import { idFromHex, idToHex, type NameId } from '@dibs/names';
import pMap from 'p-map';
import { type ExportedRow, exportedRowOf } from './exported';
import type { Ledger } from './ledger';
import { refuseWhileRestoring } from './mode';
import { readSettled } from './pending';
import type { Row } from './row';
import { type NameStore, type Page, VERSION_AGE_MAX_US } from './store';

/** One name's version is half of a rename. It belongs in an export only if that has the other name this far. */
export interface RenameHalf {
  readonly nameId: string;
  readonly version: number;
  readonly otherId: string;
  readonly otherVersion: number;
}

export interface ExportPage {
  readonly rows: readonly ExportedRow[];
  readonly halves: readonly RenameHalf[];
  readonly next?: string | undefined;
}

/** Every version that commits from now on, on any shard, is at least this. */
export async function exportSinceUs({ store, mode }: Ledger): Promise<number> {
  refuseWhileRestoring(mode());
  return (await store.earliestNowUs()) - 2 * VERSION_AGE_MAX_US;
}

export function isRecentRename(row: Pick<Row, 'lastWrite' | 'version'>, sinceUs: number): boolean {
  return row.version >= sinceUs && row.lastWrite.startsWith('rename');
}

/** Without `sinceUs`, the rows are as they are stored, and no halves are looked for. */
export async function exportPage(ledger: Ledger, page: Page, sinceUs?: number): Promise<ExportPage> {
  refuseWhileRestoring(ledger.mode());
  const found = await ledger.store.list(page);
  const last = found[page.limit - 1]?.row;
  const next = last && `${idToHex(last.id)}-${last.version}`;
  if (sinceUs === undefined) return { rows: found.map(({ row }) => exportedRowOf(row)), halves: [], next };

  if (found.some(({ nowUs }) => nowUs < sinceUs + VERSION_AGE_MAX_US))
    throw new Error("a shard's clock went back during an export, which must be run again");
  const settled = await pMap(
    found,
    async ({ row }) =>
      page.table !== 'history' && row.state === 'pending'
        ? ((await readSettled(ledger, row.id)).row ?? row)
        : row,
    { concurrency: 8 },
  );
  const halves = await pMap(
    settled.filter((row) => isRecentRename(row, sinceUs)),
    (row) => halfOf(ledger.store, row, sinceUs),
    { concurrency: 8 },
  );
  return { rows: settled.map(exportedRowOf), halves: halves.flatMap((half) => half ?? []), next };
}

async function halfOf(store: NameStore, row: Row, sinceUs: number): Promise<RenameHalf | undefined> {
  const { receipt, from } = row.details;
  const other =
    row.lastWrite === 'rename_away' ? receipt && { ...receipt, version: receipt.pendingVersion } : from;
  if (!other || other.nameId === idToHex(row.id)) return undefined;
  // What is older than the export is in it. A registry that 0.1.0 restored may lack the other half for good.
  const otherHalf = await versionOf(store, idFromHex(other.nameId), other.version);
  if (!otherHalf || !isRecentRename(otherHalf, sinceUs)) return undefined;
  return {
    nameId: idToHex(row.id),
    version: row.version,
    otherId: other.nameId,
    otherVersion: other.version,
  };
}

async function versionOf(store: NameStore, id: NameId, version: number): Promise<Row | undefined> {
  const { row } = await store.read(id);
  const [found] =
    row?.version === version ? [row] : await store.history(id, { limit: 1, before: version + 1 });
  return found?.version === version ? found : undefined;
}
