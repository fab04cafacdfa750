// From a source's entries to a stage's rows.
import { parseName, storageRefusal } from '@dibs/names';
import { isoTime, ownerRank } from '@dibs/registry';
import type { Job } from './job';
import type { Reading } from './readings';
import { DateEvidence } from './sources/date-evidence';
import type { Entry } from './sources/entry';
import type { Source } from './sources/open';
import type { Stage } from './stage';

const WRITE_BATCH = 5000;
const EXAMPLES = 3;

const shown = (text: string): string => text.slice(0, 300).toWellFormed().replaceAll('\0', '\\0');

export async function stageSource(
  stage: Stage,
  number: number,
  source: Source,
  { show, dateOrder }: Job,
): Promise<Reading> {
  if (!('read' in source))
    throw new Error(`${source.label} is an export of dibs, which can only be imported, and by itself`);
  const dates = new DateEvidence();
  const waiting = { entries: [] as unknown[][], left_out: [] as unknown[][] };
  const flush = (): void =>
    Object.entries(waiting).forEach(([table, rows]) => stage.insert(table, rows.splice(0)));

  function add({ line, username: typed, ownerId, created, undated, fault, deleted }: Entry): void {
    const name = parseName(typed);
    const key = stage.placement.keyOf(name);
    const reason = deleted ? 'the source marks it as deleted' : (fault ?? storageRefusal(name)?.message.en);
    if (reason) {
      if (stage.placement.has(line))
        waiting.left_out.push([
          number,
          line,
          shown(typed),
          shown(ownerId),
          shown(key),
          deleted ? 'deleted' : 'unreadable',
          shown(reason),
        ]);
      return;
    }
    const place = stage.placement.placeOf(key);
    const [dmy, mdy] = typeof created === 'object' ? [created.dmy, created.mdy] : [created, created];
    if (place !== undefined)
      waiting.entries.push([
        number,
        line,
        name.username,
        ownerId,
        key,
        place,
        ownerRank(ownerId),
        dmy,
        mdy,
        undated && shown(undated),
      ]);
  }

  let count = 0;
  const mapping = await source.read((entries) => {
    for (const entry of entries) {
      dates.note(entry);
      add(entry);
    }
    count += entries.length;
    if (waiting.entries.length + waiting.left_out.length >= WRITE_BATCH) flush();
    show(0, `reading: ${count} rows`);
  });
  flush();

  if (dates.any) {
    const order = dateOrder ?? dates.order(source.label);
    stage.run(
      `UPDATE entries SET undated = 'its date is not in the order ${order}' WHERE source = ? AND ${order} IS NULL AND COALESCE(dmy, mdy) NOT NULL`,
      number,
    );
    stage.run(`UPDATE entries SET dmy = ${order} WHERE source = ? AND dmy IS NOT mdy`, number);
  }
  const examples = stage
    .query<{ line: number; username: string; ownerId: string; us: number | null }>(
      `SELECT line, username, owner AS ownerId, dmy AS us FROM entries WHERE source = ? LIMIT ${EXAMPLES}`,
      number,
    )
    .map(({ line, username, ownerId, us }) => ({
      line,
      username,
      ownerId,
      createdAt: us === null ? null : isoTime(us),
    }));
  return { source: source.label, ...mapping, examples };
}
