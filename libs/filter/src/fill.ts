import { setImmediate as nextTurn } from 'node:timers/promises';
import { ID_BYTES, type PackedIds } from '@dibs/names';
import { SEGMENT_COUNT, type Segment, SLOTS_PER_SEGMENT } from './segment';

export interface IdSource {
  idsIn(firstSlot: number, lastSlot: number): AsyncIterable<PackedIds>;
}

async function* pagesOf(source: IdSource, index: number): AsyncIterable<PackedIds> {
  for await (const ids of source.idsIn(index * SLOTS_PER_SEGMENT, (index + 1) * SLOTS_PER_SEGMENT - 1)) {
    yield ids;
    // SQLite answers without waiting, so no request would be served until the whole scan had ended.
    await nextTurn();
  }
}

/** Adds every stored id of segment `index`, and returns how many there were. */
export async function fill(segment: Segment, index: number, source: IdSource): Promise<number> {
  let count = 0;
  for await (const ids of pagesOf(source, index)) {
    segment.add(ids);
    count += ids.length / ID_BYTES;
  }
  return count;
}

/** Ids are uniform, so one segment's count sizes the filter: within 2% at a million names. */
export async function estimateCount(source: IdSource): Promise<number> {
  let count = 0;
  for await (const ids of pagesOf(source, 0)) count += ids.length / ID_BYTES;
  return count * SEGMENT_COUNT;
}
