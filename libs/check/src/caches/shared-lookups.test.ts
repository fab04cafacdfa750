import { setTimeout as sleep } from 'node:timers/promises';
import { idOf } from '@dibs/names';
import { SharedLookups } from './shared-lookups';

const id = idOf('salt', 'maple');

function lookups(maxAgeMs: number) {
  const started: ((answer: string) => void)[] = [];
  return {
    started,
    shared: new SharedLookups(() => new Promise<string>((resolve) => started.push(resolve)), maxAgeMs),
  };
}

test('concurrent look-ups share one answer, and later ones do not', async () => {
  const { started, shared } = lookups(60_000);
  const answers = Promise.all([shared.get(id), shared.get(id)]);
  started[0]!('free');
  expect(await answers).toEqual(['free', 'free']);
  expect(started).toHaveLength(1);
  void shared.get(id);
  expect(started).toHaveLength(2);
});

test('a look-up that began too long ago is not shared', async () => {
  const { started, shared } = lookups(5);
  const answers = [shared.get(id), await sleep(20).then(() => ({ later: shared.get(id) }))] as const;
  started[0]!('free');
  started[1]!('taken');
  expect([await answers[0], await answers[1].later]).toEqual(['free', 'taken']);
});
