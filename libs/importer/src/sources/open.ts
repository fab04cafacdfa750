import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { hasUnencodedPassword } from '@dibs/runtime';
import { delimitedEntries } from './delimited';
import type { Entry, SourceOptions } from './entry';
import { jsonEntries, linesOf } from './json-lines';
import { tableEntries } from './table';
import { peek, textOf } from './text';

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
} & ({ readonly entries: AsyncIterable<Entry> } | { readonly exportLines: AsyncIterable<string> });

/** A file, `-` for standard input, or a MySQL table. What a file is, is told from its content. */
export async function openSource(address: string, options: SourceOptions): Promise<Source> {
  if (address.startsWith('mysql://')) {
    if (!URL.canParse(address) || hasUnencodedPassword(address))
      throw new Error(
        'a MySQL source must be mysql://USER:PASSWORD@HOST/DATABASE/TABLE, with the password percent-encoded',
      );
    const { host, pathname } = new URL(address);
    const label = host + pathname;
    return { label, identity: label, entries: labelled(label, tableEntries(address, options)) };
  }

  // Taken for a file's name, it would be repeated in the error, password and all.
  if (/:.*@|:\/\//.test(address) && !existsSync(address))
    throw new Error('a source is a file, - for standard input, or begins with mysql://');

  const label = address === '-' ? 'standard input' : address;
  const [chunks, text] = await peek(textOf(address, options.encoding), HEAD_LENGTH).catch(failureOf(label));
  const head = chunks.join('');
  const file = address === '-' ? undefined : statSync(address);
  const identity = file?.isFile() ? `${resolve(address)} ${file.size} ${file.mtimeMs}` : undefined;
  if (looksLikeExport(head))
    return { label, identity, exportLines: labelled(label, linesOf(text, EXPORT_LINE_MAX)) };
  if (head.split(/\n(?!\0)/, 1)[0]?.includes('\0'))
    throw new Error(`${label}: it holds NUL bytes: if it is UTF-16, give --encoding utf-16le or utf-16be`);
  if (/^\s*\[\s*[{\]]/.test(head))
    throw new Error(`${label}: it is a JSON array; write one object on each line, as jq -c '.[]' does`);
  const entries = /^\s*\{/.test(head) ? jsonEntries(text, options) : delimitedEntries(head, text, options);
  return { label, identity, entries: labelled(label, entries) };
}

export function exportLinesOf(path: string, encoding?: string): AsyncIterable<string> {
  return labelled(path, linesOf(textOf(path, encoding), EXPORT_LINE_MAX));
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
    throw new Error(`${label}: ${(cause as Error).message}`, { cause });
  };
}
