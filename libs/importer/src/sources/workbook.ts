import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { Unzip, UnzipInflate } from 'fflate';
import { inBatches } from '../job';
import { headerAmong, isBlank, tableOfGrid, TITLE_LINES_MAX } from './grid';
import { asArgument, type SourceOptions } from './options';
import { SAMPLE_ROWS, type Table } from './table';

const UNPACKED_MB_MAX = 200;
const HEAP_MB_MAX = 1024;
/** Little enough that unpacking it takes a few megabytes at most. */
const PIECE_BYTES = 8192;
/** A spreadsheet keeps no more of a number. */
const DIGITS_MAX = 15;

type Cell = string | boolean | Date | null;

/** The library holds the whole workbook, and a tiny one can claim a billion cells. So it gets a thread with a limit on its memory. */
const READER = `const { parentPort, workerData: { library, bytes } } = require('node:worker_threads');
  const exported = require(library);
  const parseNumber = (text) => (/^\\d{${DIGITS_MAX + 1},}$/.test(text) ? Number(text).toExponential() : text);
  (exported.default ?? exported)(Buffer.from(bytes), { parseNumber }).then((sheets) => parentPort.postMessage(sheets));`;

export async function workbookTable(bytes: AsyncIterable<Buffer>, options: SourceOptions): Promise<Table> {
  const { rowsIn, skipLines = 0 } = options;
  const sheets = (await sheetsOf(await withinLimit(bytes))).map(({ sheet, data }) => {
    const lines = data.slice(skipLines).map((cells) => cells.map(textOf));
    return { sheet, lines, ...headerAmong(lines.slice(0, TITLE_LINES_MAX), options) };
  });
  const filled = sheets.filter(({ sheet, lines }) =>
    rowsIn === undefined ? !lines.every(isBlank) : sheet === rowsIn,
  );
  const headed = filled.filter(({ score }) => score >= 1);
  const [chosen, rival] = headed.length > 0 ? headed : filled;
  if (!chosen || rival) {
    const flags = (rival ? filled : sheets).map(({ sheet }) => `--rows-in ${asArgument(sheet)}`).join(' or ');
    throw new Error(rival || rowsIn ? `name the sheet that has the accounts: give ${flags}` : 'it is empty');
  }
  const above = chosen.lines.splice(0, options.header === false ? 0 : chosen.at + 1);
  const rows = chosen.lines.map((cells, at) => ({ line: skipLines + above.length + at + 1, cells }));
  const format = `the sheet ${chosen.sheet} of a workbook`;
  return tableOfGrid(
    { format, header: above.at(-1), titles: above.slice(0, -1), batches: inBatches(rows, SAMPLE_ROWS) },
    options,
  );
}

/** A time is stored as a fraction of a day, which is rarely exact. */
function textOf(cell: Cell): string {
  if (typeof cell !== 'object' || cell === null) return String(cell ?? '');
  return Number.isNaN(cell.getTime())
    ? '?'
    : new Date(Math.round(cell.getTime() / 1000) * 1000).toISOString();
}

/** Unpacks it once just to measure it, since a zip file may lie about its size. */
async function withinLimit(bytes: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  const unzip = new Unzip((file) => {
    file.ondata = (_, data: Uint8Array | null) => (size += data?.length ?? 0);
    file.start();
  });
  unzip.register(UnzipInflate);
  for await (const chunk of bytes) {
    size += chunk.length;
    chunks.push(chunk);
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      unzip.push(chunk.subarray(at, at + PIECE_BYTES));
      if (size > UNPACKED_MB_MAX * 1e6)
        throw new Error(`it unpacks to over ${UNPACKED_MB_MAX} MB: save it as CSV`);
    }
  }
  return Buffer.concat(chunks);
}

async function sheetsOf(bytes: Buffer): Promise<{ sheet: string; data: Cell[][] }[]> {
  const library = createRequire(import.meta.url).resolve('read-excel-file/node');
  const worker = new Worker(READER, {
    eval: true,
    workerData: { library, bytes },
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB_MAX },
  });
  try {
    const ended = once(worker, 'exit').then(() => Promise.reject(new Error('it is cut off')));
    return (await Promise.race([once(worker, 'message'), ended]))[0] as Awaited<ReturnType<typeof sheetsOf>>;
  } catch (cause) {
    throw new Error(
      `it cannot be read as an .xlsx workbook (${(cause as Error).message.slice(0, 200)}): save it as CSV`,
      { cause },
    );
  } finally {
    await worker.terminate();
  }
}
