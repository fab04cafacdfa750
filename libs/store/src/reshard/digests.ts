// Each shard digests its own rows, so that two can be compared without sending them.
import type { Table } from '@dibs/contract';
import type { Database } from '../drivers/database';
import { DATA, TABLES } from '../names/columns';

export interface SlotSum {
  readonly slot: number;
  readonly names: number;
  /** In hexadecimal. */
  readonly checksum: string;
}

export interface Digest {
  readonly source: Table;
  /** In hexadecimal. */
  readonly hex: string;
  readonly version: number;
  readonly digest: string;
}

function digests(condition: string): string {
  return Object.entries(TABLES)
    .map(
      ([source, table]) => `SELECT '${source}' AS source, id, version,
      LEFT(SHA2(JSON_ARRAY('${source}', HEX(id), ${DATA.join()}), 256), 16) AS digest FROM ${table} WHERE ${condition}`,
    )
    .join(' UNION ALL ');
}

/** For each slot, a count and an order-free digest of these names and their history. */
export function sumsOf(db: Database, condition: string): Promise<SlotSum[]> {
  return db.query(
    `SELECT ${db.dialect.slotOfId} AS slot, CAST(SUM(source = 'names') AS SIGNED) AS names,
      HEX(BIT_XOR(CAST(CONV(digest, 16, 10) AS UNSIGNED))) AS checksum FROM (${digests(condition)}) digests GROUP BY slot ORDER BY slot`,
  );
}

/** The rows that the target lacks as the source has them, and those that only the target has. */
export async function differences(
  source: Database,
  target: Database,
  condition: string,
): Promise<Record<'missing' | 'extra', Digest[]>> {
  const sql = `SELECT source, HEX(id) AS hex, version, digest FROM (${digests(condition)}) digests`;
  const [wanted, found] = await Promise.all([source.query<Digest>(sql), target.query<Digest>(sql)]);
  const without = (rows: Digest[], others: Digest[]): Digest[] => {
    const known = new Set(others.map(({ hex, digest }) => hex + digest));
    return rows.filter(({ hex, digest }) => !known.has(hex + digest));
  };
  return { missing: without(wanted, found), extra: without(found, wanted) };
}
