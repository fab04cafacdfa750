import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { temporaryFolder } from '@dibs/testing';
import { strToU8, unzipSync, zipSync } from 'fflate';
import type { Entry } from './entry';
import { openSource } from './open';
import type { SourceOptions } from './options';

const folder = temporaryFolder();
afterAll(folder.remove);

const fixture = (name: string) => readFileSync(`e2e/fixtures/imports/${name}`);

async function read(content: string | Uint8Array, options: SourceOptions = {}) {
  const path = join(folder.path, 'accounts');
  writeFileSync(path, content);
  const entries: Entry[] = [];
  const mapping = await ((await openSource(path, options)) as any).read((some: Entry[]) =>
    entries.push(...some),
  );
  return Object.defineProperty(entries, 'mapping', { value: mapping }) as Entry[] & { mapping: any };
}

const pairsIn = async (...args: Parameters<typeof read>) =>
  (await read(...args)).map(({ username, ownerId, fault, deleted }) =>
    deleted ? 'deleted' : fault ? 'unreadable' : `${username} ${ownerId}`,
  );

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
    'Row,Name,注册时间,User Name,User ID\n1,Zhang,2024年3月25日,张三,="007"\n2,M,NULL,"maple",12345678901234567890\n',
  ],
  [
    'named fields',
    CLEAN.replace('username,owner_id,created_at', 'a,b,c'),
    { usernameField: 'a', ownerField: 'B', createdField: 'c' },
  ],
  ['no header', CLEAN.replace(/.*\n/, ''), { header: false, createdField: '3' }],
  [
    'JSON Lines with a bare number',
    '{"userName":"张三","userId":"007","created":1711324800}\r\n\r\n{"userId":12345678901234567890,"userName":"maple","created":null}',
  ],
  [
    'objects one after another, over several lines',
    '{\n "username": "张三",\n "_id": "007",\n "created": {"$date": {"$numberLong": "1711324800000"}}\n}\n{\n "username": "maple",\n "_id": 12345678901234567890\n}',
  ],
  [
    'an array deep in one line, beside others',
    '{"roles":[{"id":1,"name":"x"}],"result":{"people":[{"id":"007","created":"2024-03-25","team":{"id":5},"profile":{"login":"张三"}},{"id":12345678901234567890,"profile":{"login":"maple"}}]}}',
  ],
  [
    'pages of an API, one on each line',
    '{"users":[{"id":"007","login":"张三","created":"2024-03-25"}]}\n{"users":[{"id":12345678901234567890,"login":"maple"}]}',
  ],
  [
    "SQL's quotes",
    "username,owner_id,created_at\n'张三','007','2024-03-25'\n'maple','12345678901234567890',NULL",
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
  ['maple,1\nbirch,2\n', /none of the fields maple, 1 is known as the username: give --username-field/],
  ['login,handle,id\n', /could be any of login, handle/],
  ['username,id\nmaple,1\n"birch,2\noak,3\n', /from line 3 on, a quote/],
  ['[{"username":"maple","id":1},{"username":"bir', /damaged or cut off/],
  ['{"realm":"shop","roles":[{"id":1}]}', /none of the fields/],
  ['{"title":"maple","id":1}', /is known as the username/],
  [Buffer.from('PK\x03\x04'), /save it as CSV/],
  [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /save it as .xlsx or CSV/],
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
    'ok,9,2020-01-01',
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

/** What each export that does not read by itself must ask for. */
const SETTLED_BY: Record<string, [RegExp, SourceOptions]> = {
  'mysql-batch-quote.tsv': [/line 2: .* --no-quotes/, { quotes: false }],
  'tenant-column.csv': [/--owner-field id or --owner-field account_id/, { ownerField: 'id' }],
  'cognito.csv': [/--username-field cognito:username or/, { usernameField: 'cognito:username' }],
  'no-header-id-first.tsv': [
    /--username-field 2 --owner-field 1\n.*--created-field 3/,
    { usernameField: '2', ownerField: '1', createdField: '3' },
  ],
  'soft-deleted.csv': [/line 2: .* --deleted-field deleted_at/, { deletedField: 'deleted_at' }],
};

test.each(Object.entries<any>(JSON.parse(String(fixture('expected.json')))))(
  '%s reads as its system meant it',
  async (name, { args, rows }) => {
    const given = {
      ...(args[0] === '--no-header' && { header: false }),
      ...(args[1] && { ownerField: args[1] }),
    };
    const [doubt, settled] = SETTLED_BY[name] ?? [];
    if (doubt) await expect(read(fixture(name), given)).rejects.toThrow(doubt);
    const entries = (await read(fixture(name), { ...given, ...settled })).filter(
      ({ fault, deleted }) => !fault && !deleted,
    );
    // The older of the two wins later, when the rows are sorted.
    if (name === 'phpbb-collision.csv')
      expect(entries.shift()).toMatchObject({ ownerId: '7', created: 1637658611e6 });
    expect(
      entries.map(({ username, ownerId, created }) => [
        username,
        ownerId,
        rows[0][2] ? new Date(Number(created) / 1000).toISOString() : null,
      ]),
    ).toEqual(rows);
  },
);

const many = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

test.each<[string, string, RegExp, SourceOptions, string[]]>([
  [
    'ids for names',
    'username,id\n11,oak\n12,elm',
    /look like ids/,
    { usernameField: 'username' },
    ['11 oak', '12 elm'],
  ],
  [
    'names for show',
    'name,id\nAnn Lee,1\nBo Park,2',
    /full names/,
    { usernameField: 'name' },
    ['Ann Lee 1', 'Bo Park 2'],
  ],
  [
    'one owner for all',
    'username,account_id,no\noak,1,7\nelm,1,8\nash,1,9',
    /one owner has all 3/,
    { ownerField: 'no' },
    ['oak 7', 'elm 8', 'ash 9'],
  ],
  [
    'an unknown time',
    'username,id,first\noak,1,1551675967',
    /field first may be the creation time/,
    { createdField: false },
    ['oak 1'],
  ],
  [
    'a time that nobody can read',
    'username,id,created\noak,1,spring',
    /the time spring is not understood/,
    { createdField: false },
    ['oak 1'],
  ],
  [
    'a status',
    'username,id,status\noak,1,active\nelm,2,Deleted',
    /line 3: .*--deleted-field status/,
    { deletedField: 'status' },
    ['oak 1', 'deleted'],
  ],
  [
    'a flag',
    'username,id,del_flag\noak,1,0\nelm,2,2',
    /--no-deleted-field/,
    { deletedField: false },
    ['oak 1', 'elm 2'],
  ],
  [
    'a flag that is never empty',
    'username,id,deleted\noak,1,1\nelm,2,2',
    /line 2/,
    { deletedField: 'deleted', deletedValue: '2' },
    ['oak 1', 'deleted'],
  ],
  [
    'a quote that swallows a row of CSV',
    'id,username,bio\n1,oak,"hi\n2,elm,12"',
    /line 2: a quoted field runs on/,
    { quotes: false },
    ['oak 1', 'elm 2'],
  ],
  [
    'a quote that swallows a cell',
    'id\tbio\tcity\tusername\tx\n1\t"a\tb"\toak\ty',
    /has a tab/,
    { quotes: false },
    ['oak 1'],
  ],
  [
    'an escaped backslash',
    'id\tusername\n1\tcorp\\\\oak',
    /two backslashes/,
    { quotes: false },
    ['corp\\oak 1'],
  ],
  ['a row above the header', 'oak,1\nusername,id\nelm,2', /--skip-lines 1/, { skipLines: 1 }, ['elm 2']],
  [
    'two headers alike',
    'id,username,id\n1,oak,7',
    /--owner-field 1 or --owner-field 3/,
    { ownerField: '3' },
    ['oak 7'],
  ],
  [
    'two arrays',
    '{"users":[{"id":1,"login":"oak"}],"bots":[{"id":2,"login":"elm"}]}',
    /--rows-in users or --rows-in bots/,
    { rowsIn: 'bots' },
    ['elm 2'],
  ],
  [
    'a username that only a late record has',
    many(3000, (n) => `{"id":${n},"name":"shown${n}"}`) + '{"id":9,"name":"Oak","username":"oak"}',
    /later rows have username besides name/,
    { usernameField: 'username' },
    [...Array(3000).fill('unreadable'), 'oak 9'],
  ],
  [
    'a deletion that only a late record has',
    many(3000, (n) => `{"id":${n},"login":"a${n}"}`) + '{"id":9,"login":"oak","meta":{"deletedAt":5}}',
    /line 3001: .*--deleted-field meta.deletedAt/,
    { deletedField: 'meta.deletedAt' },
    [...Array.from({ length: 3000 }, (_, n) => `a${n} ${n}`), 'deleted'],
  ],
])('%s stops the reader, until a flag settles it', async (_, content, doubt, options, pairs) => {
  await expect(read(content)).rejects.toThrow(doubt);
  expect(await pairsIn(content, options)).toEqual(pairs);
});

test.each<[string, string, SourceOptions, string[]]>([
  [
    "Firestore's time",
    '[{"id":1,"login":"oak","gone":{"_seconds":1600000000,"_nanoseconds":0}},{"id":2,"login":"elm","gone":null}]',
    { deletedField: 'gone' },
    ['deleted', 'elm 2'],
  ],
  [
    'any object',
    '[{"id":1,"login":"oak","gone":{"by":7}},{"id":2,"login":"elm","gone":{}}]',
    { deletedField: 'gone' },
    ['deleted', 'elm 2'],
  ],
  [
    "Node's bits",
    '[{"id":1,"login":"oak","gone":{"type":"Buffer","data":[1]}},{"id":2,"login":"elm","gone":{"type":"Buffer","data":[0]}}]',
    { deletedField: 'gone' },
    ['deleted', 'elm 2'],
  ],
  [
    "Go's NullTime",
    '[{"id":1,"login":"oak","gone":{"Time":"2021-01-01T00:00:00Z","Valid":true}},{"id":2,"login":"elm","gone":{"Time":"2021-01-01T00:00:00Z","Valid":false}}]',
    { deletedField: 'gone' },
    ['deleted', 'elm 2'],
  ],
  [
    'Chinese words',
    'id,username,是否删除\n1,oak,已删除\n2,elm,未删除\n3,ash,-',
    { deletedField: '是否删除' },
    ['deleted', 'elm 2', 'ash 3'],
  ],
  [
    "Firebase's export",
    '{"users":[{"localId":"a","displayName":"oak"},{"localId":"b","displayName":"elm"}]}',
    { usernameField: 'displayName' },
    ['oak a', 'elm b'],
  ],
  [
    "phpMyAdmin's export",
    '[{"type":"header"},{"type":"table","name":"users","data":[{"id":"1","login":"oak"},{"id":"2","login":"elm"}]}]',
    {},
    ['oak 1', 'elm 2'],
  ],
  [
    "Cognito's list",
    '{"Users":[{"Username":"oak","Attributes":[{"Name":"sub","Value":"a"}]},{"Username":"elm","Attributes":[{"Name":"email","Value":"e"},{"Name":"sub","Value":"b"}]}]}',
    {},
    ['oak a', 'elm b'],
  ],
  [
    "MongoDB's UUID",
    '{"_id":{"$binary":{"base64":"AAECAwQFBgcICQoLDA0ODw==","subType":"04"}},"login":"oak"}',
    {},
    ['oak 00010203-0405-0607-0809-0a0b0c0d0e0f'],
  ],
  [
    "sqlcmd's output",
    'Id,UserName\n--,--------\n1,oak\n2,#NAME?\n\n(2 rows affected)\n',
    {},
    ['oak 1', 'unreadable'],
  ],
])('%s is understood', async (_, content, options, pairs) =>
  expect(await pairsIn(content, options)).toEqual(pairs),
);

test.each<[string, SourceOptions, RegExp]>([
  ['id,username,DeletionTime\n1,oak,2021-01-01', {}, /--deleted-field DeletionTime/],
  ['{"id":1,"login":"oak","deleted_at":{"when":"yesterday"}}', {}, /--deleted-field deleted_at /],
  [
    'id,username,deleted\n1,oak,maybe',
    { deletedField: 'deleted' },
    /maybe may or may not .* --deleted-value/,
  ],
  [
    '[{"model":"auth.user","pk":1,"fields":{"username":"oak"}},{"model":"log","pk":7,"fields":{"username":"eve"}}]',
    {},
    /auth.user and log both/,
  ],
  [
    '[{"page":[{"id":1,"n":"oak"},{"id":2,"n":"elm"}]}]',
    { usernameField: 'page.0.n', ownerField: 'page.0.id' },
    /others would be lost/,
  ],
])('%s is not read by a guess', (content, options, doubt) =>
  expect(read(content, options)).rejects.toThrow(doubt),
);

test('accounts are found behind megabytes of other things, and a line that long is refused', async () => {
  const clients = JSON.stringify(Array.from({ length: 50_000 }, (_, id) => ({ id, about: 'x'.repeat(100) })));
  expect(await pairsIn(`{"clients":${clients},"users":[{"id":1,"username":"oak"}]}`)).toEqual(['oak 1']);
  await expect(read(`{"id":1,"username":"oak"}\n${clients}`)).rejects.toThrow(
    /a line has over 1048576 characters/,
  );
});

test('a flag that names no field, or a header under --no-header, is refused', async () => {
  await expect(read('{"id":1,"login":"oak"}', { usernameField: 'nope' })).rejects.toThrow(
    /no record has the field nope/,
  );
  await expect(read('username,id\noak,1', { header: false })).rejects.toThrow(/looks like a header/);
});

test('every line is a row, part of one, or counted as another line', async () => {
  const entries = await read(
    'Users\n\nusername,id,bio\noak,1,"two\nlines, or three"\n\nusername,id,bio\nNULL,2,\nTotal,2,\n',
  );
  expect(entries.map(({ line, fault }) => [line, fault])).toEqual([
    [4, undefined],
    [8, 'it has no username'],
    [9, 'it looks like a total, not an account'],
  ]);
  expect(entries.mapping).toMatchObject({
    rows: 3,
    otherLines: 5,
    fields: { username: 'username', owner: 'id', created: null },
  });
});

test("a workbook's second sheet of accounts must be chosen, and its rounded ids are unreadable", async () => {
  const files = unzipSync(fixture('workbook.xlsx'));
  const edited = (path: string, from: string | RegExp, to: string) =>
    strToU8(Buffer.from(files[path]!).toString().replace(from, to));
  const workbook = zipSync({
    ...files,
    'xl/worksheets/sheet2.xml': edited(
      'xl/worksheets/sheet1.xml',
      '<v>102</v>',
      '<v>1234567890123450000</v>',
    ),
    'xl/workbook.xml': edited(
      'xl/workbook.xml',
      '</sheets>',
      '<sheet xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" name="旧 用户" sheetId="2" r:id="rId9"/></sheets>',
    ),
    'xl/_rels/workbook.xml.rels': edited(
      'xl/_rels/workbook.xml.rels',
      '</Relationships>',
      '<Relationship Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="/xl/worksheets/sheet2.xml" Id="rId9"/></Relationships>',
    ),
  });
  await expect(read(workbook)).rejects.toThrow("or --rows-in '旧 用户'");
  expect(await pairsIn(workbook, { rowsIn: '旧 用户' })).toEqual(['张小满 101', 'unreadable', '王昇 103']);
});
