import { statSync } from 'node:fs';
import type { Account } from '@dibs/contract';
import { pMapIterable } from 'p-map';
import { restore, type Restored, restorePiped } from './backups/restore';
import { BATCH, BATCHES_AT_ONCE, type Job } from './job';
import { countsOf, type Imported, writeReport } from './outcomes';
import { type Part, Placement } from './parts';
import { Report } from './report';
import { exportLinesOf, openSource, type Source } from './sources/open';
import { readingOf } from './sources/options';
import { Stage, type Winner } from './stage';

export interface ImportJob extends Job {
  readonly dryRun?: boolean | undefined;
  readonly restart?: boolean | undefined;
  readonly part?: Part | undefined;
}

const WINNERS =
  'SELECT n, username, owner AS ownerId, created AS createdAtUs FROM sorted WHERE winner IS NULL';

export async function openAll(addresses: readonly string[], job: Job): Promise<Source[]> {
  const inodeOf = (path = ''): number | undefined =>
    path.includes('://') ? undefined : statSync(path, { throwIfNoEntry: false })?.ino;
  const report = inodeOf(job.report);
  if (report && addresses.some((address) => inodeOf(address) === report))
    throw new Error('--report would overwrite a source');
  return Promise.all(addresses.map((address) => openSource(address, job)));
}

export async function importFrom(addresses: readonly string[], job: ImportJob): Promise<Imported | Restored> {
  const { client, dryRun = false, restart = false, part, encoding } = job;
  const { registryId } = await client.status();
  const sources = await openAll(addresses, job);
  const [only] = sources;
  if (sources.length === 1 && only && 'exportLines' in only) {
    if (part) throw new Error('an export is restored whole, by one command: leave out --part');
    const [path = ''] = addresses;
    return only.identity
      ? restore(() => exportLinesOf(path, encoding), job)
      : restorePiped(only.exportLines, job);
  }

  const report =
    job.report === undefined
      ? undefined
      : new Report(job.report, ['source', 'line', 'class', 'username', 'owner_id', 'reason', 'suggestion']);
  const placement = new Placement(await client.keying(), part);
  const resumeAs = dryRun ? undefined : { job: [registryId, part, readingOf(job)], restart };
  const { stage, resumed } = await Stage.of(sources, job, placement, resumeAs);
  let isResumable = !dryRun && sources.every((source) => source.identity);
  try {
    await send(stage, job);
    if (report) await writeReport(report, stage, sources, job);
    isResumable = false;
    return { ...countsOf(stage), resumed, sources: stage.readings };
  } finally {
    report?.close();
    if (isResumable) stage.close();
    else stage.discard();
  }
}

export function accountOf({ username, ownerId, createdAtUs }: Winner): Account {
  return { username, ownerId, createdAtUs: createdAtUs ?? undefined };
}

async function send(stage: Stage, { client, dryRun, show }: ImportJob): Promise<void> {
  const total = stage.count('sorted');
  const [{ sent } = { sent: 0 }] = stage.query<{ sent: number }>(
    'SELECT COALESCE(MAX(n), 0) AS sent FROM outcomes',
  );
  const answers = pMapIterable(
    stage.pages<Winner>(`${WINNERS} AND n > ?`, BATCH, sent),
    async (page) => ({ page, results: await client.importAccounts(page.map(accountOf), dryRun) }),
    { concurrency: BATCHES_AT_ONCE },
  );
  // They come in order, so the highest outcome is where a later run goes on.
  for await (const { page, results } of answers) {
    const last = page.length - 1;
    // A plain success is not recorded, except for a page's last row.
    const rows = results.flatMap(({ class: name, reason, displaced }, at) =>
      name === 'imported' && !displaced && at < last
        ? []
        : [[page[at]?.n, name, reason, displaced?.username, displaced?.ownerId]],
    );
    stage.insert('outcomes', rows);
    show((page.at(-1)?.n ?? 0) / total, dryRun ? 'trying' : 'importing');
  }
}
