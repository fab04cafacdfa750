import { setTimeout as sleep } from 'node:timers/promises';
import { timed } from '@dibs/bench';
import { messageOf } from '@dibs/runtime';
import { type Fault, outage, PARTS, SPECIAL_FAULTS } from './faults';
import { HARDENED_FAULTS } from './hardened';
import type { Options, Trial } from './trial';

const PAIRS = 6;

/** One fault after another. Each time the cluster must heal before the next. */
async function endure(
  trial: Trial,
  schedule: [name: string, Fault][],
  { calls = 0, only = '' }: Options,
): Promise<object> {
  const { lab, clients } = trial;
  clients.start(24, 6);
  const healedAfterSeconds: Record<string, number> = {};
  const failures: Record<string, string> = {};
  for (const [name, fault] of schedule.filter(([name]) => new RegExp(only).test(name))) {
    await sleep(1000);
    const start = performance.now();
    try {
      await fault(lab);
      [, healedAfterSeconds[name]] = await timed(healed(trial));
    } catch (error) {
      console.error((failures[name] = messageOf(error)));
      process.exitCode = 1;
      for (const part of PARTS) await lab.stack.start(part);
    }
    trial.outages.push({ start, end: performance.now() });
    console.error(
      `${name}: healed after ${healedAfterSeconds[name] ?? NaN} s; ${clients.calls.length} calls`,
    );
  }
  while (clients.calls.length < calls) await sleep(1000);
  return { ...(await trial.verdict()), healedAfterSeconds, failures };
}

/** The nodes' reports are up to a second old, so good news counts only when it has lasted. */
async function healed({ lab }: Trial): Promise<void> {
  await lab.healthy();
  await sleep(1200);
  await lab.healthy();
}

function shuffled<T>(items: readonly T[], random: () => number): T[] {
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

function pairs({ random }: Trial, count: number, parts = PARTS): [string, Fault][] {
  return Array.from({ length: count }, () => {
    const [how, two] = [random() < 0.5 ? 'kill' : 'pause', shuffled(parts, random).slice(0, 2)] as const;
    return [`${how} ${two.join(' and ')}`, outage(how, ...two)];
  });
}

export function long(trial: Trial, options: Options): Promise<object> {
  const alone = PARTS.flatMap((part) =>
    (['kill', 'pause'] as const).map((how): [string, Fault] => [`${how} ${part}`, outage(how, part)]),
  );
  const { failover, ...special } = SPECIAL_FAULTS;
  // A replica must replay the whole binlog, so the failover comes first.
  const schedule = [
    ...Object.entries({ failover } as Record<string, Fault>),
    ...shuffled([...alone, ...pairs(trial, PAIRS), ...Object.entries(special)], trial.random),
  ];
  return endure(trial, withBackup(trial, schedule), { calls: 1e6, ...options });
}

export function hardened(trial: Trial, options: Options): Promise<object> {
  return endure(trial, withBackup(trial, shuffled(Object.entries(HARDENED_FAULTS), trial.random)), options);
}

/** Halfway through. */
function withBackup(trial: Trial, schedule: [string, Fault][]): [string, Fault][] {
  return schedule.toSpliced(schedule.length >> 1, 0, ['backup', () => trial.takeBackup()]);
}

export function short(trial: Trial, options: Options): Promise<object> {
  const special = Object.entries(SPECIAL_FAULTS).filter(([name]) => /connector failed|old dump/.test(name));
  // Kafka and Connect take long to start.
  return endure(
    trial,
    [
      ...pairs(
        trial,
        2,
        PARTS.filter((part) => !['kafka', 'connect'].includes(part)),
      ),
      ...special,
    ],
    options,
  );
}
