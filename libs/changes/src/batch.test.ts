import { advance } from './batch';
import { BeatClock } from './beat-clock';

const from = { offset: 10, beat: 5, beatAtUs: 500 };
const heartbeat = (beat: number, registry_id = 'ours') => ({
  registry_id,
  beat,
  beat_at_us: beat * 100,
  open_slots: '[[0,7]]',
});
const row = {
  id: 'ab'.repeat(16),
  username: '张三',
  owner_id: '7',
  state: 'active',
  expires_at_us: null,
  created_at_us: 1,
  version: 1,
  last_write: 'register',
  request: null,
  details: null,
  copied: 0,
};
const read = (values: unknown[], first = from.offset) =>
  advance(
    from,
    values.map((value, n) => ({ offset: first + n, value: Buffer.from(JSON.stringify(value)) })),
    'ours',
  );

test('an unbroken log gives its rows, its slots and the next position', () => {
  expect(read([row, heartbeat(6), heartbeat(7)])).toMatchObject({
    rows: [{ username: '张三', ownerId: '7' }],
    openSlots: [[0, 7]],
    hole: undefined,
    position: { offset: 13, beat: 7, beatAtUs: 700 },
  });
});

test('replayed heartbeats are no hole, and vouch for nothing', () => {
  expect(read([heartbeat(3), row, heartbeat(4), heartbeat(5)])).toMatchObject({
    hole: undefined,
    openSlots: undefined,
    position: { beat: 5 },
  });
});

test.each([
  ['a skipped heartbeat', () => read([heartbeat(6), heartbeat(8)]), 600],
  ['a heartbeat skipped just after the starting position', () => read([heartbeat(7)]), 500],
  ['a truncated log', () => read([row], 11), 500],
  ['a log that was made anew', () => read([row], 0), 500],
])('%s is a hole, dated by the last heartbeat before it', (_, batch, sinceUs) => {
  expect(batch().hole).toMatchObject({ since: { beatAtUs: sinceUs } });
});

test.each([
  [null],
  ['text'],
  [{}],
  [{ ...row, id: 'ab' }],
  [{ ...row, state: 'odd' }],
  [heartbeat(6, 'theirs')],
])('%j is set aside as a hole, and reading goes on', (value) => {
  expect(read([value, row])).toMatchObject({
    unreadable: [{ offset: 10 }],
    hole: { since: { beatAtUs: 500 } },
    rows: [{ username: '张三' }],
  });
});

test('a heartbeat is dated by the last read that saw a number at least two lower', () => {
  const clock = new BeatClock();
  clock.note(1000, 10);
  clock.note(2000, 10);
  clock.note(3000, 11);
  expect([11, 12, 13, 99].map((beat) => clock.notBefore(beat))).toEqual([-Infinity, 2000, 3000, 3000]);
});

test('a bulk write gives its ids and no rows, and one that is cut short is a hole', () => {
  const { ids, rows, hole } = read([{ at_us: 1, ids: 'cd'.repeat(16) + 'ef'.repeat(16) }, row]);
  expect([ids, rows.length, hole]).toEqual([
    ['\xcd', '\xef', '\xab'].map((byte) => byte.repeat(16)),
    1,
    undefined,
  ]);
  expect(read([{ at_us: 1, ids: 'cd'.repeat(15) }]).hole).toBeDefined();
});
