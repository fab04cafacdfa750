import { BATCH_MAX, type BatchResult } from '@dibs/contract';
import { connect, connectAnonymously } from './connect';
import { type Format, print } from './output';

export async function check(names: string[], format: Format): Promise<void> {
  const results: BatchResult[] = [];
  const anonymous = connectAnonymously();
  if (anonymous) for (const name of names) results.push(await anonymous.check(name));
  else
    while (names.length > 0) results.push(...(await connect('service').checkAll(names.splice(0, BATCH_MAX))));

  if (results.some((result) => 'error' in result)) process.exitCode = 1;
  print(
    format,
    { results },
    results.map(
      (result) =>
        `${result.username}: ${'error' in result ? 'unknown, try again' : (result.reason ?? 'available')}`,
    ),
  );
}

export async function register(name: string, options: Format & { owner: string }): Promise<void> {
  const record = await connect('service').register(name, options.owner);
  print(options, record, [`${record.username ?? name} belongs to ${options.owner}`]);
}
