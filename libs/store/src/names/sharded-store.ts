import type { Table } from '@dibs/contract';
import { type NameId, type PackedIds, SLOT_COUNT, slotOf } from '@dibs/names';
import {
  type HistoryPage,
  type NameStore,
  type NewRow,
  onlyUnavailable,
  type Overdue,
  type Page,
  type Pointer,
  type Replacement,
  type Row,
  type Sighting,
  type Supersede,
  Unavailable,
} from '@dibs/registry';
import type { Catalog } from '../catalog/catalog';
import { type Database, timeOn } from '../drivers/database';
import { Router } from '../slots/router';
import { eraseTraces } from './erase-traces';
import { Shard } from './shard';

/** Sends each call to the shard that holds the name's slot. An embedded registry has one shard. */
export class ShardedStore implements NameStore {
  private readonly router: Router;

  constructor(
    private readonly catalog: Catalog,
    databases: readonly Database[] = [],
    slotWaitMs?: number,
  ) {
    this.router = new Router(slotWaitMs);
    for (const db of databases) this.add(db);
  }

  get databases(): Database[] {
    return [...this.router.shards].map(({ db }) => db);
  }

  /** Returns a function that takes it out again. */
  add(db: Database): () => void {
    const shard = new Shard(db, this.catalog);
    this.router.shards.add(shard);
    return () => this.router.remove(shard);
  }

  read(id: NameId): Promise<Sighting> {
    return this.router.on(slotOf(id), (shard) => shard.read(id));
  }

  readInBulk(id: NameId): Promise<Sighting> {
    return this.router.on(slotOf(id), (shard) => shard.bulkReads.load(id));
  }

  async readVersion(pointer: Pointer): Promise<Row | undefined> {
    const { row } = await this.readInBulk(pointer.id);
    if (!row || row.version === pointer.version) return row;
    return this.router.on(slotOf(row.id), (shard) => shard.pastVersions.load(pointer));
  }

  async rowsOf(ownerIds: readonly string[], limit: number): Promise<Sighting<Row>[]> {
    return (await this.router.onAll((shard, slots) => shard.rowsOf(slots, ownerIds, limit))).flat();
  }

  insert(row: NewRow): Promise<Row | undefined> {
    return this.router.on(slotOf(row.id), (shard) => shard.insert(row));
  }

  replace(previous: Row, next: Row): Promise<boolean> {
    return this.router.on(slotOf(previous.id), (shard) => shard.replace(previous, next));
  }

  replaceAll(replacements: readonly Replacement[]): Promise<boolean[]> {
    return Promise.all(
      replacements.map((one) => this.router.on(slotOf(one[0].id), (shard) => shard.replaceTogether(one))),
    );
  }

  load(table: Table, row: NewRow | Row): Promise<Row | undefined> {
    return this.router.on(slotOf(row.id), (shard) => shard.loaders[table].load(row));
  }

  async list(page: Page): Promise<Sighting<Row>[]> {
    const found = page.ownerId
      ? await this.router.onAll((shard, slots) => shard.list(slots, page))
      : await this.inSlotOrder(page);
    return found
      .flat()
      .sort(({ row: a }, { row: b }) => (a.id === b.id ? a.version - b.version : a.id < b.id ? -1 : 1))
      .slice(0, page.limit);
  }

  history(id: NameId, page: HistoryPage): Promise<Row[]> {
    return this.router.on(slotOf(id), (shard) => shard.history(id, page));
  }

  async earliestNowUs(): Promise<number> {
    return Math.min(...(await Promise.all(this.databases.map(timeOn))));
  }

  likelyShardOf(id: NameId): string | undefined {
    return this.router.likelyHolderOf(slotOf(id))?.db.label;
  }

  shardOf(id: NameId): Promise<string> {
    return this.router.on(slotOf(id), (shard) => shard.read(id).then(() => shard.db.label));
  }

  async eraseTraces(ownerId: string, supersede: Supersede): Promise<number> {
    const counts = await Promise.all(
      [...this.router.shards].map(({ db, fence }) => eraseTraces(db, fence, ownerId, supersede)),
    );
    return counts.reduce((sum, count) => sum + count);
  }

  async overdue(since: Overdue): Promise<Sighting<Row>[]> {
    const found = [...this.router.shards].map((shard) => shard.overdue.find(since).catch(onlyUnavailable));
    return (await Promise.all(found)).flatMap((rows) => (rows instanceof Unavailable ? [] : rows));
  }

  /** Each page is routed by itself, so a scan follows a slot that moves. */
  async *idsIn(firstSlot: number, lastSlot: number): AsyncIterable<PackedIds> {
    for (let slot = firstSlot, after: NameId | undefined; slot <= lastSlot;) {
      const { ids, last, end } = await this.router.onRange(slot, lastSlot, async (shard, end) => ({
        ...(await shard.idsIn([[slot, end]], after)),
        end,
      }));
      yield ids;
      after = last;
      slot = last ? slotOf(last) : end + 1;
    }
  }

  /** Slots are ranges of ids, so a page needs only the shards that hold its own. */
  private async inSlotOrder(page: Page): Promise<Sighting<Row>[][]> {
    const parts: Sighting<Row>[][] = [];
    const lastSlot = page.until ? slotOf(page.until) : SLOT_COUNT - 1;
    for (let slot = page.after ? slotOf(page.after) : 0, { limit } = page; slot <= lastSlot && limit > 0;) {
      const { rows, end } = await this.router.onRange(slot, lastSlot, async (shard, end) => ({
        rows: await shard.list([[slot, end]], { ...page, limit }),
        end,
      }));
      parts.push(rows);
      [slot, limit] = [end + 1, limit - rows.length];
    }
    return parts;
  }
}
