// `secure_delete` zeroes a row where it lies. But when SQLite shares rows out among pages, it leaves their old bytes in the
// gap between a page's cell pointers and its cells. Only VACUUM drops those, and that would stop all checks for seconds.
// The layout is in https://sqlite.org/fileformat2.html#b_tree_pages.
import type { Statement } from './database';

/** The length of a b-tree page's header, by the page's first byte. */
const HEADER_BYTES: Partial<Record<number, number>> = { 2: 12, 5: 12, 10: 8, 13: 8 };
/** Other pages begin with a page number. In a shorter file than this, none can pass for a b-tree page's header. */
export const PAGES_MAX = 2 ** 25;
const ZEROS = Buffer.alloc(65_536);

export interface Page {
  readonly pgno: number;
  readonly data: ArrayBuffer;
}

/** `sqlite_dbpage` finds a page by its number, but would scan the file for a range. */
export function selectPages(first: number, count: number): Statement {
  return [
    `WITH RECURSIVE wanted(n) AS (SELECT CAST(? AS INTEGER) UNION ALL SELECT n + 1 FROM wanted LIMIT ${count})
    SELECT pgno, data FROM wanted CROSS JOIN sqlite_dbpage ON pgno = n`,
    [first],
  ];
}

/** The page with its gap zeroed. Undefined if there is nothing to zero, or if it might be of another kind. */
export function withEmptyGap({ data }: Page, pagesInFile: number): Buffer | undefined {
  const page = Buffer.from(data);
  const headerBytes = HEADER_BYTES[page.readUInt8(0)];
  if (!headerBytes || page.readUInt32BE(0) <= pagesInFile) return undefined;
  const [start, end] = [headerBytes + 2 * page.readUInt16BE(3), page.readUInt16BE(5) || page.length];
  return ZEROS.compare(page, start, end, 0, end - start) === 0 ? undefined : page.fill(0, start, end);
}
