import type { Suspect, Verification } from '@dibs/contract';
import { parseName } from '@dibs/names';
import { exportPages } from './backups/export';
import { accountOf, openAll } from './import';
import { BATCH, type Job } from './job';
import { Placement } from './parts';
import type { Reading } from './readings';
import { Report } from './report';
import { Stage, type Winner } from './stage';

export interface VerifyJob extends Job {
  readonly repair?: boolean | undefined;
  /** When the source was read, if not now. */
  readonly asOf?: string | undefined;
  readonly maxRemovals?: number | undefined;
  readonly acceptUnreadable?: number | undefined;
}

export interface Verified extends Verification {
  readonly sources: readonly Reading[];
  readonly lost: number;
  /** Names that differed, and were left out since they were written after the source was read. */
  readonly newer: number;
  /** The names that a repair takes, or would take, from whoever has them. */
  readonly removals: number;
  /** If a repair wrote nothing because those were too many: its limit, and a few of them. */
  readonly stopped?: { readonly maxRemovals: number; readonly examples: readonly Found[] } | undefined;
}

interface Found {
  readonly kind: string;
  readonly username: string;
  /** By the source, and by dibs. */
  readonly ownerId: string | null;
  readonly holder: string | null;
}

type Suspected = Omit<Winner, 'ownerId'> & Found;

/** More than this is far likelier a short or wrong source than drift. */
const REMOVALS_SHARE = 0.01;
const REMOVALS_MAX = 10_000;
const EXAMPLES = 10;
/** Each repair is a transaction. A full batch of those can outwait a busy shard, and its repeat would not count the ones that were made. */
const REPAIR_BATCH = 100;

/**
 * Names that one side has and the other lacks, or has for another owner. The name or owner of a row that cannot be
 * read would look extra, and a repair would take it away, so those are spared.
 */
const SUSPECTS = [
  `SELECT s.n, s.username, s.owner AS ownerId, s.created AS createdAtUs, a.owner AS holder FROM sorted s LEFT JOIN active a ON a.key = s.key
  WHERE s.winner IS NULL AND a.owner IS NOT s.owner AND s.n > ? ORDER BY s.n`,
  `SELECT a.rowid AS n, a.username, NULL AS ownerId, NULL AS createdAtUs, a.owner AS holder FROM active a
  WHERE NOT EXISTS (SELECT 1 FROM sorted s WHERE s.key = a.key)
  AND NOT EXISTS (SELECT 1 FROM unreadable e WHERE e.key = a.key OR e.owner = a.owner) AND a.rowid > ? ORDER BY a.rowid`,
];
const FOUND = 'SELECT rowid AS n, * FROM found WHERE rowid > ? ORDER BY rowid';

/** Compares both ways, and only then repairs. The registry looks at each suspect again, and drops those that were written meanwhile. */
export async function verify(addresses: readonly string[], job: VerifyJob): Promise<Verified> {
  const { client, repair = false, asOf, acceptUnreadable: accepted = 0 } = job;
  const sources = await openAll(addresses, job);
  const report =
    job.report === undefined
      ? undefined
      : new Report(job.report, ['kind', 'username', 'source_owner_id', 'dibs_owner_id', 'repaired']);
  const source = sources.map(({ label }) => label).join(' ');
  const { id } = await client.beginVerification({ source: source.slice(0, 400), repair, asOf });
  const { stage } = await Stage.of(sources, job, new Placement(await client.keying()));
  try {
    stage.run("CREATE TABLE unreadable AS SELECT * FROM left_out WHERE class = 'unreadable'");
    const unreadable = stage.count('unreadable');
    if ((repair || unreadable > 0) && stage.count('sorted') === 0)
      throw new Error('the source has no readable name: "dibs import --dry-run --report FILE" says why');
    await readRegistry(stage, job);
    const newer = await compare(stage, id, job);

    const removals = stage.count('found WHERE removal');
    const { maxRemovals = Math.min(Math.ceil(stage.count('active') * REMOVALS_SHARE), REMOVALS_MAX) } = job;
    const isStopped = repair && removals > maxRemovals;
    if (repair && !isStopped) await mend(stage, id, job);
    if (report) writeReport(report, stage);

    const examples = stage.query<Found>(
      `SELECT kind, username, ownerId, holder FROM found WHERE removal LIMIT ${EXAMPLES}`,
    );
    return {
      ...(await client.endVerification(id, stage.count('sorted WHERE winner IS NULL'), {
        unreadable,
        accepted,
      })),
      lost: stage.count('sorted s JOIN sorted w ON w.n = s.winner WHERE s.owner <> w.owner'),
      newer,
      sources: stage.readings,
      removals,
      stopped: isStopped ? { maxRemovals, examples } : undefined,
    };
  } finally {
    report?.close();
    stage.discard();
  }
}

