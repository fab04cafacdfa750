import { setTimeout as sleep } from 'node:timers/promises';
import { storedName, storeRows, timed } from '@dibs/bench';
import { CLI } from '@dibs/stack';
import { dibs, launch } from '@dibs/testing';
import { outage, SPECIAL_FAULTS } from './faults';
import { isUnknown } from './history';
import { latencyOf, type Options, type Trial } from './trial';

/** 2 to 3 shards with the mover killed once, a rollback, and 2 to 4 with Kafka Connect frozen for a while and a rebuild that loses its builder. */
export async function reshard(trial: Trial, { rows = 1e6 }: Options): Promise<object> {
  const { lab, clients } = trial;
  const { stack } = lab;
  await storeRows(lab, rows);
  const cli = async (...args: string[]): Promise<object> => {
    const [{ stdout, stderr, exitCode }, seconds] = await timed(
      dibs([...args, '--json'], stack.environment, 3_600_000),
    );
    if (exitCode !== 0) throw new Error(`dibs ${args.join(' ')}: ${stderr}`);
    console.error(`${args.slice(0, 2).join(' ')}: ${stdout}, ${seconds} s`);
    return { ...(JSON.parse(stdout) as object), seconds };
  };
  const urls = [await stack.addShard(), await stack.addShard()];
  clients.start(4, 4, 20);

  await cli('shard', 'add', urls[0] ?? '');
  const doomed = launch(CLI, ['reshard', 'run'], stack.environment);
  await sleep(4000 + 1000 * trial.random());
  await doomed.stop('SIGKILL');
  const toThree = await cli('reshard', 'run');
  const rollback = await cli('reshard', 'rollback');
  await cli('shard', 'add', urls[1] ?? '');
  const [toFour] = await Promise.all([
    cli('reshard', 'run'),
    sleep(3000)
      .then(() => outage('pause', 'connect')(lab))
      .then(() => SPECIAL_FAULTS['builder killed while publishing']?.(lab)),
  ]);
  await cli('reshard', 'finish');

  const verdict = await trial.verdict();
  await sleep(5000);
  let stored = 0;
  for (let from = 0; from < rows; from += 1000) {
    const results = await lab.client.checkAll(
      Array.from({ length: Math.min(1000, rows - from) }, (_, n) => storedName(from + n)),
    );
    stored += results.filter((result) => 'reason' in result && result.reason === 'taken').length;
  }
  const eventsFromCopies = (await trial.events()).filter(({ username }) =>
    username.startsWith('member_'),
  ).length;
  if (stored !== rows || eventsFromCopies > 0 || clients.calls.some(isUnknown)) process.exitCode = 1;
  return {
    rows,
    stored,
    eventsFromCopies,
    toThree,
    rollback,
    toFour,
    writeMs: latencyOf(clients.calls.filter(({ key }) => key)),
    ...verdict,
  };
}
