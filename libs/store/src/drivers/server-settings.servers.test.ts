// On a server of its own: these settings need a restart, or would stop every write of the shared ones.
import { Unavailable } from '@dibs/registry';
import { createLog, Runtime } from '@dibs/runtime';
import { mysqlServer } from '@dibs/testing';
import { addShard } from '../reshard/add-shard';
import { vetShards } from '../set-up';
import { BUDGETS } from './budgets';
import { MysqlDatabase } from './mysql';
import { requireSoundSettings } from './server-settings';

const runtime = new Runtime(createLog('test', 'silent'));
let start: Awaited<ReturnType<typeof mysqlServer>>;
beforeAll(async () => (start = await mysqlServer(runtime)));
afterAll(() => runtime.stop());

async function serverWith(...options: string[]) {
  const url = await start(options);
  const db = new MysqlDatabase(url, BUDGETS.background);
  runtime.onStop(() => db.close());
  return Object.assign(db, { url });
}

test.each([
  ['source', 'replica'],
  ['master', 'slave'],
])('the semi-synchronous %s plugin must never fall back', async (plugin, replica) => {
  const prefix = `rpl_semi_sync_${plugin}`;
  const db = await serverWith(`--plugin-load-add=semisync_${plugin}.so`);
  await requireSoundSettings(db);
  await db.run(`SET GLOBAL ${prefix}_enabled = ON`);
  await expect(requireSoundSettings(db)).rejects.toThrow(`${prefix}_timeout must be 4294967295`);
  await db.run(`SET GLOBAL ${prefix}_timeout = 4294967295`);
  await requireSoundSettings(db);
  await db.run(`SET GLOBAL ${prefix}_wait_no_${replica} = OFF, GLOBAL ${prefix}_wait_point = AFTER_COMMIT`);
  await expect(requireSoundSettings(db)).rejects.toThrow(
    /wait_no_\w+ must be ON.*\n.*wait_point must be AFTER_SYNC/,
  );
});

test('a short binlog stops only init and shard add, and a write to a server that has just become read-only is an outage', async () => {
  const db = await serverWith('--binlog-expire-logs-seconds=3600');
  await requireSoundSettings(db);
  const shards = ['127.0.0.1', 'localhost'].map(
    (hostname) => Object.assign(new URL(db.url), { hostname, pathname: 'dibs' }).href,
  );
  await expect(vetShards(shards)).rejects.toThrow(
    /^127.*binlog_expire_logs_seconds must be at least 86400.*\nlocalhost.*binlog_expire_logs_seconds/,
  );
  await expect(addShard({ shards: [] } as any, shards[0]!, undefined!)).rejects.toThrow('binlog_expire');
  expect(await db.query("SHOW DATABASES LIKE 'dibs'")).toEqual([]);
  await db.run('SET GLOBAL super_read_only = ON');
  await expect(db.run('CREATE DATABASE dibs')).rejects.toThrow(Unavailable);
});

test('a reader whose read_only is off, as on Aurora, is refused', async () => {
  const db = await serverWith('--innodb-read-only', '--skip-log-bin', '--gtid-mode=OFF');
  await expect(requireSoundSettings(db)).rejects.toThrow('innodb_read_only must be OFF');
});
