import { LIST_PARTS_MAX } from '@dibs/contract';
import { digestOf, type ListParts } from '@dibs/registry';
import type { Database } from '../drivers/database';

/** On the first shard. A part is known by its content and outlives its list's loading, so every call can be repeated. */
export class StoredListParts implements ListParts {
  constructor(private readonly db: Database) {}

  async add(patterns: readonly string[]): Promise<string> {
    const id = digestOf(patterns);
    await this.db.run(`REPLACE INTO list_parts (id, at_us, body) VALUES (?, ${this.db.dialect.nowUs}, ?)`, [
      id,
      JSON.stringify(patterns),
    ]);
    const old = await this.db.query<{ id: string }>(
      `SELECT id FROM list_parts ORDER BY at_us DESC LIMIT ${LIST_PARTS_MAX} OFFSET ${LIST_PARTS_MAX}`,
    );
    for (const part of old) await this.db.run('DELETE FROM list_parts WHERE id = ?', [part.id]);
    return id;
  }

  async read(id: string): Promise<string[] | undefined> {
    const [part] = await this.db.query<{ body: string }>('SELECT body FROM list_parts WHERE id = ?', [id]);
    return part && (JSON.parse(part.body) as string[]);
  }
}
