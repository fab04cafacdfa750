// What dibs is compared with: Fastify doing nothing, one key read, or one plain insert, on the same servers.
import { hash } from 'node:crypto';
import { readSetting } from '@dibs/settings';
import Fastify from 'fastify';
import { createPool, type Pool } from 'mysql2/promise';

const pools = readSetting('DIBS_SHARD_URLS').map((uri) => createPool({ uri, connectionLimit: 32 }));
for (const pool of pools)
  await pool.query(
    'CREATE TABLE IF NOT EXISTS baseline (id BINARY(16) PRIMARY KEY, username VARCHAR(255), owner_id VARCHAR(128))',
  );

function route(username: string): [Pool, Buffer] {
  const id = hash('sha256', username, 'buffer').subarray(0, 16);
  return [pools[Math.floor((id.readUInt8() * pools.length) / 256)] as Pool, id];
}

const url = await Fastify()
  .get('/readyz', () => ({ ok: true }))
  .get('/empty', () => ({ available: true }))
  .get<{ Querystring: { username: string } }>('/read', async ({ query }) => {
    const [pool, id] = route(query.username);
    const [rows] = await pool.execute('SELECT 1 FROM username_index WHERE id = ?', [id]);
    return { available: (rows as unknown[]).length === 0 };
  })
  .post<{ Body: { username: string; ownerId: string } }>('/insert', async ({ body }) => {
    const [pool, id] = route(body.username);
    await pool.execute('INSERT INTO baseline VALUES (?, ?, ?)', [id, body.username, body.ownerId]);
    return body;
  })
  .listen({ host: '127.0.0.1', port: 0 });
console.log(JSON.stringify({ url }));
