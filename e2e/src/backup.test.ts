import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '@dibs/testing';
import { backupContract } from './backup.suite';
import { contentOf } from './release';
import { embedded } from './site';

describe('embedded', () => backupContract(embedded));

test('an export keeps an unfinished migration and the most rules there can be, and a failed one leaves no file', async () => {
  const folder = temporaryFolder();
  const [first, second] = ['first', 'second'].map((name) => join(folder.path, name)) as [string, string];
  const [site, copy] = await Promise.all([embedded(), embedded()]);
  try {
    await site.json('migration', 'begin');
    const [head = '', ...rest] = (await site.cli('export')).stdout.split('\n');
    const rules = Array.from({ length: 10_000 }, (_, n) => ({
      kind: 'reserved',
      pattern: `brand${n}`,
      note: '注'.repeat(200),
      addedAt: '2020-01-02T00:00:00.000Z',
    }));
    writeFileSync(first, [JSON.stringify({ ...JSON.parse(head), rules }), ...rest, ''].join('\n'));
    await copy.json('import', first);
    expect((await copy.check('oak')).code).toBe('migrating');
    await copy.cli('export', second);
    const [before, after] = [first, second].map((file) => contentOf(readFileSync(file, 'utf8')).join());
    expect(before === after).toBe(true);

    await site.admin('POST', '/restore/begin', { salt: JSON.parse(head).salt });
    expect([(await site.cli('export', first)).exitCode, existsSync(first)]).toEqual([1, true]);
    expect([(await site.cli('export', `${first}.new`)).exitCode, existsSync(`${first}.new`)]).toEqual([
      1,
      false,
    ]);
  } finally {
    await Promise.all([site.stop(), copy.stop()]).then(folder.remove);
  }
});
