import type { ExportedRow, RenameHalf } from '@dibs/contract';
import Sqlite from 'libsql';

const PAGE = 1000;

export interface ExportedName {
  readonly row: ExportedRow;
  /** Oldest first. */
  readonly past: readonly ExportedRow[];
}

/**
 * Keeps back the names that were renamed around the time of an export, until every name has been read. If only one
 * name of a rename shows it, the other was read before it happened. So it came after the export began, and so did all
 * that followed it: the name goes back to the version before.
 */
export class RecentRenames {
  /** SQLite's private temporary file, which it deletes by itself. A long export can meet millions of renames. */
  private readonly db = new Sqlite('');

  constructor() {
    this.db.exec(`PRAGMA temp_store = FILE;
      CREATE TEMP TABLE versions (name, version, state, json, PRIMARY KEY (name, version));
      CREATE TEMP TABLE halves (name, version, other, other_version)`);
  }

  add(names: readonly ExportedName[], halves: readonly RenameHalf[]): void {
    this.db
      .prepare(
        "INSERT INTO versions SELECT value ->> 'nameId', value ->> 'version', value ->> 'state', value FROM json_each(?)",
      )
      .run([JSON.stringify(names.flatMap(({ row, past }) => [row, ...past]))]);
    this.db
      .prepare(
        "INSERT INTO halves SELECT value ->> 'nameId', value ->> 'version', value ->> 'otherId', value ->> 'otherVersion' FROM json_each(?)",
      )
      .run([JSON.stringify(halves)]);
  }

  /** The names in pages, without the renames that are not whole. */
  *whole(): Iterable<ExportedName[]> {
    // Dropping one rename can drop half of a later one, so this repeats until nothing changes.
    const dropHalves = this.db.prepare(
      `DELETE FROM versions WHERE rowid IN (SELECT v.rowid FROM halves h JOIN versions v ON v.name = h.name AND v.version >= h.version
      WHERE NOT EXISTS (SELECT 1 FROM versions o WHERE o.name = h.other AND o.version >= h.other_version AND o.state <> 'pending'))`,
    );
    while (dropHalves.run([]).changes > 0);

    const select = this.db.prepare(
      `SELECT name, json_group_array(json(json)) AS versions FROM versions WHERE name > ? GROUP BY name ORDER BY name LIMIT ${PAGE}`,
    );
    for (let after: string | undefined = ''; after !== undefined;) {
      const page = select.all([after]) as { name: string; versions: string }[];
      yield page.flatMap(({ versions }) => nameOf(JSON.parse(versions) as ExportedRow[]) ?? []);
      after = page.at(-1)?.name;
    }
  }

  close(): void {
    this.db.close();
  }
}

/** Undefined if the rename that was dropped was the name's first write. */
function nameOf(versions: ExportedRow[]): ExportedName | undefined {
  versions.sort((a, b) => a.version - b.version);
  const last = versions.findLastIndex(({ state }) => state !== 'pending');
  const row = versions[last];
  if (!row) return undefined;
  // An erase has since taken the owner off this version, so the name is blocked as by that erase.
  const isErased = row.state === 'active' && row.ownerId === null;
  return {
    row: isErased ? { ...row, state: 'held', lastWrite: 'erase' } : row,
    past: versions.slice(0, last),
  };
}
