import { connectCache } from '@dibs/check';
import { DibsClient } from '@dibs/client';
import { BATCH_MAX, type Layer, LAYERS } from '@dibs/contract';
import { type Contender, contenders, contest, FOR_THE_FIELD } from './contest';
import { atFixedRate } from './fixed-rate';
import { type Lab, metric } from './lab';
import { alternate, percentilesOf } from './rounds';
import { importRows } from './rows';
import {
  draw,
  FIELD_HEADERS,
  fieldChecks,
  freeNames,
  type Load,
  type Script,
  SCRIPTS,
  STEMS,
} from './traffic';
import { CONNECTIONS, wrk } from './wrk';

/** More than one process answers in a second, so that no request of a run comes twice. */
const DRAWN_PER_SECOND = 50_000;

/** Runs `work`, and gives the share of the node's checks that each layer answered meanwhile. */
export async function withLayers<T>(
  url: string,
  work: () => Promise<T>,
): Promise<[T, Record<Layer, number>]> {
  const read = (): Promise<number[]> =>
    Promise.all(LAYERS.map((layer) => metric(url, `dibs_checks_total{layer="${layer}"}`)));
  const before = await read();
  const result = await work();
  const counts = (await read()).map((count, index) => count - (before[index] ?? 0));
  const total = counts.reduce((sum, count) => sum + count);
  const shares = LAYERS.map((layer, index) => [layer, Number(((counts[index] ?? 0) / total).toFixed(5))]);
  return [result, Object.fromEntries(shares) as Record<Layer, number>];
}

/** Returns a function that draws so many names of a load. */
function drawer(lab: Lab, load: Load, script: Script, stored: number): (count?: number) => string[] {
  const free = freeNames(lab, script);
  return (count = lab.seconds * DRAWN_PER_SECOND) => draw(count, load, script, free, stored);
}

function asField(lab: Lab, url: string, names: readonly string[]): Promise<number> {
  return wrk(lab, url, fieldChecks(names), { headers: FIELD_HEADERS });
}

async function fieldContests(
  lab: Lab,
  sides: Record<'dibs' | 'peer', Contender>,
  loads: Load[],
  stored: number,
): Promise<object> {
  const figures: Record<string, unknown> = { stored: stored * SCRIPTS.length };
  for (const load of loads) {
    for (const script of SCRIPTS) {
      const names = drawer(lab, load, script, stored);
      figures[`${load} ${script}`] = await contest(lab, sides, (url) => asField(lab, url, names()));
    }
  }
  return figures;
}

export async function field(lab: Lab, stored: number): Promise<object> {
  return fieldContests(lab, await contenders(lab, stored), ['free', 'taken', 'mix'], stored);
}

/** The peer has no gateway before it. */
export async function gateway(lab: Lab, stored: number): Promise<object> {
  const { dibs, peer } = await contenders(lab, stored);
  const behind = { url: lab.setting('DIBS_URL'), pids: [...dibs.pids, lab.stack.pidOf('gateway')] };
  return fieldContests(lab, { dibs: behind, peer }, ['mix'], stored);
}

export async function embedded(lab: Lab, stored: number): Promise<object> {
  const { peer } = await contenders(lab, stored);
  const { url, pid } = await lab.embedded(FOR_THE_FIELD);
  for (const stem of Object.values(STEMS)) await importRows(lab, url, stored, stem);
  return fieldContests(lab, { dibs: { url, pids: [pid] }, peer }, ['mix'], stored);
}

export function batches(names: readonly string[]): string[] {
  return Array.from(
    { length: Math.floor(names.length / BATCH_MAX) },
    (_, index) =>
      `/v1/check ${JSON.stringify({ usernames: names.slice(index * BATCH_MAX, (index + 1) * BATCH_MAX) })}`,
  );
}

/** Its rates are of names, not of requests. */
export async function batch(lab: Lab, stored: number): Promise<object> {
  const sides = await contenders(lab, stored);
  const figures: Record<string, object> = {};
  for (const script of SCRIPTS) {
    const requests = batches(freeNames(lab, script));
    figures[script] = await contest(
      lab,
      sides,
      async (url) => BATCH_MAX * (await wrk(lab, url, requests, { connections: 16 })),
    );
  }
  return figures;
}

/** A backend's concurrent `client.check()` calls, against its `fetch` of the peer. */
export async function client(lab: Lab, stored: number): Promise<object> {
  const sides = await contenders(lab, stored);
  const dibs = new DibsClient(sides.dibs.url, lab.setting('DIBS_SERVICE_KEY'));
  const checks = {
    dibs: (name: string) => dibs.check(name),
    peer: async (name: string) =>
      (await fetch(`${sides.peer.url}/v1/check?username=${encodeURIComponent(name)}`)).json(),
  };
  const drawNames = drawer(lab, 'mix', 'ascii', stored);
  return contest(lab, sides, async (_, side) => {
    const names = drawNames();
    const began = performance.now();
    let calls = 0;
    const caller = async (): Promise<void> => {
      while (performance.now() - began < lab.seconds * 1000)
        await checks[side](names[calls++ % names.length] ?? '');
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, caller));
    return (calls / (performance.now() - began)) * 1000;
  });
}

/** How far the field's mix reaches, and how long it waits at half of saturation. */
export async function mix(lab: Lab, stored: number): Promise<object> {
  const { url } = (await contenders(lab, stored)).dibs;
  const names = drawer(lab, 'mix', 'ascii', stored);
  const saturate = (): Promise<number> => asField(lab, url, names());

  const [, warm] = await withLayers(url, saturate);
  const { perSecond } = await alternate(lab.rounds, { saturated: saturate });
  const fixedRate = Math.round(perSecond.saturated.median / 2);
  const requests = fieldChecks(names(fixedRate * lab.seconds * (lab.rounds + 1)));
  const latencyMs = percentilesOf(await atFixedRate(lab, url, requests, fixedRate));

  await (await connectCache(lab.runtime, [lab.setting('DIBS_REDIS_URL')])).flushdb();
  await lab.restart('check-api', FOR_THE_FIELD);
  const [, cold] = await withLayers(url, saturate);
  const reach = ({ redis, shard }: Record<Layer, number>): object => ({
    redis: Number((redis + shard).toFixed(5)),
    mysql: shard,
  });
  return { perSecond, reach: reach(warm), reachWithEmptyRedis: reach(cold), fixedRate, latencyMs };
}
