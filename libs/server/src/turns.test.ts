import { setImmediate } from 'node:timers/promises';
import { turnWithRoom } from './turns';

test('a turn takes one full batch, or many small ones, in the order that they came', async () => {
  const turns: number[][] = [[]];
  const sizes = [1000, 1000, 400, 400, 400, 1];
  const all = sizes.map((names, index) => turnWithRoom(names).then(() => turns.at(-1)?.push(index)));
  for (let turn = 0; turn < 3; turn++) {
    await setImmediate();
    turns.push([]);
  }
  await Promise.all(all);
  expect(turns.filter(({ length }) => length > 0)).toEqual([[0], [1], [2, 3, 4], [5]]);
});
