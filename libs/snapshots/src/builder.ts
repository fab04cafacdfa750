import { randomUUID } from 'node:crypto';
import { Follower, type LogReader, presentOf, type ShardLog } from '@dibs/changes';
import {
  Backlog,
  capacityFor,
  estimateCount,
  fill,
  type IdSource,
  needsGrowth,
  Segment,
  SEGMENT_COUNT,
  segmentBytesFor,
  type Sizing,
} from '@dibs/filter';
import type { Log } from '@dibs/runtime';
import type { Heartbeat, Position } from '@dibs/store';
import pMap from 'p-map';
import { BadSnapshot, type Manifest, refuseHole, resumeAt } from './manifest';
import { type Pack, packsFor } from './pack';
import type { SnapshotStore } from './snapshot-store';

type BuilderShard = ShardLog & { readonly heartbeat: Pick<Heartbeat, 'barrier'> };

export interface BuilderParts {
  readonly snapshots: SnapshotStore;
  readonly ids: IdSource;
  readonly shards: () => readonly BuilderShard[];
  readonly sizing: Sizing;
  readonly log: Log;
}

/** Told how many of the segments are done. */
export type Progress = (done: number, total: number) => void;

type Build = Omit<Manifest, 'version' | 'createdAt'>;

interface Filled {
  readonly segments: Segment[];
  /** The names that were added. */
  readonly count: number;
}

/** The builder holds this many packs at a time, never the whole filter. */
const PACKS_AT_ONCE = 4;
const PUBLISH_ATTEMPTS = 5;

/** Makes snapshots. Any number of builders may run: each writes its own segments, and one wins each version. */
export class Builder {
  constructor(private readonly parts: BuilderParts) {}

  /** The previous snapshot plus the log since. Falls back on a scan whenever that would be wrong or too full. */
  async refresh(progress: Progress): Promise<Manifest> {
    const { snapshots, log } = this.parts;
    for (let attempt = 0; attempt < PUBLISH_ATTEMPTS; attempt++) {
      const [newest] = await snapshots.versions();
      if (!newest) return this.rebuild(progress);
      try {
        const build = await this.extend(await snapshots.manifest(newest), progress);
        const published = await this.publish(build, newest + 1);
        if (published) return published;
        await snapshots.discard(build.buildId);
      } catch (error) {
        if (!(error instanceof BadSnapshot)) throw error;
        log.warn(
          { version: newest, cause: error.message },
          'the snapshot cannot be extended, so the shards will be scanned',
        );
        return this.rebuild(progress);
      }
    }
    throw new Error('other builders kept publishing first');
  }

  /** Scans every shard. */
  async rebuild(progress: Progress): Promise<Manifest> {
    const { snapshots, ids, shards, sizing } = this.parts;
    const positions = await this.withLogs((log, { heartbeat }) => presentOf(log, heartbeat));
    // What the logs held at those positions must be visible to the scan.
    await Promise.all(shards().map(({ heartbeat }) => heartbeat.barrier()));

    const capacity = capacityFor(await estimateCount(ids), sizing);
    const written = await this.writePacks(capacity, progress, (pack) => scanPack(ids, capacity, pack));

    // A scan stands on no earlier snapshot, so it can take whichever version is next.
    for (let attempt = 0; attempt < PUBLISH_ATTEMPTS; attempt++) {
      const [newest = 0] = await snapshots.versions();
      const published = await this.publish(
        { ...written, scanId: written.buildId, capacity, positions },
        newest + 1,
      );
      if (published) return published;
    }
    throw new Error('other builders kept publishing first');
  }

  private async extend(previous: Manifest, progress: Progress): Promise<Build> {
    const backlog = new Backlog();
    const positions = await this.withLogs((log, shard) => replay(log, resumeAt(previous, shard), backlog));
    if (needsGrowth(previous.count + backlog.size, previous.capacity, this.parts.sizing))
      throw new BadSnapshot('it is nearly full');

    const written = await this.writePacks(previous.capacity, progress, async (pack) => {
      const segments = await this.parts.snapshots.pack(previous, pack);
      let count = 0;
      for (const [index, segment] of segments) count += backlog.drainInto(segment, index);
      return { segments: [...segments.values()], count };
    });
    return {
      ...written,
      count: previous.count + written.count,
      scanId: previous.scanId,
      capacity: previous.capacity,
      positions,
    };
  }

  private async writePacks(
    capacity: number,
    progress: Progress,
    make: (pack: Pack) => Promise<Filled>,
  ): Promise<Pick<Manifest, 'buildId' | 'count' | 'checksums'>> {
    const { snapshots } = this.parts;
    const buildId = randomUUID();
    let done = 0;
    let count = 0;
    const write = async (pack: Pack): Promise<string> => {
      const made = await make(pack);
      const checksum = await snapshots.putPack(buildId, pack, made.segments);
      count += made.count;
      progress((done += pack.indexes.length), SEGMENT_COUNT);
      return checksum;
    };
    try {
      const checksums = await pMap(packsFor(capacity), write, { concurrency: PACKS_AT_ONCE });
      return { buildId, count, checksums };
    } catch (error) {
      // Pruning gets whatever this misses.
      await snapshots.discard(buildId).catch(() => undefined);
      throw error;
    }
  }

  private async publish(build: Build, version: number): Promise<Manifest | undefined> {
    const manifest = { version, createdAt: new Date().toISOString(), ...build };
    return (await this.parts.snapshots.publish(manifest)) ? manifest : undefined;
  }

  /** Gives a position for each shard number. */
  private async withLogs(
    read: (log: LogReader, shard: BuilderShard) => Promise<Position>,
  ): Promise<Manifest['positions']> {
    const positions: Position[] = [];
    await Promise.all(
      this.parts.shards().map(async (shard) => {
        const log = shard.openLog();
        positions[shard.number] = await read(log, shard).finally(() => log.close());
      }),
    );
    return Array.from(positions, (position: Position | undefined) => position ?? null);
  }
}

export async function scanPack(ids: IdSource, capacity: number, { indexes }: Pack): Promise<Filled> {
  const segments: Segment[] = [];
  let count = 0;
  for (const index of indexes) {
    const segment = new Segment(segmentBytesFor(capacity));
    count += await fill(segment, index, ids);
    segments.push(segment);
  }
  return { segments, count };
}

/** Reads to the log's present end, or until the backlog is full: the next snapshot goes on from there. */
async function replay(log: LogReader, from: Position, backlog: Backlog): Promise<Position> {
  const follower = new Follower(log, from, {
    onHole: refuseHole,
    onBatch: ({ rows }) => rows.forEach(({ id }) => backlog.add(id)),
  });
  await follower.toEnd(() => backlog.full);
  return follower.position;
}
