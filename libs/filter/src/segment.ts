import { ID_BYTES, type NameId, type PackedIds, SLOT_COUNT } from '@dibs/names';
import { noteSharedMemory } from './memory';

export const SEGMENT_COUNT = 256;
export const SLOTS_PER_SEGMENT = SLOT_COUNT / SEGMENT_COUNT;

/** One cache line, so a probe costs one memory access. */
const BLOCK_BYTES = 64;
const BITS_PER_NAME = 10;
/** The best number for 10 bits a name in 512-bit blocks: just under 1% false positives when full. */
const PROBES = 7;

/** The id's first byte. */
export function segmentOf(id: NameId): number {
  return id.charCodeAt(0);
}

/** The size of each segment of a filter made for `capacity` names. */
export function segmentBytesFor(capacity: number): number {
  return Math.ceil((capacity * BITS_PER_NAME) / 8 / SEGMENT_COUNT / BLOCK_BYTES) * BLOCK_BYTES;
}

/**
 * A blocked Bloom filter over the ids that share a first byte. An id is already a salted hash, so its
 * bits are used as they are: bytes 1 to 4 pick the block, bytes 5 to 11 each pick a bit in one half
 * of it, and byte 12 picks the halves. Snapshots store these bytes, so the layout is part of their format.
 */
export class Segment {
  readonly buffer: SharedArrayBuffer;
  readonly bytes: Uint8Array;
  private readonly blocks: number;

  /** An empty segment of so many bytes, or a view of an existing one. */
  constructor(from: number | SharedArrayBuffer) {
    this.buffer = typeof from === 'number' ? new SharedArrayBuffer(from) : from;
    this.bytes = new Uint8Array(this.buffer);
    this.blocks = this.bytes.length / BLOCK_BYTES;
    noteSharedMemory(this.bytes.length);
  }

  /** Returns how many of them changed the segment, which is how names are counted without counting replays. */
  add(ids: PackedIds): number {
    const { bytes } = this;
    let added = 0;
    for (let start = 0; start < ids.length; start += ID_BYTES) {
      const block = this.blockStart(ids, start);
      let changed = 0;
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = bitInBlock(ids, start, probe);
        const at = block + (bit >> 3);
        const before = bytes[at] ?? 0;
        const after = before | (1 << (bit & 7));
        bytes[at] = after;
        changed |= after ^ before;
      }
      if (changed) added++;
    }
    return added;
  }

  mightContain(id: NameId): boolean {
    const block = this.blockStart(id, 0);
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = bitInBlock(id, 0, probe);
      if (((this.bytes[block + (bit >> 3)] ?? 0) & (1 << (bit & 7))) === 0) return false;
    }
    return true;
  }

  /** Scaling, unlike a remainder, keeps the order of ids: a scan fills memory from front to back. */
  private blockStart(ids: PackedIds, start: number): number {
    const word =
      (ids.charCodeAt(start + 1) << 24) |
      (ids.charCodeAt(start + 2) << 16) |
      (ids.charCodeAt(start + 3) << 8) |
      ids.charCodeAt(start + 4);
    return Math.floor(((word >>> 0) / 2 ** 32) * this.blocks) * BLOCK_BYTES;
  }
}

function bitInBlock(ids: PackedIds, start: number, probe: number): number {
  return (ids.charCodeAt(start + 5 + probe) << 1) | ((ids.charCodeAt(start + 12) >> probe) & 1);
}
