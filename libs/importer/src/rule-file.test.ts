import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { temporaryFolder } from '@dibs/testing';
import { readRuleFile } from './rule-file';

const folder = temporaryFolder();
afterAll(folder.remove);

function read(content: string | Buffer, encoding?: string) {
  writeFileSync(join(folder.path, 'list'), content);
  return readRuleFile('protected', join(folder.path, 'list'), encoding);
}

const CLEAN = 'acme\nBill Gates\n云杉\n';
test.each<[string, string | Buffer, string?]>([
  ['clean', CLEAN],
  ['from Notepad', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['from an old Mac', CLEAN.replaceAll('\n', '\r')],
  ['as UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['as GBK', Buffer.concat([Buffer.from('acme\nBill Gates\n'), Buffer.from('d4c6c9bc', 'hex')]), 'gbk'],
  ['gzipped', gzipSync(CLEAN)],
  ['with comments and spaces', '# brands, and people\n\n acme \n\u00a0Bill Gates\n云杉\u3000'],
  ['from a spreadsheet', 'sep=;\n"acme";;\n"Bill Gates";;\n;;\n云杉\t'],
])('a list reads the same %s', async (_, content, encoding = undefined) => {
  expect(await read(content, encoding)).toEqual(['acme', 'Bill Gates', '云杉']);
});

test.each<[string | Buffer, RegExp]>([
  ['acme\nglobex,42\n', /line 2, "globex,42", has several columns/],
  ['acme*\n', /line 1, .*no wildcard/],
  ['"acme\nglobex\n', /line 1, .*may not hold """/],
  ['ac\u200bme\n', /line 1, .*may not hold U\+200B/],
  ['# nothing\n', /no patterns/],
  [Buffer.from('d4c6c9bc', 'hex'), /--encoding/],
  [Buffer.from(CLEAN.slice(0, 5), 'utf16le'), /UTF-16/],
  [Buffer.from('504b03040000', 'hex'), /workbook/],
])('%j is refused with its cause', (content, message) => expect(read(content)).rejects.toThrow(message));
