// Feeds the importer's readers damaged exports, and files that unpack to a gigabyte. Run it with a limit on the heap.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { openSource } from '@dibs/importer';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { seeded } from './seeded';

const [samples = '', seed = '1', count = '1000'] = process.argv.slice(2);
const random = seeded(Number(seed));
const below = (limit: number): number => Math.floor(random() * limit);
const pick = <T>(items: readonly T[]): T => items[below(items.length)] as T;

const PIECES = [
  '"',
  "'",
  ',',
  '\t',
  ';',
  '\n',
  '\r',
  '\0',
  '\\',
  '{',
  '}',
  '[',
  ']',
  ':',
  '__proto__',
  'NULL',
  '1e999',
  '\ufeff',
  '\\ud800',
];

function damaged(bytes: Uint8Array): Buffer {
  const at = below(bytes.length);
  const inserted = pick(PIECES).repeat(pick([0, 1, 1, 1, 2, 20_000]));
  return Buffer.concat([
    bytes.subarray(0, at),
    Buffer.from(inserted),
    bytes.subarray(at + pick([0, 0, 1, 10, 1000])),
  ]);
}

function withSheet(workbook: Uint8Array, edit: (xml: Uint8Array) => Uint8Array): Uint8Array {
  const files = unzipSync(workbook);
  const path = 'xl/worksheets/sheet1.xml';
  return zipSync({ ...files, [path]: edit(files[path] ?? new Uint8Array()) }, { level: 1 });
}

/** Gzip's members can be joined, so this is quick to make. */
function gigabyte(start: string, repeated: string): Buffer {
  const megabyte = gzipSync(repeated.repeat(1e6 / repeated.length));
  return Buffer.concat([gzipSync(start), ...Array<Buffer>(1000).fill(megabyte)]);
}

function* inputs(): Iterable<Uint8Array> {
  const files = readdirSync(samples)
    .filter((name) => /\.([ct]sv|(nd)?jsonl?)$/.test(name))
    .map((name) => readFileSync(join(samples, name)));
  const workbook = readFileSync(join(samples, 'workbook.xlsx'));
  for (let round = 0; round < Number(count); round++) {
    if (round % 100 === 0) yield pick([damaged(workbook), withSheet(workbook, damaged)]);
    yield random() < 0.5 ? damaged(pick(files)) : damaged(damaged(pick(files)));
  }
  for (const start of ['', 'username,id\n', 'username,id\n"']) yield gigabyte(start, ',');
  for (const start of ['', 'username,id\n']) yield gigabyte(start, `"\n"${','.repeat(997)}`);
  for (const repeated of ['[', '0,', 'x']) yield gigabyte('[{"username":"oak","id":1,"more":[', repeated);
  yield gigabyte('[{"username":"', 'x');
  yield gigabyte('{"username":"oak","id":1}\n', ' ');
  const farCell = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>';
  yield withSheet(workbook, (xml) => strToU8(Buffer.from(xml).toString().replace('</sheetData>', farCell)));
}

const folder = mkdtempSync(join(tmpdir(), 'dibs-fuzz-'));
const path = join(folder, 'source');
const tally = { read: 0, refused: 0, crashes: [] as string[] };
for (const input of inputs()) {
  writeFileSync(path, input);
  try {
    const source = await openSource(path, { header: random() < 0.9 });
    if ('read' in source) await source.read(() => undefined);
    tally.read++;
  } catch (error) {
    // A refusal names the source, and does not come from a slip in the code.
    const { message, cause } = error as Error;
    if (message.startsWith(path) && !(cause instanceof TypeError || cause instanceof RangeError))
      tally.refused++;
    else tally.crashes.push(((cause as Error | undefined)?.stack ?? message).slice(0, 400));
  }
}
rmSync(folder, { recursive: true });
console.log(JSON.stringify(tally));
