import { setImmediate } from 'node:timers/promises';

let turn: Promise<void> | undefined;

/**
 * Waits until all requests that arrived together have been read, so that they are also decided and answered together. Going to
 * the kernel between two requests leaves the processor's caches cold, which makes each several times slower.
 */
export function endOfTurn(): Promise<void> {
  return (turn ??= setImmediate().then(() => (turn = undefined)));
}
