import type { Dialect } from './drivers/database';

/** Append only: a step's place is its version. MySQL commits each statement by itself, so every one must be safe to repeat. */
export const STEPS: readonly ((sql: Dialect) => string[])[] = [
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
  (sql) => [
    // Computed columns take no room in a row. columns.ts says what their values mean.
    sql.addComputedColumn(
      'username_index',
      'due TINYINT',
      "CASE WHEN state = 'pending' THEN 2 WHEN expires_at_us IS NOT NULL THEN 1 END",
    ),
    sql.addComputedColumn('username_index', 'route VARCHAR(4)', "CASE WHEN copied = 2 THEN 'bulk' END"),
    sql.addIndex('username_index', 'names_by_change', 'due, version, id, expires_at_us'),
    sql.addIndex('name_history', 'history_by_request', 'id, request'),
    ...bulkIdsTable(sql),
    // The table is complete from its oldest row on, and knows nothing of the names that are here already.
    `REPLACE INTO bulk_ids (at_us, first_id, ids)
    SELECT CASE WHEN EXISTS (SELECT 1 FROM username_index) THEN ${sql.nowUs} ELSE 0 END, x'', x''`,
  ],
  (sql) => [sql.dropIndex('username_index', 'names_by_expiry')],
  (sql) => [
    emptyDocument('lists'),
    ...sql.createTable(
      'list_parts',
      `id ${sql.text(22)} NOT NULL PRIMARY KEY, at_us BIGINT NOT NULL, body MEDIUMTEXT NOT NULL`,
    ),
  ],
  (sql) => [
    ...sql.createTable(
      'feed',
      `number BIGINT NOT NULL PRIMARY KEY, id ${sql.id} NOT NULL, version BIGINT NOT NULL, at_us BIGINT NOT NULL`,
    ),
    // Without a position, the feed's reader would begin by reading every name.
    `REPLACE INTO log_readers (name, holder, lease_until_us, next_offset, beat, beat_at_us)
    SELECT 'feed', '', 0, next_offset, beat, beat_at_us FROM log_readers WHERE name = 'events'`,
  ],
  (sql) => [
    emptyDocument('keys'),
    ...sql.createTable(
      'audit',
      `id ${sql.text(64)} NOT NULL PRIMARY KEY, at_us BIGINT NOT NULL, actor ${sql.text(128)} NOT NULL, is_done SMALLINT NOT NULL,
      is_restored SMALLINT NOT NULL, facts TEXT NOT NULL, owner_id ${sql.text(128)}, former_owner_id ${sql.text(128)}, personal MEDIUMTEXT`,
      {
        audit_by_time: 'at_us, id',
        audit_by_actor: 'actor, at_us, id',
        audit_by_owner: 'owner_id',
        audit_by_former_owner: 'former_owner_id',
      },
    ),
  ],
];

export const SCHEMA_VERSION = STEPS.length;
/**
 * A release that does not know one of these steps cannot run after it. Such a step waits until no older release runs, and
 * the others, which only add, go ahead of it. So the last step must be one that only adds.
 */
export const BREAKING_STEPS = [1, 4];

export function bulkIdsTable(sql: Dialect): string[] {
  return sql.createTable(
    'bulk_ids',
    `at_us BIGINT NOT NULL, first_id ${sql.id} NOT NULL, ids MEDIUMBLOB NOT NULL, PRIMARY KEY (at_us, first_id)`,
  );
}

/** For a shard that is in use already. A new one gets every document with its catalog. */
function emptyDocument(name: string): string {
  return `REPLACE INTO documents (name, registry_id, version, body) SELECT '${name}', registry_id, 0, 'null' FROM catalog
  WHERE NOT EXISTS (SELECT 1 FROM documents WHERE name = '${name}')`;
}
