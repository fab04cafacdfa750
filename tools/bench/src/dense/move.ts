import { randomInt } from 'node:crypto';
import { DibsClient } from '@dibs/client';
import { CLI, program } from '@dibs/stack';
import type { Cluster, RunResult } from '@dibs/store';
import { execa } from 'execa';
import { createConnection } from 'mysql2/promise';
import type { Lab } from '../lab';
import { percentilesOf, ratioOf, timed } from '../rounds';
import { MOVING, namesIn } from './slots';

const RAW_BATCH = 500;
const WRITERS = 4;
const WRITE_PAUSE_MS = 100;

export async function cli<Result>({ stack }: Lab, ...args: string[]): Promise<Result> {
  return JSON.parse(
    (await execa(program('node'), [CLI, ...args, '--json'], { env: stack.environment })).stdout,
  ) as Result;
}

/** Rows a second, in id order, into a table of the same shape: one connection on each server, all at once. */
async function rawRate(urls: readonly string[], rows: number): Promise<number> {
  const batchFrom = (first: number): unknown[] =>
    Array.from({ length: RAW_BATCH }, (_, at) => {
      const [id, scattered] = [(first + at).toString(16).padStart(32, '0'), randomInt(2 ** 40)];
      return [
        Buffer.from(id, 'hex'),
        `member_${first + at}`,
        `100000${scattered}`,
        'active',
        scattered,
        scattered,
        'register',
      ];
    });
  const connections = await Promise.all(urls.map((url) => createConnection(url)));
  const everywhere = (sql: string): Promise<unknown> => Promise.all(connections.map((one) => one.query(sql)));
  await everywhere('CREATE TABLE raw_rows LIKE username_index');
  const [, seconds] = await timed(
    Promise.all(
      connections.map(async (connection) => {
        for (let first = 0; first < rows; first += RAW_BATCH)
          await connection.query(
            'INSERT INTO raw_rows (id, username, owner_id, state, created_at_us, version, last_write) VALUES ?',
            [batchFrom(first)],
          );
      }),
    ),
  );
  await everywhere('DROP TABLE raw_rows');
  await Promise.all(connections.map((one) => one.end()));
  return (urls.length * Math.ceil(rows / RAW_BATCH) * RAW_BATCH) / seconds;
}

/** Two pairs of shards move a dense slot each, while its names are registered and released by a client that never retries. The raw inserts have the same company. */
export async function move(
  lab: Lab,
  cluster: Cluster,
  direction: 'run' | 'rollback',
  density: number,
): Promise<object> {
  const client = new DibsClient(lab.setting('DIBS_URL'), lab.setting('DIBS_SERVICE_KEY'), { retries: 0 });
  const names = namesIn(cluster.salt, MOVING, lab.quick ? WRITERS : 400);
  const writeMs: number[] = [];
  let [turn, failedWrites] = [0, 0];
  const write = async (): Promise<void> => {
    const name = names[turn++ % names.length] ?? '';
    for (const call of [
      () => client.register(name, name),
      () => client.release(name, name, { hold: false }),
    ]) {
      const [, seconds] = await timed(call().catch(() => failedWrites++));
      writeMs.push(1000 * seconds);
    }
  };
  const stops = Array.from({ length: WRITERS }, () => lab.runtime.every(WRITE_PAUSE_MS, 'writing', write));
  const targets = cluster.shards.slice(...(direction === 'run' ? [2] : [0, 2])).map(({ url }) => url);
  const raw = await rawRate(targets, density);
  await lab.healthy();
  writeMs.length = 0;
  const [{ names: moved, pauseMs }, seconds] = await timed(cli<RunResult>(lab, 'reshard', direction));
  await Promise.all(stops.map((stop) => stop()));
  return {
    moved,
    seconds,
    pauseMaxMs: pauseMs.max,
    writes: writeMs.length,
    failedWrites,
    writeMs: percentilesOf(writeMs),
    perSecond: { dibs: Math.round(moved / seconds), raw: Math.round(raw) },
    toRaw: ratioOf(moved / seconds, raw),
  };
}
