import { idFromHex } from '@dibs/names';
import { EVENTS_KEPT_US, type FeedLog, type Pointer, untilDecided, WRITES_WITH_EVENTS } from '@dibs/registry';
import type { Database } from '../drivers/database';
import { idLiteral } from '../names/columns';

const APPEND_BATCH = 2000;
const FORGET_PAGE = 5000;

/** One table, on the first shard, so that a cursor is one number and outlives every other shard. */
export class FeedTable implements FeedLog {
  private readonly oldestKept: string;
  /** This process's appends take turns, so only other processes' can collide. */
  private appending: Promise<unknown> = Promise.resolve();

  constructor(private readonly db: Database) {
    this.oldestKept = `${db.dialect.nowUs} - ${EVENTS_KEPT_US}`;
  }

  /** For SQLite, which has no change log: each write then adds its own pointer, in its own transaction. */
  async followWrites(): Promise<void> {
    for (const [name, write] of Object.entries({ inserts: 'INSERT', updates: 'UPDATE OF version' })) {
      await this.db.alter(`CREATE TEMP TRIGGER feed_${name} AFTER ${write} ON username_index
        WHEN new.copied = 0 AND new.last_write IN ('${WRITES_WITH_EVENTS.join("', '")}') BEGIN
          INSERT INTO feed SELECT COALESCE(MAX(number), 0) + 1, new.id, new.version, ${this.db.dialect.nowUs} FROM feed;
        END`);
    }
  }

  async append(pointers: readonly Pointer[]): Promise<void> {
    for (let from = 0; from < pointers.length; from += APPEND_BATCH) {
      const batch = pointers.slice(from, from + APPEND_BATCH);
      const turn = this.appending.then(() => untilDecided(() => this.tryToAppend(batch)));
      this.appending = turn.catch(() => undefined);
      await turn;
    }
  }

  start(): Promise<number> {
    return this.number(
      `COALESCE((SELECT number - 1 FROM feed WHERE at_us >= ${this.oldestKept} ORDER BY number LIMIT 1), (SELECT MAX(number) FROM feed))`,
    );
  }

  last(): Promise<number> {
    return this.number('(SELECT MAX(number) FROM feed)');
  }

  async after(number: number, limit: number): Promise<Pointer[] | undefined> {
    const rows = await this.db.query<{ number: number; id: string; version: number; isKept: number }>(
      `SELECT number, HEX(id) AS id, version, at_us >= ${this.oldestKept} AS isKept FROM feed WHERE number >= ? ORDER BY number LIMIT ${limit + 1}`,
      [number],
    );
    const later = rows.filter((row) => row.number > number).slice(0, limit);
    const [next] = later;
    const isWhole = next ? next.number === number + 1 && next.isKept : rows.length > 0 || number === 0;
    return isWhole ? later.map(({ id, version }) => ({ id: idFromHex(id), version })) : undefined;
  }

  /** The newest row always stays, so that the numbers never begin again. */
  async forgetOld(): Promise<void> {
    const until = Math.min(await this.start(), (await this.last()) - 1);
    for (
      let from = await this.number('(SELECT MIN(number) FROM feed)');
      from > 0 && from <= until;
      from += FORGET_PAGE
    )
      await this.db.run('DELETE FROM feed WHERE number <= ?', [Math.min(from + FORGET_PAGE - 1, until)]);
  }

  /** A number can be taken only once the one before it has been committed, so a reader never passes one that is still to come. */
  private async tryToAppend(pointers: readonly Pointer[]): Promise<true | undefined> {
    const last = await this.last();
    const rows = pointers.map(
      ({ id, version }, at) => `(${last + 1 + at}, ${idLiteral(id)}, ${version}, ${this.db.dialect.nowUs})`,
    );
    return (
      (await this.db.allOrNothing([
        [`INSERT INTO feed (number, id, version, at_us) VALUES ${rows.join()}`],
      ])) || undefined
    );
  }

  private async number(expression: string): Promise<number> {
    const [row] = await this.db.query<{ found: number | string | null }>(`SELECT ${expression} AS found`);
    return Number(row?.found ?? 0);
  }
}
