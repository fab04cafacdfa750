import { BATCH_MAX, OWNER_ID_MAX, type Table } from '@dibs/contract';
import { ID_BYTES, idFromHex, idToHex, type NameId, type PackedIds, slotOf } from '@dibs/names';
import {
  type HistoryPage,
  type NewRow,
  type Page,
  type Pointer,
  type Replacement,
  type Row,
  type Sighting,
  VERSION_AGE_MAX_US,
} from '@dibs/registry';
import type { Catalog } from '../catalog/catalog';
import type { Database, Statement } from '../drivers/database';
import { Fence, idIsIn } from '../slots/fence';
import { rangesOf, type SlotRanges } from '../slots/slot-map';
import {
  COLUMNS,
  CONTENT,
  contentOf,
  idLiteral,
  packedIdsOf,
  PERSONAL,
  rowColumns,
  selectRow,
  TABLES,
  versionIsAmong,
  VERSIONS_MAX,
} from './columns';
import { Loader } from './loader';
import { OverdueRows } from './overdue';
import { perTurn } from './per-turn';
import { sightingsIn } from './sightings';

const READ_BATCH = 128;
const INSERT_BATCH = 32;
const REPLACE_BATCH = 125;

/** One commit of many rows costs a shard little more than one of a single row, so a busy shard's inserts wait for company. */
const INSERT_GATHER_MS = 6;

/** The statements behind `NameStore`, for MySQL and SQLite alike. */
export class Shard {
  readonly fence: Fence;
  readonly overdue: OverdueRows;
  readonly loaders: Record<Table, Loader>;
  private readonly reads = perTurn((ids: readonly NameId[]) => this.readAll(ids), READ_BATCH);
  readonly bulkReads = perTurn((ids: readonly NameId[]) => this.readAll(ids), BATCH_MAX);
  readonly pastVersions = perTurn((all: readonly Pointer[]) => this.readPast(all), VERSIONS_MAX);
  private readonly inserts = perTurn(
    (rows: readonly NewRow[]) => this.insertAll(rows),
    INSERT_BATCH,
    INSERT_GATHER_MS,
  );
  private readonly replacements = perTurn(
    (all: readonly Replacement[]) => this.replaceAll(all),
    REPLACE_BATCH,
  );
  private readonly sql: Record<'newRow' | 'archive' | 'update', string>;

  constructor(
    readonly db: Database,
    catalog: Catalog,
  ) {
    const { dialect } = db;
    this.fence = new Fence(db, catalog);
    this.overdue = new OverdueRows(db, this.fence);
    this.loaders = {
      names: new Loader(db, this.fence, 'names'),
      history: new Loader(db, this.fence, 'history'),
    };
    // A slow rename may write its pending row after the owner was erased, so the history keeps none of its text.
    const archived = COLUMNS.map((column) =>
      PERSONAL.includes(column) ? `CASE WHEN n.state <> 'pending' THEN n.${column} END` : `n.${column}`,
    );
    this.sql = {
      // A slot that is not open gives a null version, which fails the statement.
      newRow: `(UNHEX(?), ${CONTENT.map(() => '?').join()}, COALESCE(?, ${dialect.nowUs}),
        (SELECT ${dialect.stamp(dialect.nowUs)} ${this.fence.ifSlotIs('open')}))`,
      archive: `INSERT INTO name_history (${COLUMNS.join()}) SELECT ${archived.join()} FROM slots s, username_index n
        WHERE ${this.fence.slotIs('open')} AND n.id = UNHEX(?) AND n.version = ? AND ${dialect.nowUs} < ?
        ${dialect.lock('SHARE', 's')} ${dialect.lock('UPDATE', 'n')}`,
      update: `UPDATE username_index SET ${CONTENT.map((column) => `${column} = ?`).join()},
        created_at_us = ?, version = ? WHERE id = UNHEX(?)`,
    };
  }

  read(id: NameId): Promise<Sighting> {
    return this.reads.load(id);
  }

  async insert(row: NewRow): Promise<Row | undefined> {
    const version = await this.inserts.load(row);
    return version === undefined ? undefined : { ...row, createdAtUs: row.createdAtUs ?? version, version };
  }

  async replace(previous: Row, next: Row): Promise<boolean> {
    if (await this.db.allOrNothing(this.statementsOf([previous, next]))) return true;
    await this.fence.requireOpen(slotOf(previous.id));
    await this.dropHistoryAhead(previous);
    return false;
  }

  /** Shares a transaction with the other calls of this turn of the event loop. */
  replaceTogether(replacement: Replacement): Promise<boolean> {
    return this.replacements.load(replacement);
  }

  list(
    slots: SlotRanges,
    { limit, after, afterVersion = Number.MAX_SAFE_INTEGER, until, ownerId, locked, table = 'names' }: Page,
  ): Promise<Sighting<Row>[]> {
    const from = after ? idToHex(after) : '';
    return sightingsIn(
      this.fence,
      slots,
      `${TABLES[table]} WHERE id >= UNHEX(?) AND (id > UNHEX(?) OR version > ?) ${ownerId ? 'AND owner_id = ?' : ''}
      ${until ? `AND id <= ${idLiteral(until)}` : ''} ${locked ? "AND JSON_EXTRACT(details, '$.lock') IS NOT NULL" : ''}
      AND ${idIsIn(slots)} ORDER BY id${table === 'history' ? ', version' : ''} LIMIT ${limit}`,
      [from, from, afterVersion, ...(ownerId ? [ownerId] : [])],
    );
  }

