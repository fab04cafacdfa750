import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Connect, databaseTable, labelOf } from './database';
import { delimitedTable } from './delimited';
import type { Entry } from './entry';
import { jsonTable } from './json-document';
import { entriesOf, type Mapping } from './mapping';
import { connectMysql } from './mysql';
import type { SourceOptions } from './options';
import { connectPostgres } from './postgres';
import type { Table } from './table';
import { bytesOf, linesOf, peek, textOf } from './text';
import { workbookTable } from './workbook';

const DATABASES = new Map<string, Connect>([
  ['mysql', connectMysql],
  ['postgres', connectPostgres],
  ['postgresql', connectPostgres],
]);
const [ZIP, OLD_WORKBOOK] = ['504b0304', 'd0cf11e0'];
const HEAD_LENGTH = 64 * 1024;
/** An export's first line has all the rules. */
const EXPORT_LINE_MAX = 32 * 1024 * 1024;

/** Begins the first line of what `dibs export` writes. */
export const EXPORT_MARK = 'dibsExport';

export type Source = {
  /** For reports. Holds no password. */
  readonly label: string;
  /** The same for as long as an interrupted import of it may go on. Standard input has none. */
  readonly identity: string | undefined;
} & (Accounts | { readonly exportLines: AsyncIterable<string> });

interface Accounts {
  /** Gives every row to `take`. It throws, at the latest at the end, if the source could also be read otherwise. */
  read(take: (entries: readonly Entry[]) => void): Promise<Mapping>;
}

/** A file, `-` for standard input, or a database's table. What a file is, is told from its content. */
export async function openSource(address: string, options: SourceOptions): Promise<Source> {
  const connect = DATABASES.get(/^(\w+):\/\//.exec(address)?.[1] ?? '');
  if (connect) {
    const label = labelOf(address);
    return { label, identity: label, ...accountsIn(label, () => databaseTable(address, connect), options) };
  }
  // Taken for a file's name, it would be repeated in the error, password and all.
  if (/:.*@|:\/\//.test(address) && !existsSync(address))
    throw new Error('a source is a file, - for standard input, or begins with mysql:// or postgres://');

  const label = address === '-' ? 'standard input' : address;
  const bytes = await bytesOf(address).catch(failureOf(label));
  const file = address === '-' ? undefined : statSync(address);
  const known = {
    label,
    identity: file?.isFile() ? `${resolve(address)} ${file.size} ${file.mtimeMs}` : undefined,
  };
  const kind = bytes[0].toString('hex');
  if (kind === OLD_WORKBOOK)
    throw new Error(`${label}: it is an .xls workbook, or has a password: save it as .xlsx or CSV`);
  if (kind === ZIP)
    return { ...known, ...accountsIn(label, () => workbookTable(bytes[1], options), options) };

  const [chunks, text] = await peek(textOf(bytes, options.encoding), HEAD_LENGTH).catch(failureOf(label));
  const head = chunks.join('');
  if (looksLikeExport(head))
    return { ...known, exportLines: labelled(label, linesOf(text, EXPORT_LINE_MAX)) };
  if (head.split(/\n(?!\0)/, 1)[0]?.includes('\0'))
    throw new Error(`${label}: it holds NUL bytes: if it is UTF-16, give --encoding utf-16le or utf-16be`);
  const tableOf = /^\s*(\{\s*["}]|\[\s*[[{\]])/.test(head) ? jsonTable : delimitedTable;
  return { ...known, ...accountsIn(label, () => tableOf(head, text, options), options) };
}

export async function* exportLinesOf(path: string, encoding?: string): AsyncIterable<string> {
  yield* labelled(path, linesOf(textOf(await bytesOf(path), encoding), EXPORT_LINE_MAX));
}

function accountsIn(label: string, open: () => Promise<Table>, options: SourceOptions): Accounts {
  async function read(take: (entries: readonly Entry[]) => void): Promise<Mapping> {
    const table = await open();
    return entriesOf(table, options, take).finally(() => table.close?.());
  }
  return { read: (take) => read(take).catch(failureOf(label)) };
}

/** Also one that has lost its first line: read as accounts, it would make held names active and erased ones free. */
function looksLikeExport(head: string): boolean {
  return (
    head.trimStart().startsWith(`{"${EXPORT_MARK}"`) ||
    /^\{("past":\{)?"nameId":"\w{32}",.*"lastWrite":/m.test(head)
  );
}

async function* labelled<T>(label: string, items: AsyncIterable<T>): AsyncIterable<T> {
  try {
    yield* items;
  } catch (error) {
    failureOf(label)(error);
  }
}

function failureOf(label: string): (cause: unknown) => never {
  return (cause) => {
    throw new Error(
      (cause as Error).message
        .split('\n')
        .map((line) => `${label}: ${line}`)
        .join('\n'),
      { cause },
    );
  };
}
