import { isDeepStrictEqual } from 'node:util';
import type { Table } from '@dibs/contract';
import { idFromHex } from '@dibs/names';
import pMap from 'p-map';
import { idIsAmong, versionIsAmong, VERSIONS_MAX } from '../names/columns';
import { idIsIn } from '../slots/fence';
import { differences, sumsOf } from './digests';
import { type Pace, pagesOf, writePage } from './pages';
import { SlotChanges } from './slot-changes';
import type { StampedSlots } from './stamped-slots';

/** While one page is written, the one before is compared and the next is read. */
const PAGES_AT_ONCE = 3;

function chunksOf<T>(all: Iterable<T>): T[][] {
  const [rest, chunks] = [[...all], [] as T[][]];
  while (rest.length > 0) chunks.push(rest.splice(-VERSIONS_MAX));
  return chunks;
}

/** Copies slots while they are written to. Each page is verified at once, so later only what has changed needs to be. */
export class Copy {
  /** By slot, of the source's pages as they were verified. */
  readonly sums = new Map<number, { names: number; checksum: bigint }>();
  /** Names that differed, and have not been found equal since. */
  private unverified = new Set<string>();
  /** Each look at the changes repeats the last minute's. */
  private readonly listed = new Set<string>();
  private readonly changes: SlotChanges[];

  constructor(
    private readonly source: StampedSlots,
    private readonly target: StampedSlots,
  ) {
    // Only an erase writes to the target's copy.
    this.changes = [new SlotChanges(source, 'open'), new SlotChanges(target, 'copying')];
  }

  async all(pace: Pace): Promise<void> {
    await this.newlyChanged();
    await pMap(
      pagesOf(this.source, 'names', idIsIn(this.source.slots)),
      async (page) => {
        await writePage(this.target, page);
        await pace(page.count);
        await this.copy('history', page.range, pace);
        await this.verify(page.range);
      },
      { concurrency: PAGES_AT_ONCE },
    );
  }

  /** Copies what has changed since the last call, or since the copy began. Returns how many names it compared. */
  async catchUp(isClosed = false): Promise<number> {
    const suspects = new Set([...this.unverified, ...(await this.newlyChanged(isClosed))]);
    this.unverified = new Set();
    for (const ids of chunksOf(suspects)) await this.mend(idIsAmong(ids));
    return suspects.size;
  }

  /** For when neither side can change any more. */
  async isWhole(): Promise<boolean> {
    await this.catchUp(true);
    for (const ids of chunksOf(this.unverified)) {
      const { missing, extra } = await differences(
        this.source.shard.db,
        this.target.shard.db,
        idIsAmong(ids),
      );
      if (missing.length + extra.length > 0) return false;
    }
    return true;
  }

  private async newlyChanged(isClosed = false): Promise<string[]> {
    const changes = (await Promise.all(this.changes.map((one) => one.next(isClosed)))).flat();
    const fresh = changes.filter(({ id, version }) => !this.listed.has(`${id} ${version}`));
    for (const { id, version } of fresh) this.listed.add(`${id} ${version}`);
    return fresh.map(({ id }) => id);
  }

  private async verify(range: string): Promise<void> {
    const [wanted, copied] = await Promise.all([
      sumsOf(this.source.shard.db, range),
      sumsOf(this.target.shard.db, range),
    ]);
    if (!isDeepStrictEqual(wanted, copied)) await this.mend(range);
    for (const { slot, names, checksum } of wanted) {
      const sum = this.sums.get(slot) ?? { names: 0, checksum: 0n };
      this.sums.set(slot, { names: sum.names + names, checksum: sum.checksum ^ BigInt(`0x${checksum}`) });
    }
  }

  private async mend(condition: string): Promise<void> {
    const { missing, extra } = await differences(this.source.shard.db, this.target.shard.db, condition);
    for (const { hex } of [...missing, ...extra]) this.unverified.add(hex);
    for (const rows of chunksOf(missing.filter(({ source }) => source === 'names')))
      await this.copy('names', idIsAmong(rows.map(({ hex }) => hex)));
    for (const rows of chunksOf(missing.filter(({ source }) => source === 'history')))
      await this.copy(
        'history',
        versionIsAmong(rows.map(({ hex, version }) => ({ id: idFromHex(hex), version }))),
      );
  }

  private async copy(table: Table, condition: string, pace?: Pace): Promise<void> {
    for await (const page of pagesOf(this.source, table, condition)) {
      await writePage(this.target, page);
      await pace?.(page.count);
    }
  }
}
