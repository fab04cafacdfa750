import { ID_BYTES, type NameId, type PackedIds, packIds, unpackIds } from '@dibs/names';
import { type Segment, segmentOf } from './segment';

/** 160 MB of ids. */
const BACKLOG_MAX = 10_000_000;

/** Ids from the log that wait for their segment to be loaded, packed to keep them off the heap. */
export class Backlog {
  private readonly lists = new Map<number, { bytes: Buffer; used: number }>();
  size = 0;

  /** The reader should stop until some segment has taken its ids. */
  get full(): boolean {
    return this.size >= BACKLOG_MAX;
  }

  add(id: NameId): void {
    const list = this.lists.get(segmentOf(id)) ?? { bytes: Buffer.alloc(64 * ID_BYTES), used: 0 };
    if (list.used === list.bytes.length) list.bytes = Buffer.concat([list.bytes], list.used * 2);
    list.used += list.bytes.write(id, list.used, 'latin1');
    this.lists.set(segmentOf(id), list);
    this.size++;
  }

  /** Moves the ids of segment `index` into it, and returns how many of them were new. */
  drainInto(segment: Segment, index: number): number {
    return segment.add(this.take(index));
  }

  /** Takes out all ids, each once. */
  drain(): Buffer {
    const distinct = (index: number): Buffer =>
      Buffer.from(packIds([...new Set(unpackIds(this.take(index)))]), 'latin1');
    return Buffer.concat([...this.lists.keys()].map(distinct));
  }

  private take(index: number): PackedIds {
    const list = this.lists.get(index);
    const ids = list?.bytes.toString('latin1', 0, list.used) ?? '';
    this.lists.delete(index);
    this.size -= ids.length / ID_BYTES;
    return ids as PackedIds;
  }
}
