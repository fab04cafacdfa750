import { BATCH_MAX, type NameRecord, type Resolution } from '@dibs/contract';
import { idFromHex, idOfName, type NameId, parseName } from '@dibs/names';
import pMap from 'p-map';
import { readSettled } from './ownership/pending';
import type { RegistryParts } from './parts';
import { refuseWhileRestoring } from './phase';
import { recordOf } from './record';
import { occupant, type Receipt, type Row, type Sighting } from './row';
import { onlyUnavailable, Unavailable } from './store';

const HOPS_MAX = 100;
const HISTORY_MAX = 100;
/** Of all the owners in one call. With more, each owner is asked for alone. */
const OWNED_ROWS_MAX = 10_000;

type Owner = Resolution['owners'][number];

/** Says which names people have now. It follows a rename only for as long as the names are the same owner's. */
export class Resolver {
  constructor(private readonly parts: RegistryParts) {}

  async resolve(usernames: readonly string[], ownerIds: readonly string[]): Promise<Resolution> {
    refuseWhileRestoring(this.parts.ledger.phase());
    const [names, owners] = await Promise.all([
      Promise.all(usernames.map((username) => this.resolveName(username))),
      ownerIds.length > 0 ? this.resolveOwners(ownerIds) : [],
    ]);
    return { usernames: names, owners };
  }

  /** Its `renamedTo` is where the name leads now, and is left out if that is nowhere or is not known. */
  async recordOf(row: Row): Promise<NameRecord> {
    if (row.details.renamedTo === undefined) return recordOf(row);
    const current = await this.currentOf(row).catch(onlyUnavailable);
    return {
      ...recordOf(row),
      renamedTo: current instanceof Unavailable ? undefined : (current?.username ?? undefined),
    };
  }

  private async resolveName(username: string): Promise<Resolution['usernames'][number]> {
    try {
      const row = occupant(await this.read(idOfName(this.parts, parseName(username))));
      if (!row && this.isMigrating()) return { username, error: 'migrating' };
      const current = row && (await this.currentOf(row));
      return { username, record: current && recordOf(current) };
    } catch (error) {
      onlyUnavailable(error);
      return { username, error: 'unavailable' };
    }
  }

  private async resolveOwners(ownerIds: readonly string[]): Promise<Owner[]> {
    const { store } = this.parts.ledger;
    const distinct = [...new Set(ownerIds)];
    const all = await store.rowsOf(distinct, OWNED_ROWS_MAX).catch(onlyUnavailable);
    if (all instanceof Unavailable) return ownerIds.map((ownerId) => ({ ownerId, error: 'unavailable' }));

    const byOwner = new Map(distinct.map((ownerId) => [ownerId, [] as Sighting<Row>[]]));
    for (const seen of all) byOwner.get(seen.row.ownerId ?? '')?.push(seen);
    const isCut = all.length >= OWNED_ROWS_MAX;
    const answerFor = async ([ownerId, rows]: [string, Sighting<Row>[]]): Promise<[string, Owner]> => {
      const read = async (): Promise<Owner> =>
        this.ownerOf(ownerId, isCut ? await store.rowsOf([ownerId], BATCH_MAX + 1) : rows);
      const answer = await read().catch(onlyUnavailable);
      return [ownerId, answer instanceof Unavailable ? { ownerId, error: 'unavailable' } : answer];
    };
    const answers = new Map(await pMap(byOwner, answerFor, { concurrency: isCut ? 8 : Infinity }));
    return ownerIds.flatMap((ownerId) => answers.get(ownerId) ?? []);
  }

  private async ownerOf(ownerId: string, listed: readonly Sighting<Row>[]): Promise<Owner> {
    if (listed.length > BATCH_MAX) return { ownerId, error: 'too_many_names' };
    if (listed.length === 0 && this.isMigrating()) return { ownerId, error: 'migrating' };
    // The shards are not read at one instant, so a rename may show only by its old name.
    const rows = listed.flatMap((seen) => occupant(seen) ?? []);
    const activeIds = new Set(rows.filter(({ state }) => state === 'active').map(({ id }) => id));
    const leadsToOne = ({ state, details: { receipt } }: Row): boolean =>
      state === 'held' && receipt !== undefined && activeIds.has(idFromHex(receipt.nameId));
    const found = await Promise.all(rows.filter((row) => !leadsToOne(row)).map((row) => this.currentOf(row)));
    const current = new Map(found.flatMap((row) => (row ? [[row.id, row] as const] : [])));
    // Or by both names, if the old one was read first.
    for (const { from } of [...current.values()].map(({ details }) => details)) {
      const old = from && current.get(idFromHex(from.nameId));
      if (old && old.version < from.version) current.delete(old.id);
    }
    return { ownerId, records: [...current.values()].map(recordOf) };
  }

  /** The active name that this row is, or leads to. */
  private async currentOf(first: Row): Promise<Row | undefined> {
    const { ownerId } = first;
    let row = first.state === 'pending' ? occupant(await this.read(first.id)) : first;
    const passed = new Set<NameId>();
    while (row?.ownerId === ownerId && passed.size < HOPS_MAX && !passed.has(row.id)) {
      if (row.state === 'active') return row;
      const { renamedTo, receipt } = row.details;
      passed.add(row.id);
      row = renamedTo !== undefined && receipt ? await this.successorOf(receipt, ownerId) : undefined;
    }
    return undefined;
  }

  /** The row that a rename led to. If that is no longer the owner's, it is the version by which they left it for another. */
  private async successorOf(
    { nameId, pendingVersion }: Receipt,
    ownerId: string | null,
  ): Promise<Row | undefined> {
    const { row } = await this.read(idFromHex(nameId));
    if (!row || (row.ownerId === ownerId && (row.state === 'active' || row.details.renamedTo))) return row;
    const history = await this.parts.ledger.store.history(row.id, { limit: HISTORY_MAX });
    const theirs = history.filter((past) => past.version > pendingVersion && past.ownerId === ownerId);
    const last = theirs.find(({ state, lastWrite }) => state === 'active' || lastWrite === 'rename_away');
    return last?.lastWrite === 'rename_away' ? last : undefined;
  }

  private async read(id: NameId): Promise<Sighting> {
    const { ledger } = this.parts;
    const seen = await ledger.store.readInBulk(id);
    return seen.row?.state === 'pending' ? readSettled(ledger, id) : seen;
  }

  private isMigrating(): boolean {
    return this.parts.ledger.phase() === 'migrating';
  }
}
