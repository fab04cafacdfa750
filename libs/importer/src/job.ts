import type { DibsAdmin } from '@dibs/client';
import type { Reading } from './readings';
import type { SourceOptions } from './sources/options';

/** Told what share of a step is done, if that is known. */
export type Show = (share: number, step: string) => void;

export interface Job extends SourceOptions {
  readonly client: DibsAdmin;
  readonly show: Show;
  /** Told how the sources were read, before anything is written. */
  readonly onRead: (readings: readonly Reading[]) => void;
  /** For the staging file. */
  readonly workDir: string;
  readonly report?: string | undefined;
}

export const BATCH = 1000;
export const BATCHES_AT_ONCE = 4;

/** A batch ends at `size` items, or sooner once the weights of its items add up to 1. */
export async function* inBatches<T>(
  items: AsyncIterable<T> | Iterable<T>,
  size: number,
  weigh?: (item: T) => number,
): AsyncIterable<T[]> {
  let [batch, weight] = [[] as T[], 0];
  for await (const item of items) {
    weight += weigh?.(item) ?? 0;
    if (batch.push(item) < size && weight < 1) continue;
    yield batch;
    [batch, weight] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
