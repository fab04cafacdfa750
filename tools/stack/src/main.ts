import { messageOf } from '@dibs/runtime';
import { Command, InvalidArgumentError } from 'commander';
import { MYSQL_SERVERS_MAX } from './layout';
import { Stack, type UpOptions } from './stack';

const between =
  (min: number, max: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text) || +text < min || +text > max)
      throw new InvalidArgumentError(`Give a number from ${min} to ${max}.`);
    return +text;
  };

const program = new Command('stack')
  .description('The whole cluster as local processes on loopback.')
  .option('--name <name>', 'which stack, to run several side by side', 'local');
const stack = (): Stack => new Stack(program.opts<{ name: string }>().name);

program
  .command('up')
  .description('fetch and start whatever is not running, and wait until it is ready')
  .option('--shards <n>', 'the number of MySQL shards (default: 2)', between(1, MYSQL_SERVERS_MAX))
  .option('--port <n>', 'the first of 60 ports (default: 7400)', between(1024, 65_000))
  .option('--hardened', 'with three brokers, exactly-once Connect, TLS and passwords')
  .action(async (options: UpOptions) => {
    await stack().up(options);
    console.log(`dibs is ready at ${stack().environment.DIBS_URL ?? ''}`);
  });
program
  .command('env')
  .description('print the settings, as KEY=VALUE lines')
  .action(() => {
    for (const [name, value] of Object.entries(stack().environment)) console.log(`${name}=${value}`);
  });
for (const [verb, description] of [
  ['kill', 'end a part as a crash would'],
  ['start', 'start a part, and wait until it is ready'],
  ['pause', 'freeze a part'],
  ['resume', 'let a frozen part go on'],
] as const) {
  program
    .command(`${verb} <part>`)
    .description(description)
    .action((part: string) => stack()[verb](part));
}
program
  .command('add-shard')
  .description('start one more empty MySQL server, and print its URL')
  .action(async () => console.log(await stack().addShard()));
program
  .command('down')
  .description('stop everything')
  .option('--wipe', 'and delete the data')
  .action((options: { wipe?: boolean }) => stack().down(options));

await program.parseAsync().catch((error: unknown) => {
  console.error(`stack: ${messageOf(error)}`);
  process.exitCode = 1;
});
