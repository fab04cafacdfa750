import { randomUUID } from 'node:crypto';
import type { Difference, Verification } from '@dibs/contract';
import { idToHex } from '@dibs/names';
import { type Finding, isoTime, type VerificationEnd, type Verifications } from '@dibs/registry';
import type { Database } from '../drivers/database';

interface Columns {
  id: string;
  source: string;
  began_at_us: number;
  as_of_us: number;
  repair: number;
  names: number | null;
  unreadable: number;
  accepted: number;
}

/** Every comparison with a source, and the ids that differed. It keeps no text, so an erase has nothing to find here. */
export class VerificationLog implements Verifications {
  constructor(private readonly db: Database) {}

  async begin(source: string, repair: boolean, asOfUs?: number): Promise<string> {
    const id = randomUUID();
    const { nowUs } = this.db.dialect;
    await this.db.run(
      `INSERT INTO verifications (id, source, began_at_us, as_of_us, repair) VALUES (?, ?, ${nowUs}, COALESCE(?, ${nowUs}), ?)`,
      [id, source, asOfUs ?? null, Number(repair)],
    );
    return id;
  }

  async record(id: string, findings: readonly Finding[]): Promise<void> {
    if (findings.length === 0) return;
    await this.db.run(
      `REPLACE INTO differences (verification, name_id, kind, repaired) VALUES ${findings.map(() => '(?, UNHEX(?), ?, ?)').join()}`,
      findings.flatMap((one) => [id, idToHex(one.id), one.kind, Number(one.repaired)]),
    );
  }

  async end(id: string, { names, unreadable, accepted }: VerificationEnd): Promise<void> {
    await this.db.allOrNothing(
      [['UPDATE verifications SET names = ? WHERE id = ?', [names, id]]],
      [
        [
          'REPLACE INTO unreadable_rows (verification, found, accepted) VALUES (?, ?, ?)',
          [id, unreadable, accepted],
        ],
      ],
    );
  }

  async sourceAge(id: string): Promise<() => number> {
    const askedAt = performance.now();
    const [run] = await this.db.query<Columns & { now_us: number }>(
      `SELECT began_at_us, as_of_us, ${this.db.dialect.nowUs} AS now_us FROM verifications WHERE id = ?`,
      [id],
    );
    if (!run) throw new RangeError('there is no such verification');
    // A time that the operator gave is on no shard's clock, so this process's is the nearest to it.
    if (run.as_of_us !== run.began_at_us) return () => Date.now() * 1000 - run.as_of_us;
    return () => run.now_us - run.as_of_us + (performance.now() - askedAt) * 1000;
  }

  async find(id: string): Promise<Verification | undefined> {
    return (await this.select('WHERE id = ?', [id]))[0];
  }

  latest(count: number): Promise<Verification[]> {
    return this.select(`ORDER BY began_at_us DESC LIMIT ${count}`);
  }

  private async select(clause: string, values: string[] = []): Promise<Verification[]> {
    const runs = await this.db.query<Columns>(
      `SELECT v.*, COALESCE(found, 0) AS unreadable, COALESCE(accepted, 0) AS accepted
      FROM verifications v LEFT JOIN unreadable_rows ON verification = id ${clause}`,
      values,
    );
    return Promise.all(
      runs.map(async ({ id, source, began_at_us, as_of_us, repair, names, unreadable, accepted }) => {
        const counts = await this.db.query<{ kind: string; found: number; repaired: number }>(
          'SELECT kind, COUNT(*) AS found, COUNT(NULLIF(repaired, 0)) AS repaired FROM differences WHERE verification = ? GROUP BY kind',
          [id],
        );
        const found = (kind: Difference['kind']): number =>
          counts.find((count) => count.kind === kind)?.found ?? 0;
        return {
          id,
          source,
          beganAt: isoTime(began_at_us),
          asOf: isoTime(as_of_us),
          repair: repair === 1,
          names,
          missing: found('missing'),
          extra: found('extra'),
          otherOwner: found('other_owner'),
          repaired: counts.reduce((sum, { repaired }) => sum + repaired, 0),
          unreadable,
          accepted,
          clean: names !== null && counts.length === 0 && unreadable <= accepted,
        };
      }),
    );
  }
}
