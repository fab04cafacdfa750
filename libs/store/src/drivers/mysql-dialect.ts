import type { Dialect } from './database';

const ONLINE = 'ALGORITHM = INPLACE, LOCK = NONE';

export const MYSQL: Dialect = {
  scanPage: 50_000,
  isLogged: true,
  nowUs: "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))",
  // MySQL has no RETURNING, but sends this value back with the acknowledgement.
  stamp: (expression) => `LAST_INSERT_ID(${expression})`,
  lock: (mode, alias) => `FOR ${mode} OF ${alias}`,
  useIndex: (name) => `FORCE INDEX (${name})`,
  // The older utf8mb4_bin ignores trailing spaces.
  text: (length) => `VARCHAR(${length}) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin`,
  id: 'BINARY(16)',
  slotOfId: 'CAST(CONV(LEFT(HEX(id), 3), 16, 10) AS SIGNED)',
  packedIds: "GROUP_CONCAT(id SEPARATOR '')",
  fromJson(columns) {
    // By default a value that does not fit would become NULL.
    const paths = columns.map(([name, type], at) => `${name} ${type} PATH '$[${at}]' ERROR ON ERROR`);
    return `SELECT * FROM JSON_TABLE(?, '$[*]' COLUMNS (${paths.join()})) given`;
  },
  addComputedColumn: (table, column, expression) =>
    `ALTER TABLE ${table} ADD COLUMN ${column} AS (${expression}) VIRTUAL, ALGORITHM = INSTANT`,
  addIndex: (table, index, over) => `ALTER TABLE ${table} ADD INDEX ${index} (${over}), ${ONLINE}`,
  dropIndex: (table, index) => `ALTER TABLE ${table} DROP INDEX ${index}, ${ONLINE}`,
  widen: (table, column, length) => [
    `ALTER TABLE ${table} MODIFY ${column} ${MYSQL.text(length)}, ${ONLINE}`,
  ],
  createTable(name, columns, indexes = {}) {
    const keys = Object.entries(indexes).map(([index, over]) => `, KEY ${index} (${over})`);
    return [
      `CREATE TABLE IF NOT EXISTS ${name} (${columns}${keys.join('')}) ENGINE = InnoDB CHARSET = utf8mb4`,
    ];
  },
};
