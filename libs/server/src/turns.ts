import { setImmediate } from 'node:timers/promises';
import { BATCH_MAX } from '@dibs/contract';

let turn: Promise<void> | undefined;

/**
 * Waits until all requests that arrived together have been read, so that they are also decided and answered together. Going to
 * the kernel between two requests leaves the processor's caches cold, which makes each several times slower.
 */
export function endOfTurn(): Promise<void> {
  return (turn ??= setImmediate().then(() => (turn = undefined)));
}

const ROOM_WAIT_MAX_MS = 1000;
let namesThisTurn = 0;

/**
 * Waits for a turn of the event loop that has not yet checked a full batch. Otherwise a flood of batches would make
 * each turn take most of a second, and a single check needs several turns.
 */
export async function turnWithRoom(names: number): Promise<void> {
  const deadline = performance.now() + ROOM_WAIT_MAX_MS;
  while (namesThisTurn >= BATCH_MAX && performance.now() < deadline) await endOfTurn();
  if (namesThisTurn === 0) void endOfTurn().then(() => (namesThisTurn = 0));
  namesThisTurn += names;
}
