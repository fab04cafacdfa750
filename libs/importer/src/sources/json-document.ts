// JSON that is not one record a line: an array, an array somewhere in an object, or objects one after another.
import { getManyValues, none } from 'stream-chain/defs.js';
import { Assembler } from 'stream-json/core/assembler.js';
import { jsonParser, type Token } from 'stream-json/core/parser.js';
import { flattened, isObject, parsed } from './flatten';
import { hasUsername } from './headers';
import { type Records, tableOfRecords } from './json';
import { jsonLinesTable } from './json-lines';
import { asArgument, type SourceOptions } from './options';
import { RECORD_LENGTH_MAX, type Table } from './table';

const USUAL_ARRAY = /^(|(.*\.)?(users|accounts|members|data|rows|items|results|records))$/i;
const ARRAYS_MAX = 1000;
const DEPTH_MAX = 100;

interface Item {
  /** The dotted path of its array. */
  readonly path: string;
  readonly value: unknown;
}

/** Where the records are: the outermost values, the items of arrays, or those of arrays inside the items of the outermost one. */
type Depth = 'root' | 'arrays' | 'inner arrays';

/** `head` is the start of `text`, and tells JSON Lines from the rest. */
export function jsonTable(head: string, text: AsyncIterable<string>, options: SourceOptions): Promise<Table> {
  const { rowsIn, usernameField } = options;
  const isAccount = (json = ''): boolean => {
    const value = parsed(json);
    if (!isObject(value) || rowsIn !== undefined) return false;
    const paths = [...flattened(value).keys()];
    const inArrays = paths.map((path) => /^(.*?)\.\d+\.(.*)/.exec(path) ?? []);
    const holdsAccounts = inArrays.some(
      ([, array, field]) =>
        array && field && (USUAL_ARRAY.test(array) || hasUsername([field], usernameField)),
    );
    return (
      !holdsAccounts ||
      hasUsername(
        paths.filter((_, at) => !inArrays[at]?.length),
        usernameField,
      )
    );
  };
  // The first line may be a damaged one.
  const [first = '', second] = head.trimStart().split(/[\r\n]+/, 2);
  if (/^\{.*[^[,:\s]\s*$/.test(first) && (isAccount(first) || isAccount(second)))
    return jsonLinesTable(text, options);
  if (isAccount(/^\s*\{[^]*?[\r\n]\}/.exec(head)?.[0])) return documentTable(text, options, 'root');
  const isPhpMyAdmins = /^\s*\[\s*\{\s*"type":\s*"header"/.test(head);
  return documentTable(
    text,
    options,
    isPhpMyAdmins || /^\d+\./.test(rowsIn ?? '') ? 'inner arrays' : 'arrays',
  );
}

function documentTable(text: AsyncIterable<string>, options: SourceOptions, depth: Depth): Promise<Table> {
  const { rowsIn, usernameField } = options;
  /** Whether each array is one of accounts, by its name or its first item. */
  const arrays = new Map<string, boolean>();
  const choices = (paths: string[]): string =>
    paths
      .slice(0, 10)
      .map((path) => `--rows-in ${asArgument(path)}`)
      .join(' or ');

  function isAccount({ path, value }: Item): boolean {
    if (rowsIn === path) arrays.set(path, true);
    if (!arrays.has(path)) {
      const looksRight = USUAL_ARRAY.test(path)
        ? !path || isObject(value)
        : hasUsername([...flattened(value).keys()], usernameField);
      if (arrays.size >= ARRAYS_MAX)
        throw new Error(`it has over ${ARRAYS_MAX} arrays: write the accounts as one`);
      arrays.set(path, rowsIn === undefined && looksRight);
      const found = [...arrays.keys()].filter((one) => arrays.get(one));
      if (found.length > 1)
        throw new Error(`the accounts could be in ${found.join(' or ')}: give ${choices(found)}`);
    }
    return arrays.get(path) ?? false;
  }

  async function* records(): Records {
    let line = 0;
    for await (const items of itemsOf(text, depth))
      yield items.filter(isAccount).map(({ value }) => ({ line: ++line, value }));
    if (line === 0)
      throw new Error(
        `it has no array of accounts${arrays.size > 0 ? `: give ${choices([...arrays.keys()])}` : ''}`,
      );
  }
  return tableOfRecords('JSON', records(), options);
}

/** Only one is in memory at a time. */
async function* itemsOf(text: AsyncIterable<string>, depth: Depth): AsyncIterable<Item[]> {
  const parser = jsonParser({
    jsonStreaming: true,
    streamValues: false,
    maxDepth: DEPTH_MAX,
    maxPackedLength: RECORD_LENGTH_MAX,
  });
  const assembler = new Assembler({ numberAsString: true });
  const keys: string[] = [];
  let isInArray = depth === 'root';

  function take(token: Token): Item | [] {
    if (isInArray && !(assembler.done && token.name === 'endArray'))
      return assembler.consume(token).done ? { path: keys.join('.'), value: assembler.current } : [];
    if (depth === 'inner arrays' && keys.length === 0) {
      keys.push('-1');
      return [];
    }
    if (depth === 'inner arrays' && keys.length === 1) keys[0] = String(Number(keys[0]) + 1);
    if (token.name === 'startObject') keys.push('');
    else if (token.name === 'endObject') keys.pop();
    else if (token.name === 'keyValue') keys[keys.length - 1] = token.value;
    isInArray = token.name === 'startArray';
    return [];
  }

  let [count, waiting] = [0, 0];
  function parse(chunk: string | typeof none): Item[] {
    try {
      // `none` ends the input, although the parser's type does not say so.
      const tokens = parser(chunk as string);
      const items = (tokens === none ? [] : getManyValues(tokens)).flatMap(take);
      waiting = items.length > 0 || assembler.done || chunk === none ? 0 : waiting + chunk.length;
      if (waiting > RECORD_LENGTH_MAX) throw new Error(`one has over ${RECORD_LENGTH_MAX} characters`);
      count += items.length;
      return items;
    } catch (cause) {
      throw new Error(
        `its JSON is damaged or cut off, after ${count} records or more: ${(cause as Error).message}`,
        { cause },
      );
    }
  }
  for await (const chunk of text) yield parse(chunk);
  yield parse(none);
}
