import { setTimeout as sleep } from 'node:timers/promises';
import { batches, freeNames, memoryMb, metric, storeRows, wrkSummary } from '@dibs/bench';
import { isUnknown, succeeded } from './history';
import { latencyOf, type Options, type Trial } from './trial';

/** Far more checks than the shards can bear, with no filter and no Redis before them. */
export async function flood(trial: Trial, { rows = 1e5 }: Options): Promise<object> {
  const { lab, clients } = trial;
  const { stack } = lab;
  await storeRows(lab, rows);
  stack.pause('connect');
  await stack.kill('redis');
  await sleep(6000);
  const [node, requests] = [lab.setting('DIBS_CHECK_URL'), batches(freeNames(lab))];
  const answered = (): Promise<number> => metric(node, 'dibs_checks_total{layer="shard"}');
  clients.start(4, 4, 20);

  const waves = [];
  for (let wave = 0; wave < (lab.quick ? 1 : 6); wave++) {
    const before = await answered();
    const { requests: sent, microseconds } = await wrkSummary(lab, node, requests, {
      connections: 64,
      seconds: 5,
    });
    const perSecond = (names: number): number => Math.round((names / microseconds) * 1e6);
    waves.push({
      asked: perSecond(sent * 1000),
      answered: perSecond((await answered()) - before),
      memoryMb: memoryMb({ pid: stack.pidOf('check-api') }, 'VmRSS'),
    });
  }
  const during = [...clients.calls];
  await Promise.all([stack.start('redis'), stack.start('connect')]);
  const writes = during.filter(({ key }) => key);
  return {
    waves,
    checksMs: latencyOf(during.filter(({ kind }) => kind === 'check')),
    shedMs: latencyOf(during.filter(({ kind, status }) => kind === 'check' && status === 503)),
    writesDuring: {
      succeeded: writes.filter(succeeded).length,
      unanswered: writes.filter(isUnknown).length,
      ms: latencyOf(writes),
    },
    ...(await trial.verdict()),
  };
}
