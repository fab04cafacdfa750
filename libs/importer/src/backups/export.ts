import { type DibsAdmin, shareBefore } from '@dibs/client';
import type { AuditPage, ExportedRow, ExportPage } from '@dibs/contract';
import { isRecentRename } from '@dibs/registry';
import type { Show } from '../job';
import { EXPORT_MARK } from '../sources/open';
import { type ExportedName, RecentRenames } from './recent-renames';

export const FORMAT_VERSION = 1;

type ExportCalls = Pick<DibsAdmin, 'exportHead' | 'exportPage' | 'audit'>;

export async function* exportPages(
  client: Pick<ExportCalls, 'exportPage'>,
  ...[table, after, within]: Parameters<ExportCalls['exportPage']>
): AsyncIterable<ExportPage & { share: number }> {
  let asked = client.exportPage(table, after, within);
  for (;;) {
    const page = await asked;
    if (page.next) (asked = client.exportPage(table, page.next, within)).catch(() => undefined);
    yield { ...page, share: page.next ? shareBefore(page.next) : 1 };
    if (!page.next) return;
  }
}

/**
 * JSON Lines: a head, each name followed by its past versions as `{"past": …}`, the audit log as `{"audit": …}`, and a count, so that a cut-off file
 * shows. It has every write that was acknowledged before it began, and each rename whole or not at all.
 */
export async function* exportLines(client: ExportCalls, show: Show): AsyncIterable<string> {
  const { sinceUs, ...head } = await client.exportHead();
  yield `${JSON.stringify({ [EXPORT_MARK]: FORMAT_VERSION, ...head })}\n`;

  let count = 0;
  const linesOf = ({ row, past }: ExportedName): string => {
    count += 1 + past.length;
    return [row, ...past.map((one) => ({ past: one }))].map((line) => `${JSON.stringify(line)}\n`).join('');
  };
  const isRecent = ({ row, past }: ExportedName): boolean =>
    [row, ...past].some((version) => isRecentRename(version, sinceUs));

  const recent = new RecentRenames();
  try {
    for await (const { names, halves, share } of namePages(client, sinceUs)) {
      recent.add(names.filter(isRecent), halves);
      yield names
        .filter((name) => !isRecent(name))
        .map(linesOf)
        .join('');
      show(share, 'exporting');
    }
    for (const names of recent.whole()) yield names.map(linesOf).join('');
  } finally {
    recent.close();
  }
  for (let page: AuditPage | undefined; !page || page.next;) {
    page = await client.audit({ after: page?.next });
    count += page.entries.length;
    yield page.entries.map((audit) => `${JSON.stringify({ audit })}\n`).join('');
  }
  yield `${JSON.stringify({ rows: count })}\n`;
}

/** A page's history is read after its names, so it has every version before theirs. Later ones are left out. */
async function* namePages(
  client: ExportCalls,
  sinceUs: number,
): AsyncIterable<{ names: ExportedName[]; halves: ExportPage['halves']; share: number }> {
  let after: string | undefined;
  for await (const page of exportPages(client, 'names', undefined, { sinceUs })) {
    const until = page.rows.at(-1)?.nameId;
    if (!until) return;
    const names = new Map(page.rows.map((row) => [row.nameId, { row, past: [] as ExportedRow[] }]));
    const halves = [...page.halves];
    const isPast = ({ nameId, version }: Pick<ExportedRow, 'nameId' | 'version'>): boolean =>
      version < (names.get(nameId)?.row.version ?? 0);
    for await (const history of exportPages(client, 'history', after, { until, sinceUs })) {
      for (const row of history.rows.filter(isPast)) names.get(row.nameId)?.past.push(row);
      halves.push(...history.halves.filter(isPast));
    }
    after = `${until}-${Number.MAX_SAFE_INTEGER}`;
    yield { names: [...names.values()], halves, share: page.share };
  }
}
