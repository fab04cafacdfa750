import { setTimeout as sleep } from 'node:timers/promises';
import { SLOT_COUNT } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import type { Shard } from '../names/shard';
import { Fenced } from './fence';
import { rangesOf, type SlotRanges } from './slot-map';

/** Long enough for a slot that a dead mover left frozen to reopen. */
const SLOT_WAIT_MS = 6000;
const RETRY_MS = 15;
/** Made once: a stack trace for each caller and shard would stall a process that starts under load. */
const NOT_FOUND_YET = new Fenced();
const ALL_SLOTS = Array.from({ length: SLOT_COUNT }, (_, slot) => slot);

/**
 * Knows which shard holds each slot. The shards' own fences are the only record of that, so there is no map to go
 * stale: when a fence refuses a call, the router asks them again and repeats it.
 */
export class Router {
  readonly shards = new Set<Shard>();
  private readonly holders: (Shard | undefined)[] = [];
  /** Look-ups that are under way, which all callers share. Each gives the number of slots that its shard knows of. */
  private readonly asking = new Map<Shard, Promise<number>>();

  constructor(private readonly waitMs = SLOT_WAIT_MS) {}

  remove(shard: Shard): void {
    this.shards.delete(shard);
    for (const slot of ALL_SLOTS) if (this.holders[slot] === shard) this.holders[slot] = undefined;
  }

  /** Runs `call` on the slot's holder. While the slot is frozen or moving, it waits. */
  on<T>(slot: number, call: (shard: Shard) => Promise<T>): Promise<T> {
    return this.untilRouted([slot], () => call(this.holderOf(slot)));
  }

  /** Like `on`, and tells `call` how far towards `lastSlot` the same shard holds the slots that follow. */
  onRange<T>(slot: number, lastSlot: number, call: (shard: Shard, end: number) => Promise<T>): Promise<T> {
    return this.on(slot, (shard) => {
      let end = slot;
      while (end < lastSlot && this.holders[end + 1] === shard) end++;
      return call(shard, end);
    });
  }

  /** Runs `call` on every shard that holds slots, so that each slot is covered once. */
  onAll<T>(call: (shard: Shard, slots: SlotRanges) => Promise<T>): Promise<T[]> {
    return this.untilRouted(ALL_SLOTS, () => {
      const holders = new Set(ALL_SLOTS.map((slot) => this.holderOf(slot)));
      return Promise.all(
        [...holders].map((shard) =>
          call(shard, rangesOf(ALL_SLOTS.filter((slot) => this.holders[slot] === shard))),
        ),
      );
    });
  }

  /** As far as is known without asking. */
  likelyHolderOf(slot: number): Shard | undefined {
    return this.holders[slot];
  }

  private holderOf(slot: number): Shard {
    const shard = this.holders[slot];
    if (!shard) throw new Fenced(`no shard has slot ${slot} open`);
    return shard;
  }

  private async untilRouted<T>(slots: readonly number[], call: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + this.waitMs;
    for (let attempt = 0; ; attempt++) {
      try {
        return await call();
      } catch (error) {
        if (!(error instanceof Fenced) || (attempt > 0 && performance.now() > deadline)) throw error;
      }
      if (attempt > 0) await sleep(RETRY_MS);
      await this.locate(slots);
    }
  }

  /** Returns as soon as the slots are found, so a dead shard delays only its own. */
  private async locate(slots: readonly number[]): Promise<void> {
    const found = new Set<Shard | undefined>();
    const lookUps = [...this.shards].map((shard) =>
      this.ask(shard).then((known) => (found.add(shard), known)),
    );
    const located = lookUps.map(async (lookUp) => {
      await lookUp;
      if (slots.every((slot) => found.has(this.holders[slot]))) return true;
      throw NOT_FOUND_YET;
    });
    if (await Promise.any(located).catch(() => false)) return;
    // Every shard has answered or failed. If all is well with them, the slots are between two.
    if ((await Promise.all(lookUps)).includes(0))
      throw new Unavailable('a shard belongs to another registry');
  }

  private ask(shard: Shard): Promise<number> {
    const lookUp =
      this.asking.get(shard) ??
      shard.fence
        .heldSlots()
        .then(({ held, known }) => {
          for (const slot of ALL_SLOTS) {
            if (held.has(slot)) this.holders[slot] = shard;
            else if (this.holders[slot] === shard) this.holders[slot] = undefined;
          }
          return known;
        })
        .finally(() => this.asking.delete(shard));
    this.asking.set(shard, lookUp);
    return lookUp;
  }
}
