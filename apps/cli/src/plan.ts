import { capacityFor, SEGMENT_COUNT, segmentBytesFor } from '@dibs/filter';
import { BUDGETS, checkBudgetFor, connectionsOf } from '@dibs/store';
import ms from 'ms';
import { type Format, print } from './output';

/** From the benchmarks `rows`, `marks`, `field`, `dense` and `import`. docs/performance.md has the method. */
const MEASURED = {
  rowBytes: { base: 225, eachOwnerCharacter: 4.1, idempotencyKey: 77 },
  markBytes: 84,
  checksPerCore: 18_000,
  perSecond: { scanByOneBuilder: 810_000, copyByOnePair: 3750, importByOneCommand: 13_300 },
};

const GB = 1e9;
/** Room for two years' growth. */
const GROWTH = 1.5;
/** Small enough to stay in one server's memory, and to restore quickly. */
const SHARD_BYTES = 64 * GB;
/** Marks are for the names that are new or asked for. */
const MARKS_MAX = 100e6;
const NODE_BYTES = 0.3 * GB;
/** Latency is measured at this share of saturation. */
const LOAD = 0.5;
const THREADS_A_NODE = 8;
/** Of register-api and of sync-worker. */
const NODES = 2;

export interface Question {
  readonly names: number;
  readonly peak: number;
  readonly ownerLength: number;
  readonly idempotencyKeys: boolean;
  readonly shards?: number;
}

type Figure =
  | 'filterGb'
  | 'checkNodeGb'
  | 'rowBytes'
  | 'rowsGb'
  | 'shards'
  | 'redisGb'
  | 'checkCores'
  | 'connections'
  | 'rebuildSeconds'
  | 'reshardSeconds'
  | 'importSeconds';

const gb = (bytes: number): number => Number((bytes / GB).toPrecision(3));

export function sizesFor({
  names,
  peak,
  ownerLength,
  idempotencyKeys,
  ...given
}: Question): Record<Figure, number> {
  const { rowBytes: row, perSecond } = MEASURED;
  const filterBytes = (count: number): number =>
    SEGMENT_COUNT * segmentBytesFor(capacityFor(count, { min: 0 }));
  const rowBytes = Math.round(
    row.base + ownerLength * row.eachOwnerCharacter + (idempotencyKeys ? row.idempotencyKey : 0),
  );
  const shards = given.shards ?? Math.ceil((names * rowBytes * GROWTH) / SHARD_BYTES);
  const checkCores = Math.ceil(peak / (MEASURED.checksPerCore * LOAD));
  const threads = Math.min(checkCores, THREADS_A_NODE);
  return {
    filterGb: gb(filterBytes(names)),
    checkNodeGb: gb(filterBytes(names * GROWTH) * 1.15 + NODE_BYTES),
    rowBytes,
    rowsGb: gb(names * rowBytes),
    shards,
    redisGb: gb(Math.min(names, MARKS_MAX) * MEASURED.markBytes),
    checkCores,
    connections:
      Math.ceil(checkCores / threads) * connectionsOf(checkBudgetFor(threads), threads) +
      NODES * (connectionsOf(BUDGETS.writes) + connectionsOf(BUDGETS.background)) +
      shards * connectionsOf(BUDGETS.builds),
    rebuildSeconds: Math.ceil(names / shards / perSecond.scanByOneBuilder),
    reshardSeconds: Math.ceil(names / shards / 2 / perSecond.copyByOnePair),
    importSeconds: Math.ceil(names / perSecond.importByOneCommand),
  };
}

export function plan(options: Format & Question): void {
  const sizes = sizesFor(options);
  const time = (seconds: number): string => ms(seconds * 1000, { long: true });
  print(options, sizes, [
    `filter       ${sizes.filterGb} GB; give each check node ${sizes.checkNodeGb} GB, with room to grow by half`,
    `shards       ${sizes.shards} of ${gb((sizes.rowsGb * GB * GROWTH) / sizes.shards)} GB, with room to grow by half; a row takes ${sizes.rowBytes} bytes, without its history`,
    `Redis        ${sizes.redisGb} GB`,
    `check cores  ${sizes.checkCores}, half busy at the peak`,
    `connections  up to ${sizes.connections} to each shard, from check nodes of up to ${THREADS_A_NODE} threads, ${NODES} register-apis, ${NODES} sync-workers and a builder a shard`,
    `rebuild      ${time(sizes.rebuildSeconds)}, with a builder a shard`,
    `reshard      ${time(sizes.reshardSeconds)}, to twice the shards`,
    `import       ${time(sizes.importSeconds)}, by one command; several can share it`,
    'All of these are extrapolated from measurements on one machine with two cores.',
  ]);
}
