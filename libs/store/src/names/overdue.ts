import type { Overdue, Row, Sighting } from '@dibs/registry';
import type { Database } from '../drivers/database';
import { type Fence, idIsIn } from '../slots/fence';
import { rangesOf } from '../slots/slot-map';
import { DUE } from './columns';
import { sightingsIn } from './sightings';

/** A large shard has a million holds, so each call looks at only so many of them. */
const EXPIRING_PAGE = 5000;

/** Finds one shard's work for the sweeper. */
export class OverdueRows {
  private readonly byChange: string;
  /** The version from which the next look at the expiring rows goes on. */
  private from = 0;

  constructor(
    private readonly db: Database,
    private readonly fence: Fence,
  ) {
    this.byChange = `username_index ${db.dialect.useIndex('names_by_change')}`;
  }

  find({ kind, forUs, limit }: Overdue): Promise<Sighting<Row>[]> {
    const before = `${this.db.dialect.nowUs} - ${forUs}`;
    return kind === 'pending'
      ? this.where(`${DUE.pending} AND version < ${before}`, limit)
      : this.expired(before, limit);
  }

  private async expired(before: string, limit: number): Promise<Sighting<Row>[]> {
    const ahead = `${DUE.expiring} AND version >= ${this.from}`;
    const [last] = await this.db.query<{ version: number }>(
      `SELECT version FROM ${this.byChange} WHERE ${ahead} ORDER BY version LIMIT 1 OFFSET ${EXPIRING_PAGE}`,
    );
    const until = last ? `AND version <= ${last.version}` : '';
    const found = await this.where(`${ahead} ${until} AND expires_at_us < ${before}`, limit);
    if (found.length < limit) this.from = last ? last.version + 1 : 0;
    return found;
  }

  /** The inner query reads only the index. Most often it finds nothing, and then the fence need not be read. */
  private async where(condition: string, limit: number): Promise<Sighting<Row>[]> {
    const ids = `SELECT id FROM ${this.byChange} WHERE ${condition}`;
    if ((await this.db.query(`${ids} LIMIT 1`)).length === 0) return [];
    const slots = rangesOf((await this.fence.heldSlots()).held);
    const source = `(${ids} AND ${idIsIn(slots)} LIMIT ${limit}) found JOIN username_index USING (id)`;
    return sightingsIn(this.fence, slots, source);
  }
}
