import { isUtf8 } from 'node:buffer';
import { createConnection, escapeId, type RowDataPacket } from 'mysql2';
import { type Entry, entryOf, type SourceOptions } from './entry';
import { cellsAt, placesIn } from './fields';

/** `mysql://user:password@host/database/table`, read in one statement and so at one moment. */
export async function* tableEntries(address: string, options: SourceOptions): AsyncIterable<Entry> {
  const url = new URL(address);
  const [, database, table, ...more] = url.pathname.split(/[/.]/).map(decodeURIComponent);
  if (!database || !table || more.length > 0) throw new Error('its path must be /DATABASE/TABLE');
  url.pathname = database;

  const connection = createConnection({ uri: url.href, connectTimeout: 10_000 });
  try {
    // The reader may be slow, and the server must not give up on it.
    await connection.promise().query("SET time_zone = '+00:00', net_write_timeout = 3600");
    const [, columns] = await connection
      .promise()
      .query<RowDataPacket[]>(`SELECT * FROM ${escapeId(table)} LIMIT 0`);
    const headers = columns.map(({ name }) => name);
    const places = placesIn(headers, options);
    if (typeof places === 'string') throw new Error(places);

    // As text, so that no id is rounded and a ZEROFILL one keeps its zeros.
    const { username, owner, created } = cellsAt(places, headers);
    const fields = [username, owner, created].map((name) => (name ? `CONCAT(${escapeId(name)})` : 'NULL'));
    const rows = connection
      .query({ sql: `SELECT ${fields.join()} FROM ${escapeId(table)}`, rowsAsArray: true })
      .stream({ highWaterMark: 1000 });
    connection.on('error', (error: Error) => rows.destroy(error));
    let line = 0;
    for await (const values of rows as AsyncIterable<(string | Buffer | null)[]>) {
      const [username, owner, created] = values.map((value) => value?.toString());
      const isBinary = values.slice(0, 2).some((value) => Buffer.isBuffer(value) && !isUtf8(value));
      yield entryOf(
        ++line,
        { username, owner, created },
        isBinary ? 'a field holds bytes that are not text: read it through a view' : undefined,
      );
    }
  } finally {
    connection.destroy();
  }
}
