import fc from 'fast-check';
import { evenLayout } from './layout';

const numbers = (count: number) => Array.from({ length: count }, (_, n) => n);

test('adding shards spreads the slots evenly, and moves them only to the new ones', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 0, max: 40 }), (old, added) => {
      const before = evenLayout(Array(4096).fill(0), numbers(old));
      const after = evenLayout(before, numbers(old + added));
      const counts = numbers(old + added).map((shard) => after.filter((one) => one === shard).length);
      expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
      expect(after.every((shard, slot) => shard === before[slot] || shard >= old)).toBe(true);
    }),
    { seed: 7, numRuns: 50 },
  );
});
