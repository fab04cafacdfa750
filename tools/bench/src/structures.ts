import { connectCache, Marks } from '@dibs/check';
import { Segment, SEGMENT_COUNT, segmentBytesFor, segmentOf, SharedFilter, Trust } from '@dibs/filter';
import { idOf, newSalt, parseName, SLOT_COUNT } from '@dibs/names';
import type { Row } from '@dibs/registry';
import bloomFilters from 'bloom-filters';
import type { Lab } from './lab';
import { usualNames } from './traffic';
import { alternate, rateOf } from './rounds';
import { storedName } from './rows';

/** From a typed name to "not in the filter", for a full filter. */
export async function filter(size: number): Promise<object> {
  const salt = newSalt();
  const segments = Array.from({ length: SEGMENT_COUNT }, () => new Segment(segmentBytesFor(size)));
  const theirs = bloomFilters.BloomFilter.create(size, 0.01);
  for (let n = 0; n < size; n++) {
    const id = idOf(salt, storedName(n));
    segments[segmentOf(id)]?.add(id);
    theirs.add(storedName(n));
  }
  const [ours, trust] = [new SharedFilter(), new Trust()];
  for (let slot = 0; slot < SLOT_COUNT; slot++) trust.extend(slot, 1e10);
  for (const [index, { buffer }] of segments.entries())
    ours.use({ index, bits: buffer, trust: trust.buffer });
  const mightContain = (name: string): boolean => ours.mightContain(idOf(salt, parseName(name).key));

  const names = usualNames(Math.min(size, 20_000));
  const rates = await alternate(7, {
    dibs: () => rateOf(names, mightContain),
    bloomFilters: () => rateOf(names, (name) => theirs.has(name.toLowerCase())),
  });
  let falsePositives = 0;
  for (let n = size; n < 6 * size; n++) if (mightContain(storedName(n))) falsePositives++;
  return {
    names: size,
    perSecond: rates.perSecond,
    ratio: rates.ratio('dibs', 'bloomFilters'),
    falsePositives: falsePositives / (5 * size),
    bitsPerName: (8 * SEGMENT_COUNT * segmentBytesFor(size)) / size,
  };
}

/** Redis's own count of the memory that marks take. */
export async function marks(lab: Lab, size: number): Promise<object> {
  const redis = await connectCache(lab.runtime, [lab.setting('DIBS_REDIS_URL')]);
  const usedBytes = async (): Promise<number> =>
    Number(/used_memory:(\d+)/.exec(await redis.info('memory'))?.[1]);
  await redis.flushall();
  const before = await usedBytes();
  const cache = await Marks.start(lab.runtime, redis, 5000);
  const salt = newSalt();
  for (let from = 0; from < size; from += 1000) {
    const rows = Array.from({ length: 1000 }, (_, n) => ({
      id: idOf(salt, storedName(from + n)),
      state: 'active',
      expiresAtUs: null,
      version: Date.now() * 1000,
    }));
    await Promise.all(rows.map((row) => cache.noteChange(row as Row, performance.now())));
  }
  const stored = await redis.dbsize();
  return { marks: stored, bytesPerMark: Number((((await usedBytes()) - before) / stored).toFixed(1)) };
}
