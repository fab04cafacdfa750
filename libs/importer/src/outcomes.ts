// What became of each row of an import.
import { IMPORT_CLASSES, type ImportClass } from '@dibs/contract';
import type { Job } from './job';
import { offerer } from './offers';
import type { Reading } from './readings';
import type { Report } from './report';
import type { Source } from './sources/open';
import type { Stage } from './stage';

/**
 * Every row is in exactly one class, or `deleted`. `displaced` counts accounts of other imports, which lost to older ones, and
 * `undated` the rows that were taken without their time, since it could not be read.
 */
export type Imported = Record<ImportClass | 'rows' | 'deleted' | 'displaced' | 'undated', number> & {
  readonly resumed: boolean;
  readonly sources: readonly Reading[];
};

/** A row that lost its name within the sources follows its winner, if that is the same owner. A winner with no outcome was imported. */
const CLASSIFIED = `SELECT s.n, s.source, s.line, s.username, s.owner, s.undated, o.displaced_username, o.displaced_owner, s.winner IS NULL AS wins,
    CASE WHEN s.winner IS NULL THEN COALESCE(o.class, 'imported') WHEN s.owner = w.owner AND o.class IS NOT 'lost' THEN 'alreadyThere' ELSE 'lost' END AS class,
    CASE WHEN s.winner IS NULL OR s.owner = w.owner THEN o.reason ELSE 'owner ' || w.owner || ' comes first with ' || w.username END AS reason
  FROM sorted s LEFT JOIN sorted w ON w.n = s.winner LEFT JOIN outcomes o ON o.n = COALESCE(s.winner, s.n)`;

interface Classified {
  n: number;
  source: number;
  line: number;
  username: string;
  owner: string;
  class: ImportClass | 'deleted';
  reason: string | null;
  undated?: string | null;
  wins: number;
  displaced_username: string | null;
  displaced_owner: string | null;
}

export function countsOf(stage: Stage): Omit<Imported, 'resumed' | 'sources'> {
  const counts = Object.fromEntries(IMPORT_CLASSES.map((name) => [name, 0])) as Record<ImportClass, number>;
  for (const found of stage.query<{ class: ImportClass; n: number }>(
    `SELECT class, COUNT(*) AS n FROM (${CLASSIFIED}) GROUP BY class`,
  ))
    counts[found.class] = found.n;
  counts.unreadable += stage.count("left_out WHERE class = 'unreadable'");
  return {
    rows: stage.count('sorted') + stage.count('left_out'),
    ...counts,
    deleted: stage.count("left_out WHERE class = 'deleted'"),
    displaced: stage.count('outcomes WHERE displaced_owner NOT NULL'),
    undated: stage.count('sorted WHERE undated NOT NULL'),
  };
}

export async function writeReport(
  report: Report,
  stage: Stage,
  sources: readonly Source[],
  job: Job,
): Promise<void> {
  const leftOut =
    'SELECT rowid AS n, source, line, username, owner, class, reason FROM left_out WHERE rowid > ?';
  const notable = `SELECT * FROM (${CLASSIFIED}) WHERE n > ? AND (class IN ('grandfathered', 'lost', 'unreadable') OR undated NOT NULL OR (wins AND displaced_owner NOT NULL)) ORDER BY n`;
  const offer = await offerer(stage, job);
  job.show(1, 'writing the report');
  for (const sql of [leftOut, notable]) {
    for (const found of stage.pages<Classified>(sql, 100)) {
      const rows = found.flatMap((row) => {
        const own = {
          ...row,
          place: [sources[row.source]?.label, row.line],
          reason: [row.reason, row.undated && `undated: ${row.undated}`].filter(Boolean).join('; '),
        };
        const reason = `owner ${row.owner} comes first with ${row.username}`;
        const displaced = {
          place: ['an earlier import', null],
          class: 'lost',
          username: row.displaced_username ?? '',
          owner: row.displaced_owner,
          reason,
        };
        return [
          ...(['imported', 'alreadyThere'].includes(row.class) && !row.undated ? [] : [own]),
          ...(row.wins && row.displaced_owner ? [displaced] : []),
        ];
      });
      const offers = await offer(rows.map((row) => (row.class === 'lost' ? row.username : undefined)));
      report.add(
        rows.map((row, at) => [...row.place, row.class, row.username, row.owner, row.reason, offers[at]]),
      );
    }
  }
}
