import { SetupError } from '@dibs/runtime';
import type { Database, Dialect } from './drivers/database';

/** Append only. MySQL commits each statement by itself, so every one must be safe to repeat. */
const STEPS: readonly ((sql: Dialect) => string[])[] = [
  (sql) => {
    const name = `id ${sql.id} NOT NULL, username ${sql.text(255)}, owner_id ${sql.text(128)},
      state ${sql.text(16)} NOT NULL, expires_at_us BIGINT, created_at_us BIGINT NOT NULL,
      version BIGINT NOT NULL, last_write ${sql.text(16)} NOT NULL, request ${sql.text(44)}, details ${sql.text(12_000)},
      copied SMALLINT NOT NULL DEFAULT 0`;
    const registryId = `registry_id ${sql.text(36)} NOT NULL`;
    return [
      ...sql.createTable('username_index', `${name}, PRIMARY KEY (id)`, {
        names_by_owner: 'owner_id',
        names_by_expiry: 'state, expires_at_us',
      }),
      ...sql.createTable('name_history', `${name}, PRIMARY KEY (id, version)`, {
        history_by_owner: 'owner_id',
      }),
      ...sql.createTable(
        'slots',
        `slot INTEGER NOT NULL PRIMARY KEY, pass ${sql.text(22)} NOT NULL, state ${sql.text(16)} NOT NULL,
        run BIGINT NOT NULL DEFAULT 0, handover ${sql.text(36)}, peer INTEGER, changed_at_us BIGINT`,
      ),
      ...sql.createTable(
        'catalog',
        `one INTEGER NOT NULL PRIMARY KEY, ${registryId}, salt ${sql.text(64)} NOT NULL, key_version INTEGER NOT NULL,
        first_shards INTEGER NOT NULL, shard INTEGER NOT NULL, complete INTEGER NOT NULL`,
      ),
      ...sql.createTable(
        'heartbeat',
        `${registryId} PRIMARY KEY, beat BIGINT NOT NULL, beat_at_us BIGINT NOT NULL, open_slots MEDIUMTEXT NOT NULL`,
      ),
      ...sql.createTable(
        'documents',
        `name ${sql.text(16)} NOT NULL PRIMARY KEY, ${registryId}, version BIGINT NOT NULL, body MEDIUMTEXT NOT NULL`,
      ),
      ...sql.createTable(
        'slot_checks',
        `slot INTEGER NOT NULL, handover ${sql.text(36)} NOT NULL, target INTEGER NOT NULL, names BIGINT NOT NULL,
        checksum ${sql.text(64)} NOT NULL, checked_at_us BIGINT NOT NULL, PRIMARY KEY (slot, handover)`,
      ),
      ...sql.createTable(
        'verifications',
        `id ${sql.text(36)} NOT NULL PRIMARY KEY, source ${sql.text(500)} NOT NULL, began_at_us BIGINT NOT NULL,
        as_of_us BIGINT NOT NULL, repair INTEGER NOT NULL, names BIGINT`,
      ),
      ...sql.createTable(
        'differences',
        `verification ${sql.text(36)} NOT NULL, name_id ${sql.id} NOT NULL, kind ${sql.text(16)} NOT NULL,
        repaired INTEGER NOT NULL, PRIMARY KEY (verification, name_id)`,
      ),
      ...sql.createTable(
        'log_readers',
        `name ${sql.text(32)} NOT NULL PRIMARY KEY, holder ${sql.text(36)} NOT NULL, lease_until_us BIGINT NOT NULL,
        next_offset BIGINT NOT NULL, beat BIGINT NOT NULL, beat_at_us BIGINT NOT NULL`,
      ),
    ];
  },
  (sql) => [
    // 0.1.0 let SQLite store names of up to about 1,000 characters, and their exports must fit.
    ...['username_index', 'name_history'].flatMap((table) => sql.widen(table, 'username', 2048)),
    ...sql.createTable(
      'unreadable_rows',
      `verification ${sql.text(36)} NOT NULL PRIMARY KEY, found BIGINT NOT NULL, accepted BIGINT NOT NULL`,
    ),
  ],
];

export const SCHEMA_VERSION = STEPS.length;

export async function upgradeSchema(db: Database): Promise<void> {
  for (const sql of db.dialect.createTable('migrations', 'version INTEGER NOT NULL PRIMARY KEY'))
    await db.run(sql);
  const applied = await schemaVersion(db);
  for (const [index, step] of STEPS.entries()) {
    if (index < applied) continue;
    for (const sql of step(db.dialect)) await db.run(sql);
    await db.run('REPLACE INTO migrations (version) VALUES (?)', [index + 1]);
  }
}

/** Refuses a schema from a later release, whose rows this one might misread. */
export async function schemaVersion(db: Database): Promise<number> {
  const [row] = await db.query<{ version: number | null }>('SELECT MAX(version) AS version FROM migrations');
  const version = row?.version ?? 0;
  if (version > SCHEMA_VERSION) {
    throw new SetupError(
      `${db.label} has schema version ${version}; this dibs knows up to ${SCHEMA_VERSION}. Upgrade dibs.`,
    );
  }
  return version;
}
