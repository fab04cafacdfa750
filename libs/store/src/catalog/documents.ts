import { type SharedDocument, Unavailable } from '@dibs/registry';
import type { z } from 'zod';
import type { Database } from '../drivers/database';

/** Each has a row on every shard from the start. */
export const DOCUMENT_NAMES = ['rules', 'lists', 'keys', 'mode', 'salt', 'shards', 'reshard'] as const;
type Name = (typeof DOCUMENT_NAMES)[number];

export const DOCUMENT_POLL_MS = 1000;
const WRITE_ATTEMPTS = 10;

interface Edition {
  readonly version: number;
  /** JSON. */
  readonly body: string;
}

/**
 * The parts of the catalog that change. The first shard decides each change. Every shard keeps a copy and the highest
 * version wins, so a node can start, and follow them, while any one shard answers.
 */
export class Documents {
  private readonly editions = new Map<Name, Edition>();
  private readonly listeners: { name: Name; notify: (body: string) => void }[] = [];

  constructor(
    private readonly decider: Database,
    private readonly registryId: string,
  ) {}

  /** `schema` must make its first value out of undefined. */
  open<T>(name: Name, schema: z.ZodType<T>): SharedDocument<T> {
    const parse = (body = 'null'): T => schema.parse(JSON.parse(body) ?? undefined);
    let current = parse(this.editions.get(name)?.body);
    this.listeners.push({ name, notify: (body) => (current = parse(body)) });
    return {
      get current() {
        return current;
      },
      watch: (listener) => {
        this.listeners.push({ name, notify: () => listener(current) });
        listener(current);
      },
      read: async () => parse((await this.read(this.decider, name)).body),
      change: async (edit) => {
        for (let attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
          const { version, body, nowUs } = await this.read(this.decider, name);
          const [answer, next] = edit(parse(body), nowUs);
          if (
            next === undefined ||
            (await this.write(this.decider, name, { version: version + 1, body: JSON.stringify(next) }))
          )
            return answer;
        }
        throw new Unavailable(`the catalog's ${name} kept changing during the write`);
      },
    };
  }

  /** Takes the shard's copies that are newer, and renews those that are older. */
  async exchange(db: Database): Promise<void> {
    const copies = await db.query<{ name: Name; version: number }>(
      'SELECT name, version FROM documents WHERE registry_id = ?',
      [this.registryId],
    );
    if (copies.length === 0) throw new Unavailable(`shard ${db.label} belongs to another registry`);
    for (const { name, version } of copies) {
      const known = this.editions.get(name);
      if (version > (known?.version ?? 0)) await this.read(db, name);
      else if (known && version < known.version) await this.write(db, name, known);
    }
  }

  private async read(db: Database, name: Name): Promise<Edition & { nowUs: number }> {
    const [row] = await db.query<Edition & { nowUs: number }>(
      `SELECT version, body, ${db.dialect.nowUs} AS nowUs FROM documents WHERE name = ? AND registry_id = ?`,
      [name, this.registryId],
    );
    if (!row) throw new Unavailable(`shard ${db.label} belongs to another registry`);
    this.accept(name, row);
    return row;
  }

  /** Only ever upward, which on the first shard is also the compare-and-set. */
  private async write(db: Database, name: Name, edition: Edition): Promise<boolean> {
    const sql =
      'UPDATE documents SET version = ?, body = ? WHERE name = ? AND registry_id = ? AND version < ?';
    const written =
      (await db.run(sql, [edition.version, edition.body, name, this.registryId, edition.version])) > 0;
    if (written) this.accept(name, edition);
    return written;
  }

  private accept(name: Name, edition: Edition): void {
    if (edition.version <= (this.editions.get(name)?.version ?? 0)) return;
    this.editions.set(name, edition);
    for (const listener of this.listeners) if (listener.name === name) listener.notify(edition.body);
  }
}
