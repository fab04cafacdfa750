export type Value = string | number | null;
export type Statement = readonly [sql: string, values?: readonly Value[], rows?: number];

/** A statement must match exactly `rows`, if it gives them, and otherwise at least one. */
export function matchedEnough([, , rows]: Statement, matched: number): boolean {
  return rows === undefined ? matched > 0 : matched === rows;
}

/** All that differs between MySQL's SQL and SQLite's. */
export interface Dialect {
  /** How many ids a scan asks for at once. */
  readonly scanPage: number;
  /** Whether its changes go into a change log. */
  readonly isLogged: boolean;
  /** The server's time in microseconds, constant within a statement. */
  readonly nowUs: string;
  /** Wraps the value of an insert that `insertStamped` returns. */
  stamp(expression: string): string;
  lock(mode: 'SHARE' | 'UPDATE', alias: string): string;
  useIndex(name: string): string;
  /** A text column that is compared exactly. */
  text(length: number): string;
  readonly id: string;
  /** The slot of the column `id`. */
  readonly slotOfId: string;
  /** An aggregate: the bytes of every `id`, one after another. */
  readonly packedIds: string;
  /** A SELECT of these columns, by name and type, from one value: a JSON array of arrays. */
  fromJson(columns: readonly (readonly [name: string, type: string])[]): string;
  /** The changes below let reads and writes go on, and do not copy the table. */
  addComputedColumn(table: string, column: string, expression: string): string;
  addIndex(table: string, index: string, over: string): string;
  dropIndex(table: string, index: string): string;
  widen(table: string, column: string, length: number): string[];
  /** Makes a table and its indexes if they are missing, so that an interrupted upgrade can be repeated. */
  createTable(name: string, columns: string, indexes?: Record<string, string>): string[];
}

/** One SQL database. A failure that a repeat may cure is thrown as `Unavailable`, and any other as a plain error. */
export interface Database {
  readonly dialect: Dialect;
  /** For messages. Holds no password. */
  readonly label: string;

  query<Columns>(...statement: Statement): Promise<Columns[]>;

  /** Returns the number of rows matched. */
  run(...statement: Statement): Promise<number>;

  /** Inserts all rows or none. Returns the stamped `version`, or which constraint failed. */
  insertStamped(...statement: Statement): Promise<number | 'duplicate' | 'null'>;

  /** Commits only if every statement matches enough and meets no duplicate key. Those in `then` follow, and need match none. */
  allOrNothing(statements: readonly Statement[], then?: readonly Statement[]): Promise<boolean>;

  /** Changes the schema, however long that takes. A change that has been made already is no error. */
  alter(sql: string): Promise<void>;

  /** Drops what the database's own files keep of overwritten rows, where a client can. */
  purge?(): Promise<void>;

  close(): Promise<void>;
}

export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return codes.includes(String((error as { code?: unknown } | undefined)?.code));
}

/** In microseconds, by the server's clock. */
export async function timeOn(db: Database): Promise<number> {
  const [row] = await db.query<{ nowUs: number }>(`SELECT ${db.dialect.nowUs} AS nowUs`);
  return Number(row?.nowUs);
}
