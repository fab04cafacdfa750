import pg from 'pg';
import Cursor from 'pg-cursor';
import type { Connect, Connected } from './database';
import { SAMPLE_ROWS } from './table';

export const connectPostgres: Connect = async (url, path) => {
  const client = new pg.Client({ connectionString: url.href, connectionTimeoutMillis: 10_000 });
  // The query that is running gets the error too.
  client.on('error', () => undefined);
  const table = path.map((part) => pg.escapeIdentifier(part)).join('.');

  async function* select(sql: string): ReturnType<Connected['select']> {
    const cursor = client.query(new Cursor<(string | null)[]>(sql, [], { rowMode: 'array' }));
    for (let batch; (batch = await cursor.read(SAMPLE_ROWS)).length > 0;)
      yield batch.map((values) => ({ cells: values.map((value) => value ?? undefined) }));
  }
  try {
    await client.connect();
    // With row security off, a policy that would hide rows from this user is an error.
    await client.query("SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET row_security = off");
    const fields = (await client.query(`SELECT * FROM ${table} LIMIT 0`)).fields.map(({ name }) => name);
    return {
      format: 'a PostgreSQL table',
      fields,
      table,
      asText: (field) => `${pg.escapeIdentifier(field)}::text`,
      select,
      close: () => client.end(),
    };
  } catch (error) {
    await client.end();
    throw error;
  }
};
