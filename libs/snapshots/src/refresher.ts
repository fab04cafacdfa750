import { randomUUID } from 'node:crypto';
import { Follower, type Hole, type LogReader } from '@dibs/changes';
import { Backlog, needsGrowth } from '@dibs/filter';
import { unpackIds } from '@dibs/names';
import { idsWrittenSince, type Position } from '@dibs/store';
import pMap from 'p-map';
import {
  type Build,
  type BuilderParts,
  type BuilderShard,
  positionsOf,
  publish,
  PUBLISH_ATTEMPTS,
  visiblePresentOf,
} from './building';
import { BadSnapshot, countOf, type Delta, type Manifest, type Positions, resumeAt } from './manifest';
import { type Pack, packsFor } from './pack';

/** More are merged into one. */
export const DELTAS_MAX = 32;
/** More are compacted into new packs. So is a twenty-fifth of the capacity, whose ids take half as many bytes as the packs. */
const DELTA_IDS_MAX = 4_000_000;
const DELTA_SHARE_MAX = 1 / 25;
/** The builder holds this many packs at a time, never the whole filter. */
const PACKS_AT_ONCE = 4;

export interface RefreshOptions {
  /** The `buildId` of packs that a node found damaged. They are read, which a refresh otherwise rarely does. */
  readonly suspect?: string | undefined;
  readonly onProgress?: (share: number) => void;
}

/** Makes a snapshot from the previous one and what has changed since. */
export class Refresher {
  constructor(private readonly parts: BuilderParts) {}

  /** Undefined if only a scan can make the next one. */
  async refresh(options: RefreshOptions = {}): Promise<Manifest | undefined> {
    const { snapshots, log } = this.parts;
    for (let attempt = 0; attempt < PUBLISH_ATTEMPTS; attempt++) {
      const [newest] = await snapshots.versions();
      if (!newest) return undefined;
      try {
        const previous = await snapshots.manifest(newest);
        const build = await this.extend(previous, options);
        const published = await publish(snapshots, build, newest + 1);
        if (published) return published;
        await snapshots.discard(build, previous);
      } catch (error) {
        if (!(error instanceof BadSnapshot)) throw error;
        log.warn(
          { version: newest, cause: error.message },
          'the snapshot cannot be extended, so the shards will be scanned',
        );
        return undefined;
      }
    }
    throw new Error('other builders kept publishing first');
  }

  private async extend(previous: Manifest, { suspect, onProgress }: RefreshOptions): Promise<Build> {
    const { snapshots, shards, sizing } = this.parts;
    const backlog = new Backlog();
    const holes: Hole[] = [];
    const positions = await positionsOf(shards(), async (log, shard) => {
      const { position, hole } = await replay(log, resumeAt(previous, shard), backlog);
      if (hole) holes.push(hole);
      return hole ? this.recover(log, shard, hole, backlog) : position;
    });

    const { buildId, capacity } = previous;
    const count = countOf(previous) + backlog.size;
    // Nodes wait for what a hole lost, and can mend it from a delta without a download of the packs.
    const idsMax = holes.length > 0 ? 2 * DELTA_IDS_MAX : Math.min(DELTA_IDS_MAX, capacity * DELTA_SHARE_MAX);
    // Only compaction counts exactly, and so tells whether a scan is needed.
    const mayBeFull = holes.length === 0 && needsGrowth(count, capacity, sizing);
    if (count - previous.count > idsMax || mayBeFull || suspect === buildId) {
      await this.load(previous, previous.deltas, backlog);
      return this.compact(previous, backlog, positions, onProgress);
    }
    const earlier = previous.deltas.filter((delta) => delta.count > 0);
    if (earlier.length >= DELTAS_MAX) await this.load(previous, earlier.splice(0), backlog);
    return {
      ...previous,
      deltas: [...earlier, await snapshots.putDelta(buildId, backlog.drain(), positions)],
    };
  }

  /** Reads from the shard what its log lost, and returns a position after that. */
  private async recover(
    log: LogReader,
    shard: BuilderShard,
    { cause, since }: Hole,
    backlog: Backlog,
  ): Promise<Position> {
    this.parts.log.warn({ shard: shard.number, cause }, 'recovering a hole from the shard');
    const position = await visiblePresentOf(log, shard);
    const pages = await idsWrittenSince(shard.db, await shard.heartbeat.earliestSince(since));
    if (!pages) throw new BadSnapshot(`the log has a hole that is too old to recover: ${cause}`);
    for await (const ids of pages) {
      if (backlog.full) throw new BadSnapshot(`the log has a hole that is too large to recover: ${cause}`);
      for (const id of unpackIds(ids)) backlog.add(id);
    }
    return position;
  }

  private async load(manifest: Manifest, deltas: readonly Delta[], backlog: Backlog): Promise<void> {
    for await (const ids of this.parts.snapshots.idsOf(manifest, deltas))
      for (const id of ids) backlog.add(id);
  }

  private async compact(
    previous: Manifest,
    backlog: Backlog,
    positions: Positions,
    onProgress: RefreshOptions['onProgress'],
  ): Promise<Build> {
    const { snapshots } = this.parts;
    const [buildId, packs] = [randomUUID(), packsFor(previous.capacity)];
    let [count, done] = [previous.count, 0];
    const rewrite = async (pack: Pack): Promise<string> => {
      const segments = await snapshots.pack(previous, pack);
      for (const [index, segment] of segments) count += backlog.drainInto(segment, index);
      const checksum = await snapshots.putPack(buildId, pack, [...segments.values()]);
      done++;
      onProgress?.(done / packs.length);
      return checksum;
    };
    const build = { ...previous, buildId, positions, deltas: [] };
    try {
      const checksums = await pMap(packs, rewrite, { concurrency: PACKS_AT_ONCE });
      return { ...build, count, checksums };
    } catch (error) {
      // Pruning gets whatever this misses.
      await snapshots.discard(build, previous).catch(() => undefined);
      throw error;
    }
  }
}

/** Reads to the log's present end, to a hole, or until the backlog is full: the next snapshot goes on from there. */
async function replay(
  log: LogReader,
  from: Position,
  backlog: Backlog,
): Promise<{ position: Position; hole: Hole | undefined }> {
  let hole: Hole | undefined;
  const follower = new Follower(log, from, {
    onHole: (found) => (hole = found),
    onBatch: ({ ids }) => ids.forEach((id) => backlog.add(id)),
  });
  await follower.toEnd(() => hole !== undefined || backlog.full);
  return { position: follower.position, hole };
}
