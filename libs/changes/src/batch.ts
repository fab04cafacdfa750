import { type NameId, type PackedIds, unpackIds } from '@dibs/names';
import type { Row } from '@dibs/registry';
import { type Position, rowColumns, type SlotRanges, slotRanges } from '@dibs/store';
import { z } from 'zod';

export interface LogRecord {
  readonly offset: number;
  readonly value: Buffer | null;
  /** The end of a transaction, which Connect writes if it delivers exactly once. It only takes up an offset. */
  readonly isMarker?: boolean;
}

/** Changes are missing from the log. All of them committed after the heartbeat `since`. */
export interface Hole {
  readonly cause: string;
  readonly since: Pick<Position, 'beat' | 'beatAtUs'>;
}

export interface Batch {
  readonly rows: readonly Row[];
  /** Of those rows, and of the ones that were written in bulk, which the log leaves out. */
  readonly ids: readonly NameId[];
  /** The slots listed by the heartbeat `position.beat`, if it is new in this batch. */
  readonly openSlots: SlotRanges | undefined;
  /** The first hole in this batch. */
  readonly hole: Hole | undefined;
  readonly unreadable: readonly LogRecord[];
  readonly position: Position;
}

const heartbeatColumns = z.object({
  registry_id: z.string(),
  beat: z.int(),
  beat_at_us: z.int(),
  open_slots: z.string().transform((json) => slotRanges.parse(JSON.parse(json))),
});

const bulkColumns = z
  .object({ ids: z.hex().refine(({ length }) => length % 32 === 0) })
  .transform(({ ids }) => unpackIds(Buffer.from(ids, 'hex').toString('latin1') as PackedIds));

/** Reads the records that follow `from`, and notices whatever should have come between them. */
export function advance(from: Position, records: readonly LogRecord[], registryId: string): Batch {
  let { offset, beat, beatAtUs } = from;
  let openSlots: SlotRanges | undefined;
  let hole: Hole | undefined;
  const rows: Row[] = [];
  const ids: NameId[] = [];
  const unreadable: LogRecord[] = [];
  const missing = (cause: string): void => {
    hole ??= { cause, since: { beat, beatAtUs } };
  };

  for (const record of records) {
    if (record.offset !== offset) missing(`offset ${offset} was followed by ${record.offset}`);
    offset = record.offset + 1;
    if (record.isMarker) continue;

    const change = decode(record, registryId);
    if (!change) {
      unreadable.push(record);
      missing(`the record at offset ${record.offset} is unreadable`);
    } else if (Array.isArray(change)) {
      for (const id of change) ids.push(id);
    } else if ('id' in change) {
      rows.push(change);
      ids.push(change.id);
    } else if (change.beat > beat) {
      // Lower numbers are a restarted connector's replay.
      if (change.beat > beat + 1) missing(`heartbeat ${beat} was followed by ${change.beat}`);
      ({ beat, beat_at_us: beatAtUs, open_slots: openSlots } = change);
    }
  }
  return { rows, ids, openSlots, hole, unreadable, position: { offset, beat, beatAtUs } };
}

function decode(
  { value }: LogRecord,
  registryId: string,
): Row | NameId[] | z.infer<typeof heartbeatColumns> | undefined {
  try {
    const columns = JSON.parse(String(value)) as object;
    if ('id' in columns) return rowColumns.parse(columns);
    if ('ids' in columns) return bulkColumns.parse(columns);
    const heartbeat = heartbeatColumns.parse(columns);
    return heartbeat.registry_id === registryId ? heartbeat : undefined;
  } catch {
    return undefined;
  }
}
