import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectCache } from '@dibs/check';
import { DibsClient, DibsError } from '@dibs/client';
import pMap from 'p-map';
import type { Lab } from './lab';
import { alternate } from './rounds';
import { asRoot } from './rows';
import { CONNECTIONS, wrk } from './wrk';

const newStem = (): string => `u${randomInt(1e9)}`;

/** Each round waits until the logs have caught up, so that neither side pays for the other's backlog. */
export async function register(lab: Lab): Promise<object> {
  const baseline = await lab.baseline();
  const catchUps: number[] = [];
  const load = async (url: string): Promise<number> => {
    const stem = newStem();
    const rate = await wrk(lab, url, [`/v1/usernames {"username":"${stem}_#","ownerId":"${stem}#"}`]);
    const ended = performance.now();
    await lab.healthy();
    catchUps.push(performance.now() - ended);
    await sleep(lab.seconds * 1000);
    return rate;
  };
  const rates = await alternate(lab.rounds, {
    insert: () => load(baseline.url),
    dibs: () => load(lab.setting('DIBS_REGISTER_URL')),
  });
  return {
    perSecond: rates.perSecond,
    toInsert: rates.ratio('dibs', 'insert'),
    longestCatchUpMs: Math.round(Math.max(...catchUps)),
  };
}

/** Everyone wants one name. MySQL does the counting. */
export async function hot(lab: Lab, calls: number): Promise<object> {
  const { shards } = await lab.join();
  const counting = async (sql: string, work: (call: number) => Promise<unknown>): Promise<number> => {
    const read = async (): Promise<number> =>
      (await Promise.all(shards.map(({ number }) => asRoot(lab, number, sql))))
        .flat()
        .reduce((sum, row) => sum + Number(row.n), 0);
    const before = await read();
    await pMap(Array.from({ length: calls }), (_, call) => work(call), { concurrency: 4 * CONNECTIONS });
    return (await read()) - before;
  };
  const client = (variable: string): DibsClient =>
    new DibsClient(lab.setting(variable), lab.setting('DIBS_SERVICE_KEY'));
  const [checker, writer] = [client('DIBS_CHECK_URL'), client('DIBS_REGISTER_URL')];

  const [taken, wanted] = [newStem(), newStem()];
  await writer.register(taken, 'owner');
  await sleep(1000);
  await (await connectCache(lab.runtime, [lab.setting('DIBS_REDIS_URL')])).flushall();
  const shardReads = await counting(
    "SELECT SUM(COUNT_STAR) AS n FROM performance_schema.events_statements_summary_by_digest WHERE DIGEST_TEXT LIKE '%`username_index` WHERE `id` IN%'",
    () => checker.check(taken),
  );

  let winners = 0;
  const insertsTried = await counting(
    "SELECT SUM(COUNT_INSERT) AS n FROM performance_schema.table_io_waits_summary_by_table WHERE OBJECT_NAME = 'username_index'",
    async (call) => {
      await writer.register(wanted, `rival${call}`).then(
        () => winners++,
        (error: unknown) => {
          if (!(error instanceof DibsError && error.problem.code === 'taken')) throw error;
        },
      );
    },
  );
  return { calls, shardReads, insertsTried, winners };
}
