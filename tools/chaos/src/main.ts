import { resolve } from 'node:path';
import { Lab, onStack } from '@dibs/bench';
import { messageOf } from '@dibs/runtime';
import type { Stack } from '@dibs/stack';
import { Argument, Command } from 'commander';
import { flood } from './flood';
import { reshard } from './reshard';
import { hardened, long, short } from './schedules';
import { requireTools, type Tool } from './tools';
import { type Options, Trial } from './trial';
import { upgrade } from './upgrade';

const SCENARIOS = { short, long, hardened, reshard, flood, upgrade };
type Scenario = keyof typeof SCENARIOS;
/** Besides kcat, which reads the events for the judge. */
const TOOLS: Partial<Record<Scenario, Tool[]>> = { long: ['faketime'], flood: ['wrk'] };

await new Command('chaos')
  .addArgument(new Argument('<name>').choices(Object.keys(SCENARIOS)))
  .option('--seed <n>', 'fixes the schedule of faults', Number, 1)
  .option('--calls <n>', 'go on until so many calls were made', Number)
  .option('--rows <n>', 'how many names to store first', Number)
  .option('--only <pattern>', 'only the faults whose names match')
  .option('--from <file>', 'for upgrade: the built dist/dibs.js of the earlier release', (file) =>
    resolve(file),
  )
  .option('--stack <name>', 'use this running stack, not an empty one')
  .option('--json', 'print one line of JSON')
  .action(async (name: Scenario, options: Options & { seed: number; stack?: string; json?: boolean }) => {
    await requireTools(['kcat', ...(TOOLS[name] ?? [])]);
    const run = async (stack: Stack): Promise<void> => {
      const lab = new Lab(stack, false);
      const figures = await SCENARIOS[name](new Trial(lab, options.seed, options), options).finally(() =>
        lab.runtime.stop(),
      );
      console.log(JSON.stringify({ scenario: name, ...figures }, null, options.json ? 0 : 2));
    };
    await onStack(options.stack, run, { cli: options.from, hardened: name === 'hardened' });
  })
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`chaos: ${messageOf(error)}`);
    // The clients would go on repeating their writes.
    process.exit(1);
  });
