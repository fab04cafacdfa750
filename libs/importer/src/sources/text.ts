import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import split from 'split2';

const HEAD_BYTES = 4;
const GZIP = Buffer.from([0x1f, 0x8b]);

/** The start of a stream, and the whole of it again. */
export async function peek<T extends { length: number }>(
  stream: AsyncIterable<T>,
  length: number,
  chunksMax = Infinity,
): Promise<[head: T[], whole: AsyncIterable<T>]> {
  const iterator = stream[Symbol.asyncIterator]();
  const head: T[] = [];
  for (let have = 0; have < length && head.length < chunksMax;) {
    const next = await iterator.next();
    if (next.done) break;
    if (next.value.length > 0) head.push(next.value);
    have += next.value.length;
  }
  async function* whole(): AsyncIterable<T> {
    yield* head;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return [head, whole()];
}

/** The bytes of a file, or of standard input for `-`, unpacked if they are gzipped. The first few come twice. */
export async function bytesOf(path: string): Promise<[start: Buffer, whole: AsyncIterable<Buffer>]> {
  const peekInto = async (stream: AsyncIterable<Buffer>): ReturnType<typeof bytesOf> => {
    const [head, whole] = await peek(stream, HEAD_BYTES);
    return [Buffer.concat(head).subarray(0, HEAD_BYTES), whole];
  };
  const [start, whole] = await peekInto(path === '-' ? process.stdin : createReadStream(path));
  const isGzip = start.subarray(0, GZIP.length).equals(GZIP);
  return isGzip ? peekInto(pipeline(Readable.from(whole), createGunzip(), () => undefined)) : [start, whole];
}

/** Bytes that are not of the encoding are an error, never U+FFFD. */
export async function* textOf(
  [start, bytes]: Awaited<ReturnType<typeof bytesOf>>,
  encoding = 'utf-8',
): AsyncIterable<string> {
  const decoder = new TextDecoder(getBOMEncoding(start) ?? encoding, { fatal: true });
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

export async function* linesOf(text: AsyncIterable<string>, maxLength: number): AsyncIterable<string> {
  const lines = split(/\r\n|\n|\r(?!$)/, { maxLength });
  try {
    yield* pipeline(Readable.from(text), lines, () => undefined) as AsyncIterable<string>;
  } catch (cause) {
    throw (lines as { overflow?: boolean }).overflow
      ? new Error(`a line has over ${maxLength} characters`, { cause })
      : cause;
  }
}
