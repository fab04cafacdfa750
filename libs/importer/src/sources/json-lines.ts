import { pipeline, Readable } from 'node:stream';
import { parse } from 'lossless-json';
import split from 'split2';
import { RECORD_LENGTH_MAX } from './delimited';
import { type Entry, entryOf, type SourceOptions } from './entry';
import { cellsAt, type Places, placesIn } from './fields';

export function linesOf(text: AsyncIterable<string>, maxLength = RECORD_LENGTH_MAX): AsyncIterable<string> {
  return pipeline(Readable.from(text), split(/\r\n|\n|\r(?!$)/, { maxLength }), () => undefined);
}

export async function* jsonEntries(
  text: AsyncIterable<string>,
  options: SourceOptions,
): AsyncIterable<Entry> {
  let line = 0;
  let shape: { keys: string; places: Places | string } | undefined;
  let [firstFault, anyRead] = ['', false];
  for await (const json of linesOf(text)) {
    line++;
    if (json.trim() === '') continue;
    const object = objectOf(json);
    const keys = Object.keys(object ?? {});
    if (shape?.keys !== keys.join()) shape = { keys: keys.join(), places: placesIn(keys, options) };
    const places = object ? shape.places : 'it is not one JSON object';
    if (typeof places === 'string') {
      firstFault ||= `line ${line}: ${places}`;
      yield entryOf(line, {}, places);
      continue;
    }
    anyRead = true;
    const values = Object.values(object ?? {});
    const isOdd = [places.username, places.owner].some(
      (at) => values[at] !== null && typeof values[at] !== 'string',
    );
    const cells = cellsAt(
      places,
      values.map((value, at) =>
        typeof value === 'string' ? value : at === places.created ? JSON.stringify(value) : undefined,
      ),
    );
    yield entryOf(line, cells, isOdd ? 'a field is neither text nor a number' : undefined);
  }
  if (!anyRead) throw new Error(firstFault);
}

/** Numbers stay as they were written. */
function objectOf(json: string): Record<string, unknown> | undefined {
  try {
    const value = parse(json, null, (digits) => digits);
    return value && typeof value === 'object' && !Array.isArray(value)
      ? (value as Record<string, unknown>)
      : undefined;
  } catch {
    return undefined;
  }
}
