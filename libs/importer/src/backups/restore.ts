import { createWriteStream, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type DibsAdmin, shareBefore } from '@dibs/client';
import { BATCH_MAX } from '@dibs/contract';
import pMap from 'p-map';
import { BATCHES_AT_ONCE, inBatches, type Job } from '../job';
import { exportLinesOf } from '../sources/open';
import { type ExportEntry, type ExportSummary, readExport } from './export-file';

/** A character of JSON takes up to 3 bytes, and a request may have 1 MiB. */
const BATCH_LENGTH_MAX = 300_000;

export interface Restored {
  readonly rows: number;
  readonly restored: number;
  readonly alreadyThere: number;
}

export type RestoreJob = Pick<Job, 'show'> & {
  readonly client: Pick<DibsAdmin, 'restore' | 'importRules'>;
  readonly dryRun?: boolean | undefined;
};

/** Reads the export twice: a bad line stops it before anything is written. Safe to repeat, and to take up after a kill. */
export async function restore(
  open: () => AsyncIterable<string>,
  { client, show, dryRun }: RestoreJob,
): Promise<Restored> {
  show(0, 'checking the export');
  const { salt, keyVersion, exportId, rules, lists, keys, migrating, rows } = await summaryOf(open());
  if (dryRun) return { rows, restored: 0, alreadyThere: 0 };
  const key = { salt, exportId };
  if ((await client.restore('begin', { ...key, keyVersion })).done)
    return { rows, restored: 0, alreadyThere: rows };

  async function* entries(): AsyncIterable<ExportEntry> {
    if ((yield* readExport(open())).exportId !== exportId)
      throw new Error('the export changed while it was read');
  }
  let restored = 0;
  const load = async (batch: ExportEntry[]): Promise<void> => {
    const [names, audit] = [
      batch.filter((entry) => 'row' in entry),
      batch.flatMap((entry) => ('audit' in entry ? entry.audit : [])),
    ];
    const answer = await client.restore('rows', { ...key, rows: names, audit });
    restored += answer.restored;
    show(names[0] ? shareBefore(names[0].row.nameId) : 1, 'restoring');
  };
  try {
    await pMap(inRequests(entries()), load, { concurrency: BATCHES_AT_ONCE });
    for await (const batch of inRequests(rules))
      await client.restore('rows', { ...key, rows: [], rules: batch });
    for (const list of lists) await client.importRules(list);
    await client.restore('finish', { ...key, migrating, keys });
  } catch (cause) {
    const remedy = 'Import the same export again to go on, or discard it with "dibs restore abort".';
    throw new Error(`the restore stopped halfway: ${(cause as Error).message}\n${remedy}`, { cause });
  }
  return { rows, restored, alreadyThere: rows - restored };
}

/** A pipe can be read only once, so its lines go through a private file. */
export async function restorePiped(
  lines: AsyncIterable<string>,
  job: RestoreJob & Pick<Job, 'workDir'>,
): Promise<Restored> {
  mkdirSync(job.workDir, { recursive: true });
  const folder = mkdtempSync(join(job.workDir, 'dibs-restore-'));
  try {
    const path = join(folder, 'export.jsonl');
    await pipeline(async function* () {
      for await (const line of lines) yield `${line}\n`;
    }, createWriteStream(path));
    return await restore(() => exportLinesOf(path), job);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function summaryOf(lines: AsyncIterable<string>): Promise<ExportSummary> {
  for (const reading = readExport(lines); ;) {
    const step = await reading.next();
    if (step.done) return step.value;
  }
}

function inRequests<T>(items: AsyncIterable<T> | Iterable<T>): AsyncIterable<T[]> {
  return inBatches(items, BATCH_MAX, (item) => JSON.stringify(item).length / BATCH_LENGTH_MAX);
}
