import { newSalt, Policy } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import { Availability, WAITING_MAX } from './availability';

test('checks beyond those that may wait are shed without a read, and room returns', async () => {
  let reads = 0;
  const availability = new Availability({
    salt: newSalt(),
    policy: new Policy(),
    filter: { mightContain: () => true },
    store: { read: async () => (reads++, { row: undefined, nowUs: 0 }) } as any,
    maxStalenessMs: 5000,
    phase: () => 'normal',
  });
  const names = Array.from({ length: WAITING_MAX + 5 }, (_, n) => `maple_${n}`);
  const shed = (await availability.checkAll(names)).filter((verdict) => verdict instanceof Unavailable);
  expect([shed.length, reads]).toEqual([5, WAITING_MAX]);
  expect(await availability.check('maple')).toMatchObject({ refusal: undefined, layer: 'shard' });
});
