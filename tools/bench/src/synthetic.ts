import { randomFillSync } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import type { IdSource } from '@dibs/filter';
import { ID_BYTES, idOf, type PackedIds, SLOT_COUNT, slotOf } from '@dibs/names';
import { storedName } from './rows';

const PAGE = 2000;

/** `count` ids spread over all slots, as a scan would give them. The first `named` are those of stored names. */
export class SyntheticIds implements IdSource {
  private readonly named: Buffer[];

  constructor(
    salt: string,
    private readonly count: number,
    named: number,
  ) {
    const bySlot = Array.from({ length: SLOT_COUNT }, () => [] as string[]);
    for (let n = 0; n < named; n++) {
      const id = idOf(salt, storedName(n));
      bySlot[slotOf(id)]?.push(id);
    }
    this.named = bySlot.map((ids) => Buffer.from(ids.join(''), 'latin1'));
  }

  async *idsIn(firstSlot: number, lastSlot: number): AsyncIterable<PackedIds> {
    for (let slot = firstSlot; slot <= lastSlot; slot++) yield* this.idsOf(slot);
  }

  private async *idsOf(slot: number): AsyncIterable<PackedIds> {
    const named = (this.named[slot]?.toString('latin1') ?? '') as PackedIds;
    yield named;
    for (let left = Math.round(this.count / SLOT_COUNT) - named.length / ID_BYTES; left > 0; left -= PAGE) {
      yield randomIds(slot, Math.min(left, PAGE));
      // Uploads and timers need their turn, as they get it between the pages of a real scan.
      await setImmediate();
    }
  }
}

const bytes = Buffer.alloc(PAGE * ID_BYTES);

function randomIds(slot: number, count: number): PackedIds {
  randomFillSync(bytes);
  for (let at = 0; at < bytes.length; at += ID_BYTES) {
    bytes[at] = slot >> 4;
    bytes[at + 1] = (slot << 4) | ((bytes[at + 1] ?? 0) & 15);
  }
  return bytes.toString('latin1', 0, count * ID_BYTES) as PackedIds;
}
