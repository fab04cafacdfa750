import { execa } from 'execa';

test('damaged exports, and files that unpack to a gigabyte, are read or refused in a small heap', async () => {
  const { stdout } = await execa(process.execPath, [
    '--max-old-space-size=256',
    'build/fuzz.js',
    'e2e/fixtures/imports',
    '16',
    '1000',
  ]);
  const { read, refused, crashes } = JSON.parse(stdout);
  expect([read > 100, refused > 100, crashes]).toEqual([true, true, []]);
});
