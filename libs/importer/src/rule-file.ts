import { LISTED_RULES_MAX, type WordRule } from '@dibs/contract';
import { parseName, patternFault } from '@dibs/names';
import { parse } from 'csv-parse/sync';
import { bytesOf, linesOf, textOf } from './sources/text';

const LINE_LENGTH_MAX = 10_000;
const FAULTS_SHOWN = 5;
const WORKBOOK = /^(504b0304|d0cf11e0)$/;

/** One pattern a line. Blank lines and those that begin with `#` are left out. Any bad line refuses the whole file. */
export async function readRuleFile(
  kind: WordRule['kind'],
  path: string,
  encoding?: string,
): Promise<string[]> {
  const bytes = await bytesOf(path);
  if (WORKBOOK.test(bytes[0].toString('hex')))
    throw new Error('it is a workbook or an archive: save it as text or CSV');
  const patterns: string[] = [];
  const faults: string[] = [];
  let number = 0;
  for await (const line of linesOf(textOf(bytes, encoding), LINE_LENGTH_MAX)) {
    number++;
    if (line.includes('\0'))
      throw new Error('it holds NUL bytes: if it is UTF-16, give --encoding utf-16le or utf-16be');
    const [pattern, ...more] = cellsOf(parseName(line).username);
    if (pattern === undefined || pattern.startsWith('#')) continue;
    const fault =
      more.length > 0 ? 'has several columns: give one pattern a line' : patternFault({ kind, pattern });
    if (fault) faults.push(`line ${number}, ${JSON.stringify(line.slice(0, 40))}, ${fault}`);
    else patterns.push(pattern);
    if (patterns.length + faults.length > LISTED_RULES_MAX)
      throw new Error(`it has over ${LISTED_RULES_MAX} lines`);
  }
  if (faults.length > FAULTS_SHOWN)
    faults.splice(FAULTS_SHOWN, Infinity, `and ${faults.length - FAULTS_SHOWN} more lines`);
  if (faults.length > 0) throw new Error(`nothing was imported\n${faults.join('\n')}`);
  // An empty file is far likelier a failed download than a wish to empty the list.
  if (patterns.length === 0)
    throw new Error('it has no patterns. To remove a list, use "dibs rule remove KIND --list NAME"');
  return patterns;
}

/** A spreadsheet saves even one column with quotes, and with empty cells beside it. Excel may add a first line of `sep=`. */
function cellsOf(line: string): string[] {
  if (/^sep=.?$/.test(line)) return [];
  const [cells = []] =
    /[,;\t]|^".*"$/.test(line) && line.split('"').length % 2 === 1
      ? parse(line, { delimiter: [',', ';', '\t'], relax_quotes: true })
      : [[line]];
  return cells.map((cell) => cell.trim()).filter(Boolean);
}
