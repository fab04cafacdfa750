// A shard records two versions. `upgrades` has each step that was made. `migrations` has only the breaking ones, so it
// tells a release whether it may run on a schema that is newer than it knows.
import { SetupError } from '@dibs/runtime';
import type { Database } from './drivers/database';
import { hasReaderBefore } from './log/lease';
import { BREAKING_STEPS, SCHEMA_VERSION, SCHEMA_VERSION_NEEDED, STEPS } from './schema';

/** Reads and writes go on meanwhile. False if it stopped before a step that a running older release would not survive. */
export async function upgradeSchema(db: Database): Promise<boolean> {
  for (const table of ['migrations', 'upgrades'])
    for (const sql of db.dialect.createTable(table, 'version INTEGER NOT NULL PRIMARY KEY'))
      await db.alter(sql);
  const applied = await schemaVersion(db);
  for (const [index, step] of STEPS.entries()) {
    const version = index + 1;
    if (version <= applied) continue;
    const isBreaking = BREAKING_STEPS.includes(version);
    if (isBreaking && index > 0 && (await hasReaderBefore(db, version))) return false;
    for (const sql of step(db.dialect)) await db.alter(sql);
    const tables = isBreaking ? ['migrations', 'upgrades'] : ['upgrades'];
    for (const table of tables) await db.run(`REPLACE INTO ${table} (version) VALUES (?)`, [version]);
  }
  return true;
}

export async function hasNeededSchema(db: Database): Promise<boolean> {
  return (await schemaVersion(db)) >= SCHEMA_VERSION_NEEDED;
}

/** Refuses a schema whose rows this release might misread. */
async function schemaVersion(db: Database): Promise<number> {
  const highestIn = async (table: string): Promise<number> =>
    (await db.query<{ version: number | null }>(`SELECT MAX(version) AS version FROM ${table}`))[0]
      ?.version ?? 0;
  const breaking = await highestIn('migrations');
  if (breaking > SCHEMA_VERSION) {
    throw new SetupError(
      `${db.label} has schema version ${breaking}; this dibs knows up to ${SCHEMA_VERSION}. Upgrade dibs.`,
    );
  }
  return Math.max(breaking, await highestIn('upgrades'));
}
