// What a scan and a refresh have in common.
import { type LogReader, presentOf, type ShardLog } from '@dibs/changes';
import type { IdSource, Sizing } from '@dibs/filter';
import type { Log } from '@dibs/runtime';
import type { Database, Heartbeat, Position } from '@dibs/store';
import type { Manifest, Positions } from './manifest';
import type { SnapshotStore } from './snapshot-store';

export type BuilderShard = ShardLog & {
  readonly db: Database;
  readonly heartbeat: Pick<Heartbeat, 'barrier' | 'earliestSince'>;
};

export interface BuilderParts {
  readonly snapshots: SnapshotStore;
  readonly ids: IdSource;
  readonly shards: () => readonly BuilderShard[];
  readonly sizing: Sizing;
  readonly log: Log;
}

export type Build = Omit<Manifest, 'version' | 'createdAt'>;

export const PUBLISH_ATTEMPTS = 5;

/** Any number of builders may run, and one wins each version. Undefined if another has. */
export async function publish(
  snapshots: SnapshotStore,
  build: Build,
  version: number,
): Promise<Manifest | undefined> {
  const manifest = { ...build, version, createdAt: new Date().toISOString() };
  return (await snapshots.publish(manifest)) ? manifest : undefined;
}

/** Reads every shard's log at once. */
export async function positionsOf(
  shards: readonly BuilderShard[],
  read: (log: LogReader, shard: BuilderShard) => Promise<Position>,
): Promise<Positions> {
  const positions: Position[] = [];
  await Promise.all(
    shards.map(async (shard) => {
      const log = shard.openLog();
      positions[shard.number] = await read(log, shard).finally(() => log.close());
    }),
  );
  return Array.from(positions, (position: Position | undefined) => position ?? null);
}

/** A position in the log, such that the shard now shows all that came before it. */
export async function visiblePresentOf(log: LogReader, { heartbeat }: BuilderShard): Promise<Position> {
  const position = await presentOf(log, heartbeat);
  await heartbeat.barrier();
  return position;
}
