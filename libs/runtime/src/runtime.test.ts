import { createLog } from './log';
import { Runtime } from './runtime';

test('a loop outlives a failure, and parts close in reverse order even if one throws', async () => {
  const runtime = new Runtime(createLog('test', 'silent'));
  const seen: string[] = [];
  runtime.onStop(() => seen.push('first closed'));
  await new Promise<void>((resolve) =>
    runtime.every(60_000, 'task', async () => {
      if (seen.push('ran') === 1) throw new TypeError('once');
      resolve();
    }),
  );
  runtime.onStop(() => Promise.reject(new Error(`${seen.push('last closed')}`)));
  await runtime.stop();
  expect(seen).toEqual(['ran', 'ran', 'last closed', 'first closed']);
});
