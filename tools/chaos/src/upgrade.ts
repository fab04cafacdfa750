import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { asRoot, storeRows, timed } from '@dibs/bench';
import { SUPERVISE_MS } from '@dibs/changes';
import { CLI, SERVICES } from '@dibs/stack';
import { dibs, launch } from '@dibs/testing';
import { execa } from 'execa';
import pWaitFor from 'p-wait-for';
import { latencyOf, type Options, type Trial } from './trial';

/** docs/cluster.md's upgrade, in the middle of a reshard, with the first `dibs init` killed while it builds an index. */
export async function upgrade(trial: Trial, { rows = 1e6, from }: Options): Promise<object> {
  if (!from) throw new Error('give --from, with the command of the earlier release');
  const { lab, clients } = trial;
  const { stack } = lab;
  lab.idleReader = 'feed';
  await storeRows(lab, rows);
  const scans = new Set<number>();
  const noteScans = async (): Promise<void> => {
    for (const one of await lab.client.snapshots()) if ('full' in one && one.full) scans.add(one.version);
  };
  await noteScans();
  const scansBefore = scans.size;
  const init = async (): Promise<object> => {
    const [{ stdout, stderr, exitCode }, seconds] = await timed(dibs(['init'], stack.environment, 3_600_000));
    if (exitCode !== 0) throw new Error(`dibs init: ${stderr}`);
    await lab.healthy();
    return { seconds, said: stdout.split('\n').at(-1) };
  };
  const replace = async (service: string): Promise<void> => {
    await stack.stop(service);
    await stack.start(service);
    await lab.healthy();
    await lab.rebuild(false);
    await sleep(3000);
    await noteScans();
  };
  const reshard = (cli: string, ...args: string[]): Promise<unknown> =>
    execa(process.execPath, [cli, 'reshard', ...args], { env: stack.environment, timeout: 600_000 });
  clients.start(4, 4, 20);
  await reshard(from, 'run', '--drain', '1', '--percent', '2');

  const doomed = launch(CLI, ['init'], stack.environment);
  const building =
    "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'ALTER%ADD INDEX names_by_change%'";
  await pWaitFor(async () => (await asRoot(lab, 0, building)).length > 0, { timeout: 60_000 });
  await doomed.stop('SIGKILL');
  const first = await init();
  const writesDuringInit = clients.calls.filter(({ key }) => key);
  // The earlier release can still start, as after a crash.
  await replace('register-api');
  stack.useOwnRelease();
  for (const service of SERVICES.toSorted(() => trial.random() - 0.5)) await replace(service);
  lab.idleReader = undefined;
  const second = await init();
  // The connectors must have learned of the new table and columns, or they would fail on these copies.
  await reshard(CLI, 'run', '--percent', '5');
  await reshard(CLI, 'rollback');
  await reshard(CLI, 'finish');
  await sleep(2 * SUPERVISE_MS);
  await noteScans();
  const holes = readFileSync(stack.pathOf('check-api', 'log'), 'utf8').split('the log has a hole').length - 1;

  const indexes = await asRoot(lab, 0, 'SHOW INDEX FROM dibs.username_index WHERE seq_in_index = 1');
  const fullScans = scans.size - scansBefore;
  if (fullScans + holes > 0) process.exitCode = 1;
  return {
    rows,
    first,
    second,
    writeMsDuringInit: latencyOf(writesDuringInit),
    fullScans,
    holes,
    indexes: indexes.map((index) => String(index.Key_name)),
    ...(await trial.verdict()),
  };
}
