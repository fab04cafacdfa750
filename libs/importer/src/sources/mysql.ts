import { isUtf8 } from 'node:buffer';
import { createConnection, escapeId, type RowDataPacket } from 'mysql2';
import { inBatches } from '../job';
import type { Connect, Connected } from './database';
import { SAMPLE_ROWS } from './table';

export const connectMysql: Connect = async (url, path) => {
  const connection = createConnection({ uri: url.href, connectTimeout: 10_000 });
  const table = escapeId(path.join('.'));
  const close = (): Promise<void> => {
    connection.destroy();
    return Promise.resolve();
  };

  async function* select(sql: string): ReturnType<Connected['select']> {
    const rows = connection.query({ sql, rowsAsArray: true }).stream({ highWaterMark: SAMPLE_ROWS });
    connection.on('error', (error: Error) => rows.destroy(error));
    for await (const batch of inBatches(rows as AsyncIterable<(string | Buffer | null)[]>, SAMPLE_ROWS)) {
      yield batch.map((values) => ({
        cells: values.map((value) => value?.toString()),
        fault: values.some((value) => Buffer.isBuffer(value) && !isUtf8(value))
          ? 'a field holds bytes that are not text: read it through a view'
          : undefined,
      }));
    }
  }
  try {
    // The reader may be slow, and the server must not give up on it.
    await connection.promise().query("SET time_zone = '+00:00', net_write_timeout = 3600");
    const [, columns] = await connection.promise().query<RowDataPacket[]>(`SELECT * FROM ${table} LIMIT 0`);
    const fields = columns.map(({ name }) => name);
    return {
      format: 'a MySQL table',
      fields,
      table,
      asText: (field) => `CONCAT(${escapeId(field, true)})`,
      select,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
};
