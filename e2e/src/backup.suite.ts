import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DibsAdmin } from '@dibs/client';
import { exportLinesOf, restore } from '@dibs/importer';
import { CLI } from '@dibs/stack';
import { eventually, temporaryFolder } from '@dibs/testing';
import { execa } from 'execa';
import { problem, tally } from './api';
import { contentOf, fixture, linesOf } from './release';
import { embedded, type Site } from './site';

const OWNERS = Array.from({ length: 12 }, (_, n) => `owner${n}`);
const BYSTANDERS = 5500;

/** One registry's story, embedded and on a cluster: restores that go wrong, one that works, and a live export. */
export function backupContract(open: () => Promise<Site>) {
  const folder = temporaryFolder();
  const path = (name: string) => join(folder.path, name);
  const file = (name: string, content: string) => (writeFileSync(path(name), content), path(name));
  const longName = () => readFileSync(fixture('damaged/long-name.jsonl'), 'utf8');
  let site: Site;
  const isOpen = () =>
    eventually(async () => expect((await site.checks.check('unused')).available).toBe(true));

  beforeAll(async () => {
    const source = await embedded();
    await source.json('import', fixture('damaged/long-name.jsonl'));
    await source.json(
      'import',
      file(
        'many.csv',
        ['username,id', ...Array.from({ length: BYSTANDERS }, (_, n) => `name${n},${n}`)].join('\n'),
      ),
    );
    await source.cli('export', path('older.jsonl'));
    await source.rename('name1', 'renamed', '1');
    await source.cli('export', path('newer.jsonl'));
    await source.stop();
    site = await open();
  });
  afterAll(() => site.stop().then(folder.remove));

  test.each<[string, (text: string) => string, RegExp]>([
    ['is cut off', (text) => text.replace(/.*\n$/, ''), /no last line/],
    ['lacks a line', (text) => text.replace(/\n.*/, ''), /should have/],
    ['has a line that is not JSON', (text) => text.replace('"state"', 'state'), /line 2 is not JSON/],
    ['has a bad field', (text) => text.replace('"version":', '"version":-'), /line 2: version/],
    [
      'has an edited name',
      (text) => text.replace('"username":"pine"', '"username":"teak"'),
      /does not go with the nameId/,
    ],
    ['has lost its first line', (text) => text.replace(/.*\n/, ''), /first line has no dibsExport/],
    ['has one line in place of the next', (text) => text.replace(/(\n.*)\n.*/, '$1$1'), /line 3 repeats/],
    ['is there twice', (text) => text + text, /comes after the last line/],
  ])('an export that %s is refused before anything is written', async (_, damage, message) => {
    expect(await site.cli('import', file('bad.jsonl', damage(longName())))).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(message),
    });
    expect((await site.lookUp('pine')).status).toBe(404);
  });

  async function dieHalfway(name: string) {
    const admin = new DibsAdmin(site.url, 'admin-key', { retries: 30 });
    let calls = 0;
    let loaded: Promise<unknown> | undefined;
    const client: Pick<DibsAdmin, 'restore'> = {
      async restore(...args) {
        if (++calls <= 2) return (loaded = admin.restore(...args));
        await loaded;
        throw new Error('died');
      },
    };
    await expect(restore(() => exportLinesOf(path(name)), { client, show: () => undefined })).rejects.toThrow(
      /died\n.*restore abort/,
    );
    await eventually(async () => expect((await site.checks.check('unused')).code).toBe('restoring'));
  }

  test('a restore that died takes no other export, and can be aborted', async () => {
    await dieHalfway('newer.jsonl');
    expect((await site.json('import', path('older.jsonl'))).code).toBe('unfinished');
    expect((await site.cli('export')).stderr).toMatch(/restoring/);
    expect(await site.json('restore', 'abort')).toEqual({ aborted: true });
    await isOpen();
    expect(contentOf((await site.cli('export')).stdout)).toHaveLength(1);
  });

  test('or it is taken up again, from a pipe too, and a repeat changes nothing', async () => {
    await dieHalfway('older.jsonl');
    const { stdout } = await execa(process.execPath, [CLI, 'import', '-', '--json'], {
      env: site.environment,
      input: readFileSync(path('older.jsonl'), 'utf8').replaceAll('\n', '\r\n'),
    });
    const { rows, restored, alreadyThere } = JSON.parse(stdout);
    expect([restored + alreadyThere, alreadyThere > 0]).toEqual([rows, true]);
    await isOpen();
    expect(await site.json('import', path('older.jsonl'))).toEqual({ rows, restored: 0, alreadyThere: rows });
  });

  test('a newer export is refused by the registry that has the older, and an abort takes nothing from it', async () => {
    expect((await site.json('import', path('newer.jsonl'))).code).toBe('not_empty');
    expect(await site.json('restore', 'abort')).toEqual({ aborted: false });
    expect((await site.admin('POST', '/restore/abort')).body).toEqual({ done: true });
    const { salt } = JSON.parse(linesOf('damaged/long-name.jsonl')[0]!);
    expect(await site.admin('POST', '/restore/rows', { salt, rows: [] })).toMatchObject(
      problem(409, 'not_restoring'),
    );
    const [now, older] = [(await site.cli('export')).stdout, readFileSync(path('older.jsonl'), 'utf8')];
    expect(contentOf(now).sort()).toEqual(contentOf(older).sort());
    expect(now.split('\n')).toEqual(expect.arrayContaining(older.match(/^\{"audit".*/gm)!));
  });

  test('the overlong name that 0.1.0 stored came back whole, and can be changed', async () => {
    expect((await site.lookUp('maple')).body.username).toHaveLength(305);
    expect((await site.rename('maple', 'maple', 'owner-maple')).body.username).toBe('maple');
  });

  test('an export taken during renames gives every owner one name, which can be written', async () => {
    const client = new DibsAdmin(site.url, 'admin-key');
    for (const owner of OWNERS) await client.register(`${owner}_0`, owner);
    let exporting = true;
    const renaming = OWNERS.map(async (ownerId) => {
      for (let n = 0; exporting; n++)
        await client.support('rename', `${ownerId}_${n}`, {
          ownerId,
          to: `${ownerId}_${n + 1}`,
          actor: 'a',
          reason: 'r',
        });
    });
    const exported = await site.cli('export', path('live.jsonl')).finally(() => (exporting = false));
    await Promise.all(renaming);
    expect(exported).toMatchObject({ exitCode: 0 });

    const copy = await embedded();
    try {
      await copy.json('import', path('live.jsonl'));
      const answers = [];
      for (const owner of OWNERS) {
        const names = await new DibsAdmin(copy.url, 'admin-key').namesOf(owner);
        for (const { username } of names.filter(({ state }) => state !== 'held'))
          answers.push(`${owner} ${(await copy.release(username!, owner)).status}`);
      }
      expect(answers).toEqual(OWNERS.map((owner) => `${owner} 200`));
    } finally {
      await copy.stop();
    }
  });

  test('a repair from a short source stops before it writes, and says how to go on', async () => {
    const short = file('short.csv', 'username,id\nname7,7\nmissing,8\n');
    const stopped = await site.cli('verify', short, '--repair');
    expect(stopped).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(
        /nothing was repaired: .* the limit is 56\..*\n +\S+: from owner [^]*--max-removals 5514\./,
      ),
    });
    expect((await site.json('verify', short, '--repair', '--max-removals', '5513')).repaired).toBe(0);
    expect((await site.lookUp('missing')).status).toBe(404);

    expect(await site.json('verify', short, '--repair', '--max-removals', '5514')).toMatchObject({
      repaired: 5515,
    });
    const states = await Promise.all(
      ['name7', 'name8', 'name9', 'missing'].map(async (name) => (await site.lookUp(name)).status),
    );
    expect(tally(states)).toEqual({ 200: 2, 410: 2 });
  });
}
