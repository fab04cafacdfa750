import { setImmediate } from 'node:timers/promises';
import { turnWithRoom } from './turns';

test('a turn takes one full batch, or many small ones, in the order that they came', async () => {
  const turns: number[][] = [[]];
  const counting = (async () => {
    while (turns.length < 6) await setImmediate().then(() => turns.push([]));
  })();
  const sizes = [1000, 1000, 400, 400, 400, 1];
  await Promise.all([
    counting,
    ...sizes.map((names, index) => turnWithRoom(names).then(() => turns.at(-1)?.push(index))),
  ]);
  expect(turns.filter(({ length }) => length > 0)).toEqual([[0], [1], [2, 3, 4], [5]]);
});
