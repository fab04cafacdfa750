import { resolve } from 'node:path';
import { Lab, onStack } from '@dibs/bench';
import { messageOf } from '@dibs/runtime';
import { Argument, Command } from 'commander';
import { flood } from './flood';
import { reshard } from './reshard';
import { long, short } from './schedules';
import { type Options, Trial } from './trial';
import { upgrade } from './upgrade';

const SCENARIOS = { short, long, reshard, flood, upgrade };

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
  .action(
    (name: keyof typeof SCENARIOS, options: Options & { seed: number; stack?: string; json?: boolean }) =>
      onStack(
        options.stack,
        async (stack) => {
          const lab = new Lab(stack, false);
          const figures = await SCENARIOS[name](new Trial(lab, options.seed), options).finally(() =>
            lab.runtime.stop(),
          );
          console.log(JSON.stringify({ scenario: name, ...figures }, null, options.json ? 0 : 2));
        },
        options.from,
      ),
  )
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`chaos: ${messageOf(error)}`);
    // The clients would go on repeating their writes.
    process.exit(1);
  });
