import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { DibsClient } from '@dibs/client';
import { BATCH_MAX } from '@dibs/contract';
import { parseName, Policy } from '@dibs/names';
import { CLI, type Stack, untilHealthy } from '@dibs/stack';
import { execa } from 'execa';
import pMap from 'p-map';
import type { Lab } from './lab';
import { dictionaryWords } from './traffic';

const CONNECTIONS = 64;
const MAX_STALENESS_MS = 5000;

/** Real words, end to end: registered through the gateway, checked around a snapshot and a restart, and read as events. */
export async function words({ stack, client }: Lab, size: number): Promise<object> {
  const all = allowedWords(2 * size);
  const used = all.slice(0, size);
  const unused = all.slice(size, size + Math.ceil(size / 5));

  const began = performance.now();
  const records = await pMap(used, (word, n) => client.register(word, `owner-${n}`), {
    concurrency: CONNECTIONS,
  });
  const registeredPerSecond = Math.round(used.length / ((performance.now() - began) / 1000));
  await untilHealthy(stack.environment);
  await sleep(MAX_STALENESS_MS);

  const takenBeforeSnapshot = await countTaken(client, used);
  const { stdout } = await execa(process.execPath, [CLI, 'snapshot', 'rebuild', '--json'], {
    env: stack.environment,
  });
  const takenAfterSnapshot = await countTaken(client, used);
  await stack.kill('check-api');
  await stack.start('check-api');
  const takenAfterRestart = await countTaken(client, used);

  const layers = await pMap(unused, (word) => layerOf(stack, word), { concurrency: CONNECTIONS });
  const keys = await eventKeys(stack);
  const distinctKeys = new Set(keys);
  const counts = {
    takenBeforeSnapshot,
    takenAfterSnapshot,
    takenAfterRestart,
    withEvent: records.filter(({ nameId }) => distinctKeys.has(nameId)).length,
  };
  if (Object.values(counts).some((count) => count !== used.length)) process.exitCode = 1;
  return {
    registered: used.length,
    registeredPerSecond,
    ...counts,
    events: keys.length,
    unused: unused.length,
    unusedAnsweredByFilter: layers.filter((layer) => layer === 'filter').length,
    snapshot: JSON.parse(stdout) as unknown,
  };
}

/** One word for each key that the policy allows, shuffled the same way every time. */
function allowedWords(atLeast: number): string[] {
  const policy = new Policy();
  const lines = dictionaryWords();
  const step = Math.max(1, Math.floor(lines.length / atLeast / 2));
  const names = lines.filter((_, index) => index % step === 0).map(parseName);
  const byHash = new Map(
    names.filter((name) => !policy.refusal(name)).map(({ key, username }) => [hash('sha1', key), username]),
  );
  return [...byHash].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, username]) => username);
}

async function countTaken(client: DibsClient, names: readonly string[]): Promise<number> {
  let taken = 0;
  for (let from = 0; from < names.length; from += BATCH_MAX) {
    const results = await client.checkAll(names.slice(from, from + BATCH_MAX));
    taken += results.filter((result) => 'reason' in result && result.reason === 'taken').length;
  }
  return taken;
}

async function layerOf({ environment }: Stack, name: string): Promise<string | null> {
  const { DIBS_URL = '', DIBS_SERVICE_KEY = '' } = environment;
  const response = await fetch(`${DIBS_URL}/v1/check?username=${encodeURIComponent(name)}`, {
    headers: { authorization: `Bearer ${DIBS_SERVICE_KEY}` },
  });
  const { available } = (await response.json()) as { available?: boolean };
  if (!available) throw new Error(`the unused word ${name} is not available`);
  return response.headers.get('dibs-layer');
}

/** Read by a client that shares no code with dibs. */
async function eventKeys({ environment }: Stack): Promise<string[]> {
  const read = [
    '-C',
    '-b',
    environment.DIBS_KAFKA_BROKERS ?? '',
    '-t',
    'username.registered',
    '-e',
    '-q',
    '-f',
    '%k\\n',
  ];
  return (await execa('kcat', read, { lines: true, timeout: 120_000 })).stdout;
}
