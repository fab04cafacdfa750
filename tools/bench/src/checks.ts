import { connectCache, Marks } from '@dibs/check';
import { BATCH_MAX, type Layer, LAYERS } from '@dibs/contract';
import { parseName, Policy } from '@dibs/names';
import { atFixedRate } from './fixed-rate';
import { type Lab, metric } from './lab';
import { usualNames } from './policy';
import { alternate, percentilesOf } from './rounds';
import { storedName, storeRows } from './rows';
import { queries, wrk } from './wrk';

/** Usual names that the policy allows and nobody has. */
export function freeNames({ quick }: Lab): string[] {
  const policy = new Policy();
  return usualNames(quick ? 2000 : 100_000).filter((name) => !policy.refusal(parseName(name)));
}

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

export async function check(lab: Lab, rows: number): Promise<object> {
  await storeRows(lab, rows);
  const names = freeNames(lab);
  const baseline = await lab.baseline();
  const node = lab.setting('DIBS_CHECK_URL');
  const [rates, layers] = await withLayers(node, () =>
    alternate(lab.rounds, {
      empty: () => wrk(lab, baseline.url, queries('/empty', names)),
      dibs: () => wrk(lab, node, queries('/v1/check', names)),
      read: () => wrk(lab, baseline.url, queries('/read', names)),
    }),
  );
  return {
    rows,
    perSecond: rates.perSecond,
    toEmpty: rates.ratio('dibs', 'empty'),
    toRead: rates.ratio('dibs', 'read'),
    layers,
  };
}

export function batches(names: readonly string[]): string[] {
  return Array.from(
    { length: Math.floor(names.length / BATCH_MAX) },
    (_, index) =>
      `/v1/check ${JSON.stringify({ usernames: names.slice(index * BATCH_MAX, (index + 1) * BATCH_MAX) })}`,
  );
}

export async function batch(lab: Lab, rows: number): Promise<object> {
  await storeRows(lab, rows);
  const names = freeNames(lab);
  const baseline = await lab.baseline();
  const rates = await alternate(lab.rounds, {
    empty: () => wrk(lab, baseline.url, queries('/empty', names)),
    names: async () => BATCH_MAX * (await wrk(lab, lab.setting('DIBS_CHECK_URL'), batches(names), 16)),
  });
  return { rows, perSecond: rates.perSecond, toEmpty: rates.ratio('names', 'empty') };
}

/** Four checks in five are of free names. The fifth is of a stored one, whose chance is 1 / rank. */
export async function mix(lab: Lab, rows: number): Promise<object> {
  await storeRows(lab, rows);
  const free = freeNames(lab);
  const node = lab.setting('DIBS_CHECK_URL');
  // Drawn afresh each time, so that the caches never meet a replay.
  const draw = (count: number): string[] =>
    queries(
      '/v1/check',
      Array.from({ length: count }, (_, n) =>
        Math.random() < 0.2
          ? storedName(Math.floor((rows + 1) ** Math.random()) - 1)
          : `${free[n % free.length]?.slice(0, 24) ?? ''}${Math.floor(Math.random() * 1e6)}`,
      ),
    );
  const saturate = (): Promise<number> => wrk(lab, node, draw(lab.seconds * 40_000));

  const redis = await connectCache(lab.runtime, [lab.setting('DIBS_REDIS_URL')]);
  await redis.flushall();
  const [, cold] = await withLayers(node, saturate);
  await markEveryRow(lab, await Marks.start(lab.runtime, redis, 5000));

  const [{ perSecond }, warm] = await withLayers(node, () => alternate(lab.rounds, { saturated: saturate }));
  const fixedRate = Math.round(perSecond.saturated.median / 2);
  const latencyMs = percentilesOf(
    await atFixedRate(lab, node, draw(fixedRate * lab.seconds * (lab.rounds + 1)), fixedRate),
  );
  const reach = ({ redis, shard }: Record<Layer, number>): object => ({
    redis: Number((redis + shard).toFixed(5)),
    mysql: shard,
  });
  return { rows, perSecond, reach: reach(warm), reachWithEmptyRedis: reach(cold), fixedRate, latencyMs };
}

/** The rows were loaded past the log, so they lack the marks that a registration leaves. */
async function markEveryRow(lab: Lab, marks: Marks): Promise<void> {
  const { store } = await lab.join();
  for (let page = await store.list({ limit: 2000 }); page.length > 0;) {
    const next = store.list({ limit: 2000, after: page.at(-1)?.row.id });
    await Promise.all(page.map(({ row }) => marks.noteChange(row, performance.now())));
    page = await next;
  }
}
