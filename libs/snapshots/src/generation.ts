import { setTimeout as sleep } from 'node:timers/promises';
import { type Batch, type BeatClock, Follower, type Hole, type ShardLog } from '@dibs/changes';
import { Backlog, type Segment, segmentOf, type SharedSegment, SLOTS_PER_SEGMENT, Trust } from '@dibs/filter';
import type { NameId } from '@dibs/names';
import type { Runtime } from '@dibs/runtime';
import type { Position } from '@dibs/store';
import { type Delta, isAfter, type Manifest, reachOf, resumeAt } from './manifest';

type TailedShard = ShardLog & { readonly clock: Pick<BeatClock, 'notBefore'> };

export interface TailParts {
  readonly runtime: Runtime;
  readonly shards: () => readonly TailedShard[];
  readonly maxStalenessMs: number;
  /** Given each segment once it is current, in place of the one before. */
  readonly onSegment: (segment: SharedSegment) => void;
  readonly onChange: (ids: readonly NameId[]) => void;
}

export interface Tail {
  /** The `performance.now()` up to which every change of this shard has been applied. */
  completeUntil: number;
  readonly shard: TailedShard;
  /** The first one, and the last position before it. */
  hole: (Hole & { readonly after: Position }) | undefined;
  /** When the log last gave a record. */
  movedAt: number;
  close(): Promise<void>;
}

const STALLED_MS = 3000;

/**
 * One snapshot, kept current by its own followers of the logs. Two generations share nothing: a heartbeat that one of
 * them has read says nothing of which changes the other's segments have.
 */
export class Generation {
  /** By shard number. */
  readonly tails = new Map<number, Tail>();
  private readonly segments: (Segment | undefined)[] = [];
  private readonly trust = new Trust();
  private readonly dropped = new Set<number>();
  /** Holds changes for the segments still to be loaded; undefined once loading has ended. */
  private backlog: Backlog | undefined = new Backlog();

  constructor(
    readonly manifest: Manifest,
    private readonly parts: TailParts,
  ) {
    this.followShards();
  }

  /** Begins to tail the shards that are new, and leaves those that were retired. */
  followShards(): void {
    const shards = this.parts.shards();
    for (const [number, tail] of this.tails) {
      if (shards.some((shard) => shard.number === number)) continue;
      this.tails.delete(number);
      void tail.close();
    }
    for (const shard of shards.filter(({ number }) => !this.tails.has(number)))
      this.follow(shard, this.manifest);
  }

  /** The tails whose hole this later snapshot has got past. */
  passedBy(manifest: Manifest): Tail[] {
    return [...this.tails.values()].filter(
      ({ shard, hole }) => hole && isAfter(resumeAt(manifest, shard), hole.after),
    );
  }

  /** The deltas that have all that those holes lost. Undefined if some of it is only in the packs. */
  deltasToMend(manifest: Manifest): Delta[] | undefined {
    const tails = this.passedBy(manifest);
    const reachesPast = (part: Manifest | Delta): boolean =>
      tails.some(({ shard, hole }) => hole && isAfter(reachOf(part, shard), hole.after));
    return reachesPast(manifest) ? undefined : manifest.deltas.filter(reachesPast);
  }

  /** Adds the ids of those deltas, and then reads those logs on from where the snapshot ends. */
  async mend(manifest: Manifest, lost: AsyncIterable<readonly NameId[]>): Promise<void> {
    const tails = this.passedBy(manifest);
    for await (const ids of lost) this.add(ids);
    for (const tail of tails) {
      await tail.close();
      if (this.tails.get(tail.shard.number) === tail) this.follow(tail.shard, manifest);
    }
  }

  add(ids: readonly NameId[]): void {
    for (const id of ids) {
      const segment = this.segments[segmentOf(id)];
      if (segment) segment.add(id);
      else this.backlog?.add(id);
    }
  }

  get hasHole(): boolean {
    return [...this.tails.values()].some(({ hole }) => hole);
  }

  /** Waiting would not help: each log is current, stalled or has a hole. */
  get caughtUp(): boolean {
    return [...this.tails.values()].every(
      ({ hole, completeUntil, movedAt }) =>
        hole ?? (this.isRecent(completeUntil) || performance.now() - movedAt > STALLED_MS),
    );
  }

  get isEmpty(): boolean {
    return this.segments.every((segment) => !segment);
  }

  /** Replays into the segment all that has been read since the snapshot. False once that is no longer kept. */
  install(index: number, segment: Segment): boolean {
    if (!this.backlog) return false;
    this.backlog.drainInto(segment, index);
    this.segments[index] = segment;
    this.parts.onSegment({ index, bits: segment.buffer, trust: this.trust.buffer });
    return true;
  }

  drop(index: number): void {
    this.segments[index] = undefined;
    this.dropped.add(index);
  }

  endLoading(): void {
    this.backlog = undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.tails.values()].map((tail) => tail.close()));
  }

  private isRecent(time: number): boolean {
    return performance.now() - time < this.parts.maxStalenessMs;
  }

  private follow(shard: TailedShard, manifest: Manifest): void {
    const log = shard.openLog();
    const tail: Tail = {
      shard,
      completeUntil: -Infinity,
      hole: undefined,
      movedAt: performance.now(),
      close: () => stop().then(() => log.close()),
    };
    const follower: Follower = new Follower(log, resumeAt(manifest, shard), {
      onHole: (hole) => this.noteHole(tail, hole, follower.position),
      onBatch: (batch) => {
        if (batch.position.offset !== follower.position.offset) tail.movedAt = performance.now();
        this.apply(batch, tail);
      },
    });
    const stop = this.parts.runtime.every(0, `tailing the log of shard ${shard.number}`, () =>
      this.backlog?.full ? sleep(50) : follower.step(),
    );
    this.tails.set(shard.number, tail);
  }

  private noteHole(tail: Tail, hole: Hole, after: Position): void {
    if (tail.hole) return;
    tail.hole = { ...hole, after };
    this.parts.runtime.log.warn(
      { shard: tail.shard.number, cause: hole.cause },
      'the log has a hole: checks bypass the filter until a snapshot has what it lost',
    );
  }

  private apply({ rows, ids, openSlots, position }: Batch, tail: Tail): void {
    this.add(ids);
    if (rows.length > 0) this.parts.onChange(rows.map(({ id }) => id));
    if (tail.hole || !openSlots) return;
    tail.completeUntil = Math.max(tail.completeUntil, tail.shard.clock.notBefore(position.beat));
    for (const [first, last] of openSlots) {
      for (let slot = first; slot <= last; slot++) {
        // Another thread may still be reading a segment that is no longer fed.
        if (this.dropped.has(Math.floor(slot / SLOTS_PER_SEGMENT))) continue;
        this.trust.extend(slot, tail.completeUntil + this.parts.maxStalenessMs);
      }
    }
  }
}