async function readRegistry(stage: Stage, { client, show }: VerifyJob): Promise<void> {
  stage.run('CREATE TABLE active (key, username, owner)');
  for await (const { rows, share } of exportPages(client, 'names')) {
    stage.insert(
      'active',
      rows.flatMap(({ state, username, ownerId }) =>
        state === 'active' && username
          ? [[stage.placement.keyOf(parseName(username)), username, ownerId]]
          : [],
      ),
    );
    show(share, 'reading the registry');
  }
  stage.run('CREATE INDEX active_by_key ON active (key)');
}

/** Fills the table `found`, and writes no name. Returns how many suspects the registry dropped. */
async function compare(stage: Stage, id: string, { client, show }: VerifyJob): Promise<number> {
  let dropped = 0;
  show(1, 'comparing');
  stage.run('CREATE INDEX unreadable_by_key ON unreadable (key)');
  stage.run('CREATE INDEX unreadable_by_owner ON unreadable (owner)');
  stage.run('CREATE TABLE found (kind, username, ownerId, createdAtUs, holder, removal, repaired)');
  for (const sql of SUSPECTS) {
    for (const page of stage.pages<Suspected>(sql, BATCH)) {
      const results = await client.reconcile(id, page.map(suspectOf), true);
      dropped += results.filter((result) => !result).length;
      stage.insert(
        'found',
        page.flatMap(({ username, ownerId, createdAtUs, holder }, at) =>
          results[at]
            ? [[results[at].kind, username, ownerId, createdAtUs, holder, results[at].removal, false]]
            : [],
        ),
      );
    }
  }
  return dropped;
}

async function mend(stage: Stage, id: string, { client, show }: VerifyJob): Promise<void> {
  const total = stage.count('found');
  for (const page of stage.pages<Suspected>(FOUND, REPAIR_BATCH)) {
    const results = await client.reconcile(id, page.map(suspectOf));
    const repaired = page.flatMap(({ n }, at) => (results[at]?.repaired ? n : []));
    stage.run(
      'UPDATE found SET repaired = TRUE WHERE rowid IN (SELECT value FROM json_each(?))',
      JSON.stringify(repaired),
    );
    show((page.at(-1)?.n ?? 0) / total, 'repairing');
  }
}

function suspectOf({ ownerId, ...row }: Suspected): Suspect {
  return ownerId === null ? { username: row.username } : accountOf({ ...row, ownerId });
}

function writeReport(report: Report, stage: Stage): void {
  const unreadable =
    "SELECT rowid AS n, 'unreadable' AS kind, username, owner AS ownerId, NULL AS holder, FALSE AS repaired FROM unreadable WHERE rowid > ? ORDER BY rowid";
  for (const sql of [FOUND, unreadable]) {
    for (const page of stage.pages<Suspected & { repaired: number }>(sql, BATCH))
      report.add(
        page.map((row) => [row.kind, row.username, row.ownerId, row.holder, String(row.repaired === 1)]),
      );
  }
}
