// The peer: what a team would build instead of dibs. Fastify, a Redis that holds every name, and a plain insert.
import { hash } from 'node:crypto';
import { readSetting } from '@dibs/settings';
import Fastify from 'fastify';
import { Redis } from 'ioredis';
import { createPool, type Pool } from 'mysql2/promise';

const redis = new Redis(readSetting('DIBS_REDIS_URL')[0] ?? '', { enableAutoPipelining: true });
const pools = readSetting('DIBS_SHARD_URLS').map((uri) => createPool({ uri, connectionLimit: 32 }));
for (const pool of pools)
  await pool.query(
    'CREATE TABLE IF NOT EXISTS baseline (id BINARY(16) PRIMARY KEY, username VARCHAR(255), owner_id VARCHAR(128))',
  );

const url = await Fastify()
  .get('/readyz', () => ({ ok: true }))
  .get<{ Querystring: { username: string } }>('/v1/check', async ({ query: { username } }) => {
    if (!(await redis.exists(username.toLowerCase()))) return { username, available: true };
    const candidates = Array.from({ length: 6 }, () => `${username}${Math.floor(Math.random() * 1e4)}`);
    const owners = await redis.mget(candidates.map((name) => name.toLowerCase()));
    return { username, available: false, suggestions: candidates.filter((_, at) => !owners[at]).slice(0, 3) };
  })
  .post<{ Body: { usernames: string[] } }>('/v1/check', async ({ body: { usernames } }) => {
    const owners = await redis.mget(usernames.map((name) => name.toLowerCase()));
    return { results: usernames.map((username, at) => ({ username, available: !owners[at] })) };
  })
  .post<{ Body: { username: string; ownerId: string } }>('/v1/usernames', async ({ body }) => {
    const id = hash('sha256', body.username, 'buffer').subarray(0, 16);
    const pool = pools[Math.floor((id.readUInt8() * pools.length) / 256)] as Pool;
    await pool.execute('INSERT INTO baseline VALUES (?, ?, ?)', [id, body.username, body.ownerId]);
    return body;
  })
  .listen({ host: '127.0.0.1', port: 0 });
console.log(JSON.stringify({ url }));
