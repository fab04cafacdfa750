import { randomUUID } from 'node:crypto';
import type { Statement } from '../drivers/database';
import { slotsIn } from '../slots/slot-map';
import { Copy } from './copy';
import { openHandedOver, REOPEN_AFTER_MS } from './healer';
import { empty, type Pace } from './pages';
import { Overtaken, type StampedSlots } from './stamped-slots';

const ATTEMPTS = 5;
/** Each round of catching up is shorter than the one before, unless the writes are very many. */
const ROUNDS_MAX = 10;
const FEW_CHANGES = 50;

export interface Moved {
  readonly names: number;
  /** How long writes to these slots had to wait. */
  readonly pauseMs: number;
}

/** Moves a few slots. It may die or sleep at any point: healer.ts then reopens them, on one side or the other. */
export async function moveSlots(
  source: StampedSlots,
  target: StampedSlots,
  pace: Pace,
  beforeCommit?: () => Promise<void>,
): Promise<Moved> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    // This comes first: while the source holds the slots, nothing on the target can be their only copy.
    await source.change(['open', 'frozen'], 'open');
    await target.change(['absent', 'copying', 'ready', 'moved'], 'copying');
    await empty(target, 'copying', pace);
    const copy = new Copy(source, target);
    await copy.all(pace);
    for (let round = 1; round <= ROUNDS_MAX && (await copy.catchUp()) > FEW_CHANGES; round++);

    const moved = await cutOver(source, target, copy, beforeCommit).catch((error: unknown) => {
      // If a healer was the one, the next attempt works.
      if (!(error instanceof Overtaken)) throw error;
    });
    if (moved) return moved;
  }
  await source.change(['open', 'frozen'], 'open');
  throw new Error(
    `slots ${source.slots.join(' ')} differed, or were reopened, in ${ATTEMPTS} attempts; they stay where they are`,
  );
}

/** Undefined if the checksums differ. */
async function cutOver(
  source: StampedSlots,
  target: StampedSlots,
  copy: Copy,
  beforeCommit?: () => Promise<void>,
): Promise<Moved | undefined> {
  const handover = randomUUID();
  const began = performance.now();
  await source.change(['open'], 'frozen');
  const stillHere = setInterval(
    () => void source.while(['frozen']).catch(() => undefined),
    REOPEN_AFTER_MS / 4,
  );
  try {
    await target.change(['copying'], 'ready', { handover, peer: source.shard.number });
    if (!(await copy.isWhole())) return undefined;
    await beforeCommit?.();

    // This commits the move. A slot that was reopened is not frozen again by this run before it starts over.
    await source.change(['frozen'], 'moved', {
      handover,
      peer: target.shard.number,
      then: [record(source, target, handover, copy)],
    });
    await openHandedOver(target.shard, handover, source.slots);
    return {
      names: [...copy.sums.values()].reduce((sum, { names }) => sum + names, 0),
      pauseMs: performance.now() - began,
    };
  } finally {
    clearInterval(stillHere);
  }
}

function record(source: StampedSlots, target: StampedSlots, handover: string, { sums }: Copy): Statement {
  const rows = slotsIn(source.slots).map((slot) => {
    const { names = 0, checksum = 0n } = sums.get(slot) ?? {};
    return `(${slot}, '${handover}', ${target.shard.number}, ${names}, '${checksum.toString(16)}', ${source.shard.db.dialect.nowUs})`;
  });
  return [
    `INSERT INTO slot_checks (slot, handover, target, names, checksum, checked_at_us) VALUES ${rows.join()}`,
  ];
}
