import type { Row, Sighting } from '@dibs/registry';
import type { Value } from '../drivers/database';
import type { Fence } from '../slots/fence';
import type { SlotRanges } from '../slots/slot-map';
import { rowColumns, selectRow } from './columns';

/** The rows that `source` selects, if the shard holds these slots. */
export async function sightingsIn(
  fence: Fence,
  slots: SlotRanges,
  source: string,
  values?: Value[],
): Promise<Sighting<Row>[]> {
  const { rows, nowUs } = await fence.read(slots, selectRow('n'), source, values);
  return rows.map((columns) => ({ row: rowColumns.parse(columns), nowUs }));
}
