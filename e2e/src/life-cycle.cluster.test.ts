import { join } from 'node:path';
import { ROOT } from '@dibs/stack';
import { BUDGETS, MysqlDatabase } from '@dibs/store';
import { during, eventually, launch, setting } from '@dibs/testing';
import { newName, newNames } from './api';
import {
  admin,
  check,
  expectMarks,
  expectMessages,
  lookUp,
  markKeys,
  post,
  readsAs,
  register,
  registerNew,
  release,
  rename,
  withRedis,
} from './cluster';

async function onEveryShard(sql: string) {
  const shards = setting('DIBS_SHARD_URLS')
    .split(',')
    .map((url) => new MysqlDatabase(url, BUDGETS.background));
  return (await Promise.all(shards.map((db) => db.query<any>(sql).finally(() => db.close())))).flat();
}

/** Every key and value, whatever its type. */
const dumpOf = (variable: string) =>
  withRedis(async (redis) => {
    const read = {
      string: ['GET'],
      hash: ['HGETALL'],
      list: ['LRANGE', 0, -1],
      set: ['SMEMBERS'],
      zset: ['ZRANGE', 0, -1],
      stream: ['XRANGE', '-', '+'],
      none: ['EXISTS'],
    };
    const entries = (await redis.keys('*')).map(async (key) => {
      const [command, ...args] = read[(await redis.type(key)) as keyof typeof read];
      return [key, await redis.call(command as string, key, ...args)];
    });
    return JSON.stringify(await Promise.all(entries));
  }, variable);

test('a freed name is offered again although every cache held it', async () => {
  const [record] = await registerNew(1);
  await expectMarks([record]);
  await eventually(async () => expect((await check(record.username)).layer).toBe('local'));
  await release(record.username, record.ownerId, false);
  await eventually(async () => expect((await check(record.username)).available).toBe(true), 60_000);
});

test('an old "occupied" that lands after the tombstone was evicted is overwritten', async () => {
  const [record] = await registerNew(1);
  await release(record.username, record.ownerId, false);
  // The worker has written the tombstone once it has queued the second write.
  await eventually(async () => expect(await dumpOf('DIBS_JOBS_REDIS_URL')).toContain(record.nameId), 30_000);
  await withRedis(async (redis) => {
    const [key = ''] = await markKeys(redis, [record]);
    await redis.set(key, `${record.version}1`);
    await eventually(async () => expect(await redis.get(key)).not.toBe(`${record.version}1`), 30_000);
  });
});

test('after an erase, neither the shards nor Redis hold text or owner, and the names are still refused', async () => {
  const [first, second, owner] = newNames(3) as [string, string, string];
  await during('kill', 'redis', async () => {
    await register(first, owner);
    await rename(first, second, owner);
  });
  expect((await post(`/owners/${owner}/erase`)).body).toEqual({ erased: 2 });

  const stored = JSON.stringify([
    await onEveryShard('SELECT * FROM username_index'),
    await onEveryShard('SELECT * FROM name_history'),
  ]);
  const everything = stored + (await dumpOf('DIBS_REDIS_URL')) + (await dumpOf('DIBS_JOBS_REDIS_URL'));
  expect([first, second, owner].filter((text) => everything.includes(text))).toEqual([]);
  for (const name of [first, second]) {
    await readsAs(name, 'taken');
    expect((await register(name, owner)).status).toBe(409);
  }
  const { nameId } = (await lookUp(second)).body.record;
  await expectMessages('username.erased', (messages) =>
    expect(
      messages.filter(({ key }) => key === nameId).map(({ value }) => JSON.parse(value).data)[0],
    ).toMatchObject({ username: null, ownerId: null }),
  );
});

test('a rename that was cut off is finished by the sweeper', async () => {
  const [old] = (await registerNew(20)).filter(({ nameId }) => nameId < '8');
  const [target] = (await registerNew(20)).filter(({ nameId }) => nameId >= '8');
  await release(target.username, target.ownerId, false);
  const intent = {
    from: { nameId: old.nameId, username: old.username, version: old.version },
    holdUs: null,
    request: null,
  };
  // As step 1 leaves it.
  await onEveryShard(`UPDATE username_index SET state = 'pending', expires_at_us = NULL, owner_id = '${old.ownerId}', version = version + 1,
    last_write = 'rename_begin', details = '${JSON.stringify({ intent })}' WHERE id = x'${target.nameId}'`);
  await eventually(async () =>
    expect((await lookUp(target.username)).body).toMatchObject({ state: 'active', ownerId: old.ownerId }),
  );
  expect((await lookUp(old.username)).body.record.renamedTo).toBe(target.username);
});

test('the example consumer, reading five topics in no order, ends equal to the shards', async () => {
  const records = await registerNew(12);
  for (const [index, { username, ownerId }] of records.entries()) {
    const next = newName();
    await rename(username, next, ownerId);
    if (index % 2 === 0) await rename(next, username.toUpperCase(), ownerId);
    if (index % 3 === 0) await release(next, ownerId, false).then(() => register(next, 'heir'));
    if (index % 4 === 0)
      await admin('POST', `/usernames/${next}/transfer`, { actor: 'a', reason: 'r', to: 'winner' });
    if (index % 5 === 0) await post(`/owners/${ownerId}/erase`);
  }

  const consumer = launch(join(ROOT, 'build/example-consumer.js'), []);
  try {
    const since = Math.min(...records.map(({ version }) => version));
    const active = await onEveryShard(
      `SELECT username, owner_id FROM username_index WHERE state = 'active' AND version >= ${since}`,
    );
    await eventually(() => {
      const lines = consumer
        .output()
        .split('\n')
        .filter((line) => line.startsWith('{"nameId"'));
      const entries = new Map(lines.map((line) => JSON.parse(line)).map((entry) => [entry.nameId, entry]));
      const known = [...entries.values()].filter(({ username, version }) => username && version >= since);
      expect(known.map(({ username, ownerId }) => `${username} ${ownerId}`).sort()).toEqual(
        active.map(({ username, owner_id }) => `${username} ${owner_id}`).sort(),
      );
    });
  } finally {
    await consumer.stop();
  }
});
