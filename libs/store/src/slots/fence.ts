import { digestOf, Unavailable } from '@dibs/registry';
import type { Database, Value } from '../drivers/database';
import { type SlotRanges, slotsIn } from './slot-map';

/**
 * Every shard has a row for every slot. One has it `open`, or `frozen` for reads only. A move's target goes through
 * `copying` and `ready`, and its source is left `moved` until the old copy is deleted.
 */
export type SlotState = 'absent' | 'copying' | 'ready' | 'open' | 'frozen' | 'moved';

/** The shard does not have the slot open. Nothing was written. */
export class Fenced extends Unavailable {}

/** Whose statements a fence admits. The salt is part of it, since a process with another salt makes other ids. */
export interface Identity {
  readonly registryId: string;
  readonly salt: string;
}

export function passOf({ registryId, salt }: Identity): string {
  return digestOf(registryId, salt);
}

interface Found {
  now_us: number;
  slots_held: number;
}

/**
 * The `slots` rows say what a shard holds, and for which registry. Every statement checks them itself, so one that
 * is misdirected fails and never misleads.
 */
export class Fence {
  private readonly isOurs: string;

  constructor(
    private readonly db: Database,
    identity: Identity,
  ) {
    this.isOurs = `s.pass = '${passOf(identity)}'`;
  }

  /** A condition on `slots s`, which takes the slot as a value. */
  slotIs(...states: SlotState[]): string {
    return this.condition('?', states);
  }

  /** A condition for a write of many rows, on the slot of each one's `id`. It locks like `ifSlotIs`. */
  rowsSlotIs(...states: SlotState[]): string {
    const { dialect } = this.db;
    return `(SELECT 1 FROM slots s WHERE ${this.condition(dialect.slotOfId, states)} ${dialect.lock('SHARE', 's')}) = 1`;
  }

  /** The same for rows that are all in these slots, at the cost of one look. */
  allAreOpen(slots: SlotRanges): string {
    const open = `${slotIsIn(slots)} AND ${this.isOurs} AND s.state = 'open'`;
    return `(SELECT COUNT(*) FROM slots s WHERE ${open} ${this.db.dialect.lock('SHARE', 's')}) = ${slotsIn(slots).length}`;
  }

  /** The end of a subquery for a write. Its lock keeps the slot as it is until the write commits. */
  ifSlotIs(...states: SlotState[]): string {
    return `FROM slots s WHERE ${this.slotIs(...states)} ${this.db.dialect.lock('SHARE', 's')}`;
  }

  async requireOpen(slot: number): Promise<void> {
    if ((await this.db.query(`SELECT 1 FROM slots s WHERE ${this.slotIs('open')}`, [slot])).length === 0)
      throw this.refusal();
  }

  /** `known` is 0 on another registry's shard. */
  async heldSlots(): Promise<{ held: Set<number>; known: number }> {
    const [row] = await this.db.query<{ slots: string | null; known: number }>(
      `SELECT GROUP_CONCAT(CASE WHEN s.state IN ('open', 'frozen') THEN s.slot END) AS slots, COUNT(*) AS known FROM slots s WHERE ${this.isOurs}`,
    );
    return { held: new Set(row?.slots?.split(',').map(Number)), known: row?.known ?? 0 };
  }

  /** Reads `columns` of the rows `n` that `source` selects, the fence and the clock, all from one view of the shard. */
  async read<Columns extends { id: string }>(
    slots: SlotRanges,
    columns: string,
    source: string,
    values?: Value[],
  ): Promise<{ rows: Columns[]; nowUs: number }> {
    const found = await this.db.query<Found & Columns>(
      `SELECT fence.now_us, fence.slots_held, ${columns}
      FROM (SELECT ${this.db.dialect.nowUs} AS now_us, COUNT(*) AS slots_held FROM slots s
        WHERE ${slotIsIn(slots)} AND ${this.isOurs} AND s.state IN ('open', 'frozen')) fence
      LEFT JOIN (SELECT * FROM ${source}) n ON TRUE`,
      values,
    );
    const [fence] = found;
    if (fence?.slots_held !== slotsIn(slots).length) throw this.refusal();
    // With no row to join, HEX(NULL) is null in MySQL and empty in SQLite.
    return {
      rows: found.filter((row) => row.id),
      nowUs: fence.now_us,
    };
  }

  refusal(): Fenced {
    return new Fenced(`shard ${this.db.label} does not have the slot open for this registry`);
  }

  private condition(slot: string, states: readonly SlotState[]): string {
    return `s.slot = ${slot} AND ${this.isOurs} AND s.state IN ('${states.join("', '")}')`;
  }
}

export function slotIsIn(slots: SlotRanges): string {
  // MySQL plans a long list far faster than as many ranges.
  const single = slots.flatMap(([first, last]) => (first === last ? first : []));
  const ranges = slots.flatMap(([first, last]) =>
    first === last ? [] : `slot BETWEEN ${first} AND ${last}`,
  );
  return `(${[...(single.length > 0 ? [`slot IN (${single.join()})`] : []), ...ranges].join(' OR ') || 'FALSE'})`;
}

/** A slot is one range of the primary key. */
export function idIsIn(slots: SlotRanges): string {
  const edge = (slot: number, digit: string): string =>
    `x'${slot.toString(16).padStart(3, '0').padEnd(32, digit)}'`;
  return `(${slots.map(([first, last]) => `id BETWEEN ${edge(first, '0')} AND ${edge(last, 'f')}`).join(' OR ') || 'FALSE'})`;
}
