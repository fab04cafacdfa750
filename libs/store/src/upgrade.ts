// A shard records two versions. `upgrades` has each step that was made. `migrations` has only the breaking ones, so it
// tells a release whether it may run on a schema that is newer than it knows.
import { SetupError } from '@dibs/runtime';
import type { Database } from './drivers/database';
import { hasReaderBefore } from './log/lease';
import { BREAKING_STEPS, SCHEMA_VERSION, STEPS } from './schema';

/** Reads and writes go on meanwhile. False if it left out a step that a running older release would not survive. */
export async function upgradeSchema(db: Database): Promise<boolean> {
  for (const table of ['migrations', 'upgrades'])
    for (const sql of db.dialect.createTable(table, 'version INTEGER NOT NULL PRIMARY KEY'))
      await db.alter(sql);
  const made = await stepsMade(db);
  let isWhole = true;
  for (const [index, step] of STEPS.entries()) {
    const version = index + 1;
    if (made.includes(version)) continue;
    const isBreaking = BREAKING_STEPS.includes(version);
    if (isBreaking && index > 0 && (await hasReaderBefore(db, version))) {
      isWhole = false;
      continue;
    }
    for (const sql of step(db.dialect)) await db.alter(sql);
    const tables = isBreaking ? ['migrations', 'upgrades'] : ['upgrades'];
    for (const table of tables) await db.run(`REPLACE INTO ${table} (version) VALUES (?)`, [version]);
  }
  return isWhole;
}

export async function hasNeededSchema(db: Database): Promise<boolean> {
  return (await stepsMade(db)).includes(SCHEMA_VERSION);
}

/** Refuses a schema whose rows this release might misread. */
async function stepsMade(db: Database): Promise<number[]> {
  const versionsIn = async (table: string): Promise<number[]> =>
    (await db.query<{ version: number }>(`SELECT version FROM ${table}`)).map(({ version }) => version);
  const breaking = await versionsIn('migrations');
  if (Math.max(...breaking) > SCHEMA_VERSION) {
    throw new SetupError(
      `${db.label} has schema version ${Math.max(...breaking)}; this dibs knows up to ${SCHEMA_VERSION}. Upgrade dibs.`,
    );
  }
  return [...breaking, ...(await versionsIn('upgrades'))];
}