  rowsOf(slots: SlotRanges, ownerIds: readonly string[], limit: number): Promise<Sighting<Row>[]> {
    const { dialect } = this.db;
    return sightingsIn(
      this.fence,
      slots,
      `(${dialect.fromJson([['asked', dialect.text(OWNER_ID_MAX)]])}) owners CROSS JOIN username_index ${dialect.useIndex('names_by_owner')}
      WHERE owner_id = asked AND ${idIsIn(slots)} LIMIT ${limit}`,
      [JSON.stringify(ownerIds.map((ownerId) => [ownerId]))],
    );
  }

  async history(
    id: NameId,
    { limit, before = Number.MAX_SAFE_INTEGER, requestKey }: HistoryPage,
  ): Promise<Row[]> {
    // A fingerprint is its key's digest and then more of base64url, all of which sorts before a tilde.
    const [index, ofRequest] = requestKey
      ? [this.db.dialect.useIndex('history_by_request'), 'AND request BETWEEN ? AND ?']
      : ['', ''];
    const found = await sightingsIn(
      this.fence,
      rangesOf([slotOf(id)]),
      `name_history ${index} WHERE id = UNHEX(?) AND version < (SELECT version FROM username_index WHERE id = UNHEX(?))
      AND version < ? ${ofRequest} ORDER BY version DESC LIMIT ${limit}`,
      [idToHex(id), idToHex(id), before, ...(requestKey ? [requestKey, `${requestKey}~`] : [])],
    );
    return found.map(({ row }) => row).sort((a, b) => b.version - a.version);
  }

  /** A `scanPage` of the slots' lowest ids that are not free, and the highest of them if there may be more. */
  async idsIn(slots: SlotRanges, after: NameId | undefined): Promise<{ ids: PackedIds; last?: NameId }> {
    const { packedIds, scanPage } = this.db.dialect;
    const { rows } = await this.fence.read<{ id: string; ids: Uint8Array }>(
      slots,
      'n.last AS id, n.ids',
      `(SELECT HEX(MAX(id)) AS last, ${packedIds} AS ids FROM (SELECT id FROM username_index
        WHERE id > ${after ? idLiteral(after) : "x''"} AND ${idIsIn(slots)} AND state <> 'free' ORDER BY id LIMIT ${scanPage}) page) packed`,
    );
    const [page] = rows;
    const ids = packedIdsOf(page?.ids ?? new Uint8Array());
    return page && ids.length === scanPage * ID_BYTES ? { ids, last: idFromHex(page.id) } : { ids };
  }

  /** For each row the shard's time, or undefined if it was there already. */
  private async insertAll(rows: readonly NewRow[]): Promise<(number | undefined | Error)[]> {
    const stamp = await this.db.insertStamped(
      `INSERT INTO username_index (${COLUMNS.join()}) VALUES ${rows.map(() => this.sql.newRow).join()}`,
      // In one order, so that two statements do not wait for each other.
      rows
        .toSorted((a, b) => (a.id < b.id ? -1 : 1))
        .flatMap((row) => [idToHex(row.id), ...contentOf(row), row.createdAtUs ?? null, slotOf(row.id)]),
    );
    if (typeof stamp === 'number') return rows.map(() => stamp);
    if (rows.length === 1) return [stamp === 'null' ? this.fence.refusal() : undefined];
    // One row failed them all, so each goes alone.
    return (
      await Promise.all(rows.map((row) => this.insertAll([row]).catch((error: unknown) => error as Error)))
    ).flat();
  }

  /** If one fails them all, each goes alone. */
  private async replaceAll(all: readonly Replacement[]): Promise<(boolean | Error)[]> {
    if (await this.db.allOrNothing(all.flatMap((one) => this.statementsOf(one)))) return all.map(() => true);
    return Promise.all(all.map((one) => this.replace(...one).catch((error: unknown) => error as Error)));
  }

  /** An export of 0.1.0 could have history that is as new as its name. That never happened here, and blocks every write. */
  private async dropHistoryAhead({ id, version }: Row): Promise<void> {
    const values = [idToHex(id), version];
    const isAhead =
      'SELECT 1 FROM username_index JOIN name_history USING (id, version) WHERE id = UNHEX(?) AND version = ?';
    if ((await this.db.query(isAhead, values)).length === 0) return;
    await this.db.allOrNothing([
      // This locks the name. A FOR UPDATE inside the DELETE would make MySQL delete the name too.
      [
        `UPDATE username_index SET version = version WHERE id = UNHEX(?) AND version = ? AND ${this.fence.rowsSlotIs('open')}`,
        values,
      ],
      ['DELETE FROM name_history WHERE id = UNHEX(?) AND version >= ?', values],
    ]);
  }

  private statementsOf([previous, next]: Replacement): Statement[] {
    const hex = idToHex(previous.id);
    return [
      [this.sql.archive, [slotOf(previous.id), hex, previous.version, next.version + VERSION_AGE_MAX_US]],
      [this.sql.update, [...contentOf(next), next.createdAtUs, next.version, hex]],
    ];
  }

  private async readPast(pointers: readonly Pointer[]): Promise<(Row | undefined)[]> {
    const slots = rangesOf(pointers.map(({ id }) => slotOf(id)));
    const found = await sightingsIn(this.fence, slots, `name_history WHERE ${versionIsAmong(pointers)}`);
    const byVersion = new Map(found.map(({ row }) => [`${row.id}${row.version}`, row]));
    return pointers.map(({ id, version }) => byVersion.get(`${id}${version}`));
  }

  private async readAll(ids: readonly NameId[]): Promise<Sighting[]> {
    const source = `username_index WHERE id IN (${ids.map(idLiteral).join()})`;
    const { rows, nowUs } = await this.fence.read(rangesOf(ids.map(slotOf)), selectRow('n'), source);
    const byId = new Map(rows.map((columns) => rowColumns.parse(columns)).map((row) => [row.id, row]));
    return ids.map((id) => ({ row: byId.get(id), nowUs }));
  }
}
