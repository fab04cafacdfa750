import { createWriteStream, existsSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { pipeline } from 'node:stream/promises';
import {
  exportLines,
  importFrom,
  type ImportJob,
  type Job,
  type Reading,
  type Verified,
  verify as compare,
  type VerifyJob,
} from '@dibs/importer';
import { connect } from './connect';
import { type Format, print, withProgress } from './output';
import { showReadings } from './readings';
import { verificationLine } from './status';

type Options<Full> = Format & Omit<Full, 'client' | 'show' | 'onRead' | 'workDir'> & { workDir?: string };

/** Long jobs outlast an outage of about a minute. */
const PATIENT = { retries: 30 };

async function run<Full extends Job, Result>(
  work: (sources: string[], job: Full) => Promise<Result>,
  sources: string[],
  options: Options<Full>,
): Promise<Result> {
  // A wrong address or key should not take that long to show.
  await connect('admin').status();
  return withProgress((show) =>
    work(sources, {
      workDir: tmpdir(),
      ...options,
      client: connect('admin', PATIENT),
      show,
      onRead: (readings: readonly Reading[]) => showReadings(readings, options),
    } as unknown as Full),
  );
}

export async function importSources(sources: string[], options: Options<ImportJob>): Promise<void> {
  const result = await run(importFrom, sources, options);
  const counts =
    'restored' in result
      ? options.dryRun
        ? ['the export is whole']
        : [`${result.restored} restored`, `${result.alreadyThere} already there`]
      : [
          `${result.imported} imported`,
          `${result.grandfathered} grandfathered`,
          `${result.alreadyThere} already there`,
          `${result.lost} lost a collision`,
          `${result.unreadable} unreadable`,
          ...(result.deleted > 0 ? [`${result.deleted} left out as deleted`] : []),
        ];
  const lines = [`${result.rows} rows: ${counts.join(', ')}`];
  if ('lost' in result) {
    if (result.resumed)
      lines.unshift('went on from where an earlier run stopped (--restart reads the sources again)');
    if (result.displaced > 0)
      lines.push(`${result.displaced} names of an earlier import went to older accounts`);
    if (result.undated > 0)
      lines.push(`${result.undated} rows count as undated, since their time cannot be read`);
    if (result.lost + result.unreadable + result.displaced + result.undated > 0 && !options.report)
      lines.push('--report FILE lists the rows that need attention');
    if (result.rows > 0 && result.unreadable === result.rows) process.exitCode = 1;
  }
  if (options.dryRun) lines.push('this was a dry run: nothing was written');
  print(options, result, lines);
}

export async function verify(sources: string[], options: Options<VerifyJob>): Promise<void> {
  const result = await run(compare, sources, options);
  const { missing, extra, otherOwner, repaired, lost, newer, unreadable, accepted } = result;
  const unrepaired = missing + extra + otherOwner - repaired;
  if (unrepaired > 0 || unreadable > accepted) process.exitCode = 1;
  const lines = [verificationLine(result)];
  if (lost + unreadable > 0)
    lines.push(`not compared: ${lost} rows that lost a collision, ${unreadable} unreadable`);
  if (newer > 0)
    lines.push(`not compared: ${newer} names that differ, but were written after the source was read`);
  if (options.repair && !result.stopped && unrepaired > 0)
    lines.push(`not repaired: ${unrepaired} names that are erased, or that support has locked or taken away`);
  if (unreadable > accepted) {
    lines.push(
      'Strangers could take the names in the unreadable rows. "dibs import --dry-run --report FILE" gives their lines.',
      `Correct them, or give them up with --accept-unreadable ${unreadable}.`,
    );
  }
  print(options, result, [...lines, ...stoppedLines(result)]);
}

function stoppedLines({ stopped, removals }: Verified): string[] {
  if (!stopped) return [];
  return [
    `nothing was repaired: that would take away ${removals} names, and the limit is ${stopped.maxRemovals}. Among them:`,
    ...stopped.examples.map(
      ({ username, holder, ownerId }) =>
        `  ${username}: from ${holder === null ? 'its hold' : `owner ${holder}`}${ownerId === null ? '' : ` to owner ${ownerId}`}`,
    ),
    `Is the source whole? --report FILE lists them all. If they are to go, give --max-removals ${removals}.`,
  ];
}

export async function exportAll(file = '-'): Promise<void> {
  await connect('admin').status();
  const writeTo = (target: NodeJS.WritableStream): Promise<void> =>
    withProgress((show) => pipeline(exportLines(connect('admin', PATIENT), show), target));
  if (file === '-') return writeTo(process.stdout);

  const refuseToOverwrite = (): void => {
    if (existsSync(file)) throw new Error(`${file} exists, and an export never overwrites a file`);
  };
  refuseToOverwrite();
  // Half a backup must not pass for a whole one, so the file gets its name last. It holds personal data.
  const partial = `${file}.${process.pid}.partial`;
  process.once('exit', () => rmSync(partial, { force: true }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
  await writeTo(createWriteStream(partial, { mode: 0o600, flush: true }));
  refuseToOverwrite();
  renameSync(partial, file);
}

export async function abortRestore(format: Format): Promise<void> {
  const { migration } = await connect('admin').status();
  const aborted = !('mode' in migration) || migration.mode === 'restoring';
  if (aborted) await connect('admin', PATIENT).abortRestore();
  print(format, { aborted }, [
    aborted ? 'the restore is discarded, and the registry has no names' : 'no restore is under way',
  ]);
}

export async function beginMigration(format: Format): Promise<void> {
  print(format, await connect('admin').migration('begin'), [
    'migrating: mirror your writes, then import. No name reads available until finish',
  ]);
}

export async function finishMigration(format: Format): Promise<void> {
  print(format, await connect('admin').migration('finish'), ['finished: dibs is the authority']);
}
