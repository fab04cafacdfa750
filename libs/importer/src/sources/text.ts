import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';

const HEAD_BYTES = 4;
const GZIP = Buffer.from([0x1f, 0x8b]);
const ZIP = Buffer.from('PK\x03\x04');

/** The start of a stream, and the whole of it again. */
export async function peek<T extends { length: number }>(
  stream: AsyncIterable<T>,
  length: number,
): Promise<[head: T[], whole: AsyncIterable<T>]> {
  const iterator = stream[Symbol.asyncIterator]();
  const head: T[] = [];
  for (let have = 0; have < length;) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
    have += next.value.length;
  }
  async function* whole(): AsyncIterable<T> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [head, whole()];
}

/** The text of a file, or of standard input for `-`. Bytes that are not of the encoding are an error, never U+FFFD. */
export async function* textOf(path: string, encoding = 'utf-8'): AsyncIterable<string> {
  let [head, bytes] = await peek<Buffer>(path === '-' ? process.stdin : createReadStream(path), HEAD_BYTES);
  const startsWith = (magic: Buffer): boolean => Buffer.concat(head).subarray(0, magic.length).equals(magic);
  if (startsWith(GZIP))
    [head, bytes] = await peek<Buffer>(
      pipeline(Readable.from(bytes), createGunzip(), () => undefined),
      HEAD_BYTES,
    );
  if (startsWith(ZIP)) throw new Error('it is a workbook or a zip file: save it as CSV');

  const decoder = new TextDecoder(getBOMEncoding(Buffer.concat(head)) ?? encoding, { fatal: true });
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new Error(
        `it is not ${decoder.encoding} text: give its encoding, such as --encoding gbk or --encoding windows-1252`,
      );
    }
  };
  for await (const chunk of bytes) yield decode(chunk);
  yield decode();
}
