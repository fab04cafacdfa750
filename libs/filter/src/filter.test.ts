import { idFromHex, idOf, type NameId, packIds, slotOf } from '@dibs/names';
import bloomFilters from 'bloom-filters';
import {
  Backlog,
  capacityFor,
  LocalFilter,
  needsGrowth,
  Segment,
  SEGMENT_COUNT,
  segmentBytesFor,
  segmentOf,
} from '.';

const ids = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, n) => idOf('salt', `${prefix}${n}`));
const shareOf = (list: NameId[], test: (id: NameId) => boolean) => list.filter(test).length / list.length;

test('a full segment misses no name, and lets through at most 1% of the others', () => {
  const stored = ids('stored', 100_000);
  const segment = new Segment(segmentBytesFor(stored.length * SEGMENT_COUNT));
  for (const id of stored) segment.add(id);

  expect((segment.bytes.length * 8) / stored.length).toBeLessThanOrEqual(10.1);
  expect(shareOf(stored, (id) => segment.mightContain(id))).toBe(1);
  expect(shareOf(ids('other', 400_000), (id) => segment.mightContain(id))).toBeLessThanOrEqual(0.01);
});

test('blocking costs little accuracy against a classic Bloom filter of the same size', () => {
  const stored = ids('stored', 4000);
  const segment = new Segment(segmentBytesFor(stored.length * SEGMENT_COUNT));
  const reference = new bloomFilters.BloomFilter(segment.bytes.length * 8, 7);
  for (const id of stored) {
    segment.add(id);
    reference.add(id);
  }
  const others = ids('other', 20_000);
  expect(shareOf(others, (id) => segment.mightContain(id))).toBeLessThan(
    1.6 * shareOf(others, (id) => reference.has(id)),
  );
});

test('the layout of the bits, which snapshots store, is pinned', () => {
  const segment = new Segment(128);
  segment.add(idFromHex('ff80000000' + '00010410207fff' + '41' + '000000'));
  const set = [...segment.bytes].flatMap((byte, at) =>
    [0, 1, 2, 3, 4, 5, 6, 7].filter((bit) => (byte >> bit) & 1).map((bit) => at * 8 + bit),
  );
  expect(set).toEqual([1, 2, 8, 32, 64, 254, 511].map((bit) => 512 + bit));
});

test('a backlog gives a segment its own ids, and counts a repeated id once', () => {
  const all = ids('logged', 50_000);
  const own = all.filter((id) => segmentOf(id) === 7);
  const backlog = new Backlog();
  for (const id of [...all, ...own]) backlog.add(id);
  const segment = new Segment(64_000);

  expect(backlog.drainInto(segment, 7)).toBe(own.length);
  expect(own.every((id) => segment.mightContain(id))).toBe(true);
  expect(backlog.size).toBe(all.length - own.length);
});

test('a local filter grows when full, and keeps names written behind its scan', async () => {
  const bySlot = new Map<number, NameId[]>();
  let afterPage = (_slot: number): unknown => _slot;
  const source = {
    async *idsIn(first: number, last: number) {
      for (let slot = first; slot <= last; slot++) {
        yield packIds(bySlot.get(slot) ?? []);
        afterPage(slot);
      }
    },
  };
  const filter = new LocalFilter(source, { min: 1000 });
  const write = (id: NameId) => {
    bySlot.set(slotOf(id), [...(bySlot.get(slotOf(id)) ?? []), id]);
    filter.add(id);
  };
  await filter.grow();
  const early = ids('early', 40_000);
  early.forEach(write);
  const others = ids('other', 5000);
  expect(shareOf(others, (id) => filter.mightContain(id))).toBeGreaterThan(0.1);

  const late = ids('late', 500);
  afterPage = (slot) => late.filter((id) => slotOf(id) === slot).forEach(write);
  await filter.grow();
  expect(shareOf([...early, ...late], (id) => filter.mightContain(id))).toBe(1);
  expect(shareOf(others, (id) => filter.mightContain(id))).toBeLessThan(0.01);
});

test('a scan of a source that never waits lets other work run, and rules out nothing that it has not reached', async () => {
  const stored = ids('stored', 2000);
  const source = {
    async *idsIn(first: number, last: number) {
      yield packIds(stored.filter((id) => slotOf(id) >= first && slotOf(id) <= last));
    },
  };
  const filter = new LocalFilter(source, { min: 1000 });
  const stopping = new AbortController();
  const growing = filter.grow(stopping.signal);
  for (let turn = 0; turn < 100; turn++) await new Promise(setImmediate);
  stopping.abort();

  await expect(growing).rejects.toBe(stopping.signal.reason);
  expect(shareOf(stored, (id) => filter.mightContain(id))).toBe(1);
  expect(shareOf(ids('other', 2000), (id) => filter.mightContain(id))).toBeLessThan(0.8);
});

test.each([
  [2e6, 3e6],
  [4e9, 4.2e9],
  [40e9, 42e9],
])('a filter of %d names is built for %d, and grows before it is full', (count, capacity) => {
  const sizing = { min: 1000 };
  expect(capacityFor(count, sizing)).toBe(capacity);
  expect([count, 0.995 * capacity].map((names) => needsGrowth(names, capacity, sizing))).toEqual([
    false,
    true,
  ]);
});
