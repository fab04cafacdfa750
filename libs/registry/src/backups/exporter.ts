// An export is read page by page while writes go on, so it can see one name of a rename from before it and the other
// from after. Each page therefore says what its recent renames need of other names, and the reader leaves out a
// rename of which it has only one half.
import type { ExportHead, ExportPage, InputOf, RenameHalf } from '@dibs/contract';
import { idFromHex, idToHex, type Keying, type NameId } from '@dibs/names';
import pMap from 'p-map';
import type { Ledger } from '../ledger';
import { readSettled } from '../ownership/pending';
import { refuseWhileRestoring } from '../phase';
import type { Row, Sighting } from '../row';
import type { Storage } from '../storage';
import { type NameStore, VERSION_AGE_MAX_US } from '../store';
import { exportedRowOf } from './exported';

const PAGE = 5000;

export function isRecentRename(row: Pick<Row, 'lastWrite' | 'version'>, sinceUs: number): boolean {
  return row.version >= sinceUs && row.lastWrite.startsWith('rename');
}

export class Exporter {
  constructor(
    private readonly storage: Pick<
      Storage,
      'salt' | 'keyVersion' | 'phase' | 'wordRules' | 'ruleLists' | 'keys'
    >,
    private readonly ledger: Ledger,
  ) {}

  keying(): Keying {
    return { keyVersion: this.storage.keyVersion, salt: this.storage.salt };
  }

  async head(): Promise<ExportHead> {
    const { mode } = await this.storage.phase.read();
    refuseWhileRestoring(mode);
    const lists = await this.storage.ruleLists.read();
    const keys = await this.storage.keys.read();
    return {
      ...this.keying(),
      rules: await this.storage.wordRules.read(),
      lists: lists.length > 0 ? lists : undefined,
      keys: keys.length > 0 ? keys : undefined,
      migrating: mode === 'migrating' || undefined,
      // Every version that commits from now on, on any shard, is at least this.
      sinceUs: (await this.ledger.store.earliestNowUs()) - 2 * VERSION_AGE_MAX_US,
    };
  }

  /** Without `sinceUs`, the rows are as they are stored, and no halves are looked for. */
  async page(query: InputOf<'GET /v1/admin/export/rows'>['query'], limit = PAGE): Promise<ExportPage> {
    const { ledger } = this;
    const { table, after, until, sinceUs } = query;
    refuseWhileRestoring(ledger.phase());
    const [afterId, afterVersion] = after?.split('-') ?? [];
    const found = await ledger.store.list({
      table,
      limit,
      after: afterId ? idFromHex(afterId) : undefined,
      afterVersion: table === 'history' && afterVersion ? Number(afterVersion) : undefined,
      until: until ? idFromHex(until) : undefined,
    });
    const last = found[limit - 1]?.row;
    const next = last && `${idToHex(last.id)}-${last.version}`;
    if (sinceUs === undefined) return { rows: found.map(({ row }) => exportedRowOf(row)), halves: [], next };

    if (found.some(({ nowUs }) => nowUs < sinceUs + VERSION_AGE_MAX_US))
      throw new Error("a shard's clock went back during an export, which must be run again");
    const settle = async ({ row }: Sighting<Row>): Promise<Row> =>
      table === 'names' && row.state === 'pending' ? ((await readSettled(ledger, row.id)).row ?? row) : row;
    const settled = await pMap(found, settle, { concurrency: 8 });
    const renames = settled.filter((row) => isRecentRename(row, sinceUs));
    const halves = await pMap(renames, (row) => halfOf(ledger.store, row, sinceUs), { concurrency: 8 });
    return { rows: settled.map(exportedRowOf), halves: halves.flatMap((half) => half ?? []), next };
  }
}

async function halfOf(store: NameStore, row: Row, sinceUs: number): Promise<RenameHalf | undefined> {
  const { receipt, from } = row.details;
  const other =
    row.lastWrite === 'rename_away' ? receipt && { ...receipt, version: receipt.pendingVersion } : from;
  const nameId = idToHex(row.id);
  if (!other || other.nameId === nameId) return undefined;
  // What is older than the export is in it. A registry that 0.1.0 restored may lack the other half for good.
  const otherHalf = await versionOf(store, idFromHex(other.nameId), other.version);
  if (!otherHalf || !isRecentRename(otherHalf, sinceUs)) return undefined;
  return { nameId, version: row.version, otherId: other.nameId, otherVersion: other.version };
}

async function versionOf(store: NameStore, id: NameId, version: number): Promise<Row | undefined> {
  const { row } = await store.read(id);
  const [found] =
    row?.version === version ? [row] : await store.history(id, { limit: 1, before: version + 1 });
  return found?.version === version ? found : undefined;
}
