// A few slots at the density of a full registry, and all others as they are.
import { idOf, slotOf } from '@dibs/names';
import type { Cluster } from '@dibs/store';
import type { Lab } from '../lab';
import { asRoot } from '../rows';

/** Of two shards' slots, those that go to a third and a fourth, and some that stay. */
export const MOVING = [1500, 3500];
export const DENSE = [500, 2500, ...MOVING];

/** A year's signups, so that none counts as a recent change. */
const AGE_US = 365 * 24 * 3600e6;

export const prefixOf = (slot: number): string => slot.toString(16).padStart(3, '0');

export async function holderOf(lab: Lab, { shards }: Cluster, slot: number): Promise<number> {
  for (const { number } of shards)
    if (
      (await asRoot(lab, number, `SELECT 1 FROM dibs.slots WHERE slot = ${slot} AND state = 'open'`)).length >
      0
    )
      return number;
  throw new Error(`no shard has slot ${slot}`);
}

/** No name hashes to these ids: finding one for a given slot takes 4,096 tries. */
export async function fillSlots(lab: Lab, cluster: Cluster, from: number, to: number): Promise<void> {
  const fill = async (slot: number): Promise<unknown> =>
    asRoot(
      lab,
      await holderOf(lab, cluster, slot),
      'USE dibs',
      `SET cte_max_recursion_depth = ${to}, sort_buffer_size = 268435456`,
      `INSERT INTO username_index (id, username, owner_id, state, created_at_us, version, last_write)
      WITH RECURSIVE numbers (n) AS (SELECT ${from} UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < ${to})
      SELECT UNHEX(CONCAT('${prefixOf(slot)}', LEFT(MD5(n), 29))) AS id, CONCAT('member_', n), 1000000000000000000 + n * 4096 + ${slot},
        'active', ${Date.now() * 1000 - AGE_US} + n * 1000, ${Date.now() * 1000 - AGE_US} + n * 1000, 'register' FROM numbers ORDER BY id`,
    );
  await Promise.all(DENSE.map(fill));
}

export function namesIn(salt: string, slots: readonly number[], count: number): string[] {
  const names: string[] = [];
  for (let n = 0; names.length < count; n++)
    if (slots.includes(slotOf(idOf(salt, `dense_${n}`)))) names.push(`dense_${n}`);
  return names;
}

/** By shard, the rows of names and history that MySQL read during `work`. */
export async function rowsReadBy<T>(
  lab: Lab,
  { shards }: Cluster,
  work: () => Promise<T>,
): Promise<[T, number[]]> {
  const sql = `SELECT SUM(count_fetch) AS n FROM performance_schema.table_io_waits_summary_by_table
    WHERE object_schema = 'dibs' AND object_name IN ('username_index', 'name_history')`;
  const read = (): Promise<number[]> =>
    Promise.all(shards.map(async ({ number }) => Number((await asRoot(lab, number, sql))[0]?.n)));
  const before = await read();
  const result = await work();
  return [result, (await read()).map((rows, at) => rows - (before[at] ?? 0))];
}
