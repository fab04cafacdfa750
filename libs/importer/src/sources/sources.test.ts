import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { temporaryFolder } from '@dibs/testing';
import { momentOf } from './dates';
import type { Entry, SourceOptions } from './entry';
import { openSource } from './open';

const folder = temporaryFolder();
afterAll(folder.remove);

async function read(content: string | Buffer, options: SourceOptions = {}) {
  const path = join(folder.path, 'accounts');
  writeFileSync(path, content);
  const entries: Entry[] = [];
  for await (const entry of ((await openSource(path, options)) as any).entries) entries.push(entry);
  return entries;
}

const CLEAN = 'username,owner_id,created_at\n张三,007,2024-03-25\nmaple,12345678901234567890,\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');
const GBK = Buffer.from(CLEAN.replace('张三', '\xd5\xc5\xc8\xfd'), 'latin1');

test.each<[string, string | Buffer, SourceOptions?]>([
  ['a clean file', CLEAN],
  ['a byte-order mark', `\ufeff${CLEAN}`],
  ['UTF-16 with tabs', utf16(`\ufeff${CLEAN.replaceAll(',', '\t')}`)],
  ['big-endian UTF-16, gzipped', gzipSync(utf16(`\ufeff${CLEAN}`).swap16())],
  ['GBK, with the flag', GBK, { encoding: 'gbk' }],
  ['semicolons and CRLF', CLEAN.replaceAll(',', ';').replaceAll('\n', '\r\n')],
  ['old Mac line ends, and none at the end', CLEAN.trim().replaceAll('\n', '\r')],
  ['a title with a stray quote', `sep=,\nAll "users, 2024\n\n${CLEAN}`],
  [
    'empty rows, padding and a repeated header',
    `${CLEAN.replaceAll(',', ' , ').replace('\n', '\n\n,,\n')}username , owner_id , created_at\n`,
  ],
  [
    'other headers, in another order',
    'id,Name,注册时间,User Name,User ID\n1,Zhang,2024年3月25日,张三,="007"\n2,M,NULL,"maple",12345678901234567890\n',
  ],
  [
    'named fields',
    CLEAN.replace('username,owner_id,created_at', 'a,b,c'),
    { usernameField: 'a', ownerField: 'B', createdField: 'c' },
  ],
  ['no header', CLEAN.replace(/.*\n/, ''), { header: false, createdField: '3' }],
  [
    'JSON Lines with a bare number',
    '{"userName":"张三","userId":"007","created":1711324800}\r\n\r\n{"ownerId":12345678901234567890,"username":"maple","createdAt":null}',
  ],
])('%s reads like the clean file', async (_, content, options = {}) => {
  expect(
    (await read(content, options)).map(({ username, ownerId, created, fault }) => [
      username,
      ownerId,
      created,
      fault,
    ]),
  ).toEqual([
    ['张三', '007', Date.UTC(2024, 2, 25) * 1000, undefined],
    ['maple', '12345678901234567890', undefined, undefined],
  ]);
});

test.each<[string | Buffer, RegExp]>([
  [GBK, /not utf-8 text: give its encoding/],
  [utf16('username,owner_id\nmaple,1\n'), /--encoding utf-16le/],
  [utf16('{"username":"maple","id":1}').swap16(), /--encoding utf-16le or utf-16be/],
  ['', /it is empty/],
  ['maple,1\nbirch,2\n', /line 1: there is no username .* --username-field, or use --no-header/],
  ['login,handle,id\n', /could be any of login, handle/],
  ['username,id\nmaple,1\n"birch,2\noak,3\n', /from line 3 on, a quote/],
  ['[{"username":"maple"}]', /JSON array/],
  ['{"nick":"maple","id":1}', /line 1: there is no username/],
  [Buffer.from('PK\x03\x04'), /save it as CSV/],
  [gzipSync(CLEAN).subarray(0, 40), /unexpected end/],
])('file %# is refused with its cause', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a bad row is unreadable by itself, with its line', async () => {
  const rows = [
    'title',
    'username,id,created',
    ',1',
    'oak,',
    '"two\nlines",3',
    'elm,1.23457E+17',
    'fir,4,someday',
    'a,b,,c',
    'ok,9',
  ];
  expect(
    (await read(rows.join('\r\n'))).map(
      ({ line, fault, undated }) => `${line} ${fault ?? (undated && `undated: ${undated}`)}`,
    ),
  ).toEqual([
    '3 it has no username',
    '4 it has no owner id',
    '5 it spans several lines: a quote may be missing',
    expect.stringMatching(/^7 .* may have been rounded/),
    '8 undated: the time someday is not understood',
    '9 it has 4 fields, not 3',
    '10 undefined',
  ]);
});

test.each([
  '2024-03-25T14:05:00Z',
  '2024-03-25 22:05:00+08:00',
  '2024-03-25 16:05:00+02',
  '2024/3/25 14:05',
  '25.03.2024 14:05:00',
  '2024年3月25日 下午2:05',
  'Mar 25, 2024 2:05 PM',
  'Mon, 25 Mar 2024 14:05:00 GMT',
  '20240325140500',
  '1711375500',
  '1711375500000',
  '45376.5868055556',
])('%s is the same moment', (text) => expect(momentOf(text)).toBe(Date.UTC(2024, 2, 25, 14, 5) * 1000));

test('a date that could be either has both readings, and one that is none has none', () => {
  expect(momentOf('01/02/2024')).toMatchObject({
    dmy: Date.UTC(2024, 1, 1) * 1000,
    mdy: Date.UTC(2024, 0, 2) * 1000,
  });
  expect(momentOf('3/25/24')).toMatchObject({ dmy: undefined, mdy: Date.UTC(2024, 2, 25) * 1000 });
  expect(momentOf('25 March 2024')).toBe(Date.UTC(2024, 2, 25) * 1000);
  expect(['2024-02-30', '13/13/2024', 'March 25', '12'].map(momentOf)).toEqual(Array(4).fill('unreadable'));
});

test('a time that is an object costs its row only the time', async () => {
  expect(await read('{"username":"oak","id":1,"created":{"$date":1}}')).toMatchObject([
    { username: 'oak', fault: undefined, undated: expect.stringContaining('$date') },
  ]);
});
