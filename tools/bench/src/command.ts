import { CLI, program } from '@dibs/stack';
import { launch } from '@dibs/testing';
import { type Lab, memoryMb } from './lab';
import { timed } from './rounds';

/** Runs the CLI to its end, and adds its peak memory to what it printed. */
export async function run(
  lab: Lab,
  args: readonly string[],
  url = lab.setting('DIBS_URL'),
): Promise<Record<string, unknown> & { seconds: number; memoryMb: number }> {
  const running = launch(
    CLI,
    [...args, '--json', '--work-dir', lab.folder.path],
    { ...lab.stack.environment, DIBS_URL: url },
    program('node'),
  );
  let peakMb = 0;
  const watch = setInterval(() => (peakMb = memoryMb(running, 'VmHWM') || peakMb), 100);
  const [, seconds] = await timed(running.ended.finally(() => clearInterval(watch)));
  const last = running
    .output()
    .trim()
    .split('\n')
    .findLast((line) => line.startsWith('{') && !line.startsWith('{"sources"'));
  if (!last) throw new Error(running.output());
  return { ...(JSON.parse(last) as object), seconds, memoryMb: peakMb };
}
