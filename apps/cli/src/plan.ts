import { SEGMENT_COUNT, segmentBytesFor } from '@dibs/filter';
import { type Format, print } from './output';

/** From the benchmarks `scan`, `marks` and `field`. docs/performance.md has the method. */
const MEASURED = { rowBytes: 332, markBytes: 84, checksPerCore: 18_000 };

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

export function plan({ names, peak, json }: Format & { names: number; peak: number }): void {
  const gb = (bytes: number): number => Number((bytes / GB).toPrecision(3));
  const filterBytes = SEGMENT_COUNT * segmentBytesFor(names);
  const sizes = {
    filterGb: gb(filterBytes),
    checkNodeGb: gb(filterBytes * GROWTH * 1.15 + NODE_BYTES),
    rowsGb: gb(names * MEASURED.rowBytes),
    shards: Math.ceil((names * MEASURED.rowBytes * GROWTH) / SHARD_BYTES),
    redisGb: gb(Math.min(names, MARKS_MAX) * MEASURED.markBytes),
    checkCores: Math.ceil(peak / (MEASURED.checksPerCore * LOAD)),
  };
  print({ json }, sizes, [
    `filter       ${sizes.filterGb} GB when full; give each check node ${sizes.checkNodeGb} GB, with room to grow by half`,
    `shards       ${sizes.shards} of ${gb(SHARD_BYTES)} GB, for ${sizes.rowsGb} GB of rows with room to grow by half`,
    `Redis        ${sizes.redisGb} GB`,
    `check cores  ${sizes.checkCores}, half busy at the peak`,
  ]);
}
