import { cpus } from 'node:os';
import { messageOf } from '@dibs/runtime';
import type { Stack } from '@dibs/stack';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { calls } from './calls';
import { batch, client, embedded, field, gateway, mix } from './checks';
import { dense } from './dense/dense';
import { freshness } from './freshness';
import { idle } from './idle';
import { importing } from './imports';
import { Lab, onStack } from './lab';
import { dictionary, people } from './people';
import { policy } from './policy';
import { precis } from './precis';
import { scale, tenfold } from './scale';
import { rehearsal } from './rehearsal';
import { rowBytes } from './row-bytes';
import { rules } from './rules';
import { filter, marks } from './structures';
import { words } from './words';
import { hot, register } from './writes';

type Benchmark = { readonly sizes: readonly [full: number, quick: number] } & (
  | { readonly alone: (size: number) => object | Promise<object> }
  | { readonly inLab: (lab: Lab, size: number) => Promise<object> }
);

const BENCHMARKS: Record<string, Benchmark> = {
  // It must find the registry empty.
  rehearsal: { inLab: rehearsal, sizes: [2e6, 4000] },
  policy: { alone: policy, sizes: [20_000, 100] },
  people: { alone: people, sizes: [0, 0] },
  dictionary: { alone: dictionary, sizes: [0, 0] },
  precis: { alone: precis, sizes: [0x33480, 256] },
  filter: { alone: filter, sizes: [1e6, 1e4] },
  idle: { inLab: idle, sizes: [30, 1] },
  words: { inLab: words, sizes: [1e5, 100] },
  freshness: { inLab: freshness, sizes: [1000, 10] },
  hot: { inLab: hot, sizes: [1e4, 100] },
  marks: { inLab: marks, sizes: [1e6, 1000] },
  register: { inLab: register, sizes: [0, 0] },
  embedded: { inLab: embedded, sizes: [5e4, 500] },
  rules: { inLab: rules, sizes: [1e5, 100] },
  field: { inLab: field, sizes: [5e5, 500] },
  gateway: { inLab: gateway, sizes: [5e5, 500] },
  batch: { inLab: batch, sizes: [5e5, 500] },
  client: { inLab: client, sizes: [5e5, 500] },
  mix: { inLab: mix, sizes: [5e5, 500] },
  calls: { inLab: calls, sizes: [1e6, 500] },
  import: { inLab: importing, sizes: [5e5, 1000] },
  rows: { inLab: rowBytes, sizes: [3e5, 1000] },
  scale: { inLab: scale, sizes: [4e9, 1e5] },
  tenfold: { inLab: tenfold, sizes: [4e10, 1e5] },
  // It leaves the registry with two more shards.
  dense: { inLab: dense, sizes: [1e6, 2000] },
};

interface Options {
  readonly size?: number;
  readonly rounds?: number;
  readonly quick?: boolean;
  readonly stack?: string;
  readonly json?: boolean;
}

async function run(
  names: string[],
  { size, rounds, quick = false, stack: stackName, json }: Options,
): Promise<void> {
  const chosen = Object.entries(BENCHMARKS).filter(([name]) => names.includes(name) || names.includes('all'));
  const runAll = async (stack?: Stack): Promise<void> => {
    for (const [name, benchmark] of chosen) {
      const count = size ?? benchmark.sizes[quick ? 1 : 0];
      const lab = stack && new Lab(stack, quick, rounds);
      try {
        const figures =
          'alone' in benchmark ? await benchmark.alone(count) : lab && (await benchmark.inLab(lab, count));
        console.log(
          JSON.stringify({ benchmark: name, cores: cpus().length, ...figures }, null, json ? 0 : 2),
        );
      } finally {
        await lab?.runtime.stop();
      }
    }
  };
  await (chosen.some(([, benchmark]) => 'inLab' in benchmark) ? onStack(stackName, runAll) : runAll());
}

function upTo(max: number): (text: string) => number {
  return (text) => {
    if (Number.isInteger(+text) && +text >= 1 && +text <= max) return +text;
    throw new InvalidArgumentError(`Give a whole number from 1 to ${max}.`);
  };
}

await new Command('bench')
  .addArgument(new Argument('<name...>').choices([...Object.keys(BENCHMARKS), 'all']))
  .option('--size <n>', 'how many names to use', upTo(1e11))
  .option('--rounds <n>', 'how many rounds count', upTo(100))
  .option('--quick', 'tiny sizes and one short round: this shows only that a benchmark works')
  .option('--stack <name>', 'fill and measure this running stack, not an empty one')
  .option('--json', 'print one line of JSON for each')
  .action(run)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`bench: ${messageOf(error)}`);
    process.exitCode = 1;
  });
