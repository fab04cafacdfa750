import { readFileSync } from 'node:fs';
import { sizesFor } from './plan';

const question = { names: 4e9, peak: 500_000, ownerLength: 19, idempotencyKeys: true };

test("the documented fleet fits a shard's connections, with a tenth to spare", () => {
  const allowed = Number(/max_connections = (\d+)/.exec(readFileSync('deploy/mysql/shard.cnf', 'utf8'))![1]);
  expect(sizesFor({ ...question, shards: 16 }).connections).toBeLessThan(0.9 * allowed);
});

test('rows grow with the owner id and the idempotency key, and times shrink with the shards', () => {
  const sizeOf = (more: object) => sizesFor({ ...question, ...more });
  expect([{ idempotencyKeys: false }, {}, { ownerLength: 36 }].map((more) => sizeOf(more).rowBytes)).toEqual([
    303, 380, 450,
  ]);
  expect(sizeOf({ shards: 16 }).reshardSeconds / sizeOf({ shards: 32 }).reshardSeconds).toBeCloseTo(2);
});
