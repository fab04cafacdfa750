// JSON's records as a table, whose fields are their dotted paths.
import { flattened, isObject } from './flatten';
import { plain } from './headers';
import type { SourceOptions } from './options';
import { type Batches, type Row, sampled, type Table } from './table';

/** Beyond these, nested fields are keyed by data, and only those that a flag names are kept. */
const NESTED_FIELDS_MAX = 1000;
const FIELDS_MAX = 5000;

export type Records = AsyncIterable<readonly { readonly line: number; readonly value: unknown }[]>;

export async function tableOfRecords(
  format: string,
  records: Records,
  options: SourceOptions,
  otherLines = (): number => 0,
): Promise<Table> {
  const { usernameField, ownerField, createdField, deletedField } = options;
  const given = [usernameField, ownerField, createdField, deletedField].flatMap((name) => name || []);
  const fields: string[] = [];
  const places = new Map<string, number>();
  const unseen = new Set<string>();
  /** Those of Django's models that have a username. */
  const models = new Set<unknown>();

  function placeOf(path: string): number | undefined {
    const awaited = [...unseen].find((name) => plain(name) === plain(path));
    if (awaited !== undefined) unseen.delete(awaited);
    else if (fields.length >= NESTED_FIELDS_MAX && path.includes('.') && !given.includes(path))
      return undefined;
    const at = awaited === undefined ? fields.push(path) - 1 : fields.indexOf(awaited);
    if (at >= FIELDS_MAX)
      throw new Error(
        `its records have over ${FIELDS_MAX} different fields: write each account as an object of its own`,
      );
    places.set(path, at);
    return at;
  }

  function rowOf({ line, value }: { line: number; value: unknown }): Row {
    if (!isObject(value)) return { line, cells: [], fault: 'it is not one JSON object' };
    if (
      'pk' in value &&
      isObject(value.fields) &&
      'username' in value.fields &&
      models.add(value.model).size > 1
    )
      throw new Error(
        `the models ${[...models].join(' and ')} both have usernames: give dumpdata only that of the accounts`,
      );
    const cells: (string | undefined)[] = [];
    for (const [path, text] of flattened(value)) {
      const at = places.get(path) ?? placeOf(path);
      if (at !== undefined) cells[at] = text;
    }
    return { line, cells };
  }

  async function* batches(): Batches {
    for await (const batch of records) yield batch.map(rowOf);
  }
  const { sample, rows } = await sampled(batches());
  if (fields.length === 0) throw new Error('it has no JSON object with any field');
  // A field that a flag names may be missing from all the first records.
  for (const name of given.filter((one) => !fields.some((field) => plain(field) === plain(one)))) {
    fields.push(name);
    unseen.add(name);
  }
  async function* checked(): Batches {
    yield* rows([]);
    const seen = fields.filter((name) => !unseen.has(name)).slice(0, 30);
    if (unseen.size > 0)
      throw new Error(`no record has the field ${[...unseen].join(' or ')}; they have ${seen.join(', ')}`);
  }
  return { format, fields, isText: false, sample, rows: checked, otherLines };
}
