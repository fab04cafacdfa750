import { jest } from '@jest/globals';
import { idOf, newSalt, parseName, Policy, TAKEN } from '@dibs/names';
import { Unavailable } from '@dibs/registry';
import { Availability } from './availability';
import { suggest } from './suggestions';
import { WAITING_MAX } from './waiting-room';

const salt = newSalt();
const NO_ROW = { row: undefined, nowUs: 0 };

type ById<T> = (id: string) => T;

function setUp({
  mightContain = () => true,
  read = async () => NO_ROW,
  likelyShardOf = () => 'only',
}: { mightContain?: ById<boolean>; read?: ById<Promise<object>>; likelyShardOf?: ById<string> } = {}) {
  const store = { read: jest.fn(read), likelyShardOf };
  const parts = { salt, policy: new Policy(), filter: { mightContain }, maxStalenessMs: 5000 };
  return {
    read: store.read,
    availability: new Availability({ ...parts, store: store as any, phase: () => 'normal' }),
  };
}
const names = (count: number, stem = 'maple') => Array.from({ length: count }, (_, n) => `${stem}_${n}`);

test('checks beyond those that may wait are shed without a read, and room returns', async () => {
  const { availability, read } = setUp();
  const verdicts = await availability.checkAll(names(WAITING_MAX / 2 + 5));
  expect(verdicts.filter((verdict) => verdict instanceof Unavailable)).toHaveLength(5);
  expect(read).toHaveBeenCalledTimes(WAITING_MAX / 2);
  expect(await availability.check('maple')).toMatchObject({ refusal: undefined, layer: 'shard' });
});

test('a frozen shard leaves room for the names of the others', async () => {
  const likelyShardOf = (id: string) => (id.charCodeAt(0) < 128 ? 'frozen' : 'well');
  const { availability } = setUp({
    likelyShardOf,
    read: (id) => (likelyShardOf(id) === 'frozen' ? new Promise(() => undefined) : Promise.resolve(NO_ROW)),
  });
  const on = (shard: string, all: string[]) =>
    all.filter((name) => likelyShardOf(idOf(salt, name)) === shard);
  void availability.checkAll(on('frozen', names(3 * WAITING_MAX)));

  expect((await availability.checkAll(on('frozen', names(100, 'birch'))))[0]).toBeInstanceOf(Unavailable);
  const verdicts = await availability.checkAll(on('well', names(4000, 'birch')));
  expect(new Set(verdicts.map((verdict: any) => verdict.layer))).toEqual(new Set(['shard']));
});

describe('suggestions', () => {
  const three = ({ availability }: ReturnType<typeof setUp>, username: string) =>
    suggest(availability, new Policy(), { username, refusal: TAKEN, layer: 'local' }, 3);

  test('ask no server while the filter clears enough', async () => {
    let asked = 0;
    const lab = setUp({ mightContain: () => ++asked <= 2 });
    expect(new Set(await three(lab, 'maple')).size).toBe(3);
    expect([asked, lab.read.mock.calls.length]).toEqual([5, 0]);
  });

  test('come from the servers when the filter clears nothing', async () => {
    expect(new Set(await three(setUp(), '张三')).size).toBe(3);
  });

  test('begin with the tidied name, even if the filter cannot clear it', async () => {
    const lab = setUp({ mightContain: (id) => id === idOf(salt, parseName('Ada_Byron').key) });
    expect(await three(lab, 'Ada Byron')).toEqual(['Ada_Byron', expect.any(String), expect.any(String)]);
  });
});
