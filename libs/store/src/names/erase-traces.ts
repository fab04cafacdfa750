import { setTimeout as sleep } from 'node:timers/promises';
import { Unavailable } from '@dibs/registry';
import { eraseFromAudit } from '../catalog/audit';
import type { Database } from '../drivers/database';
import type { Fence, SlotState } from '../slots/fence';
import { PERSONAL } from './columns';

const PAGE = 1000;
const FROZEN_WAIT_MS = 50;
const FROZEN_WAITS_MAX = 120;

/** No router reads these. A copy gets a new version, so that a mover that is still at work compares it again. */
const LEFT_BEHIND: readonly SlotState[] = ['copying', 'moved'];

/** Takes an owner out of the history, the audit log, and the copies that slot moves left. Returns how many names it found. */
export async function eraseTraces(db: Database, fence: Fence, ownerId: string): Promise<number> {
  const blanks = PERSONAL.map((column) => `${column} = NULL`).join();
  let total = 0;
  for (let waits = 0; waits < FROZEN_WAITS_MAX;) {
    const found = await db.query<{ id: string }>(
      `SELECT HEX(id) AS id FROM (SELECT id FROM name_history WHERE owner_id = ? LIMIT ${PAGE}) past
      UNION SELECT HEX(id) FROM (SELECT id FROM username_index, slots s WHERE owner_id = ? AND s.slot = ${db.dialect.slotOfId}
        AND s.state NOT IN ('open', 'frozen') LIMIT ${PAGE}) copies`,
      [ownerId, ownerId],
    );
    if (found.length === 0) {
      await eraseFromAudit(db, ownerId);
      // An erase ends with a pass that finds nothing.
      if (total === 0) await db.purge?.();
      return total;
    }
    total += found.length;
    // A reservation has the text, and not yet the owner.
    const theirs = `id IN (${found.map(() => 'UNHEX(?)').join()}) AND (owner_id = ? OR owner_id IS NULL)`;
    const values = [...found.map(({ id }) => id), ownerId];
    const changed =
      (await db.run(
        `UPDATE name_history SET ${blanks} WHERE ${theirs} AND ${fence.rowsSlotIs('open', ...LEFT_BEHIND)}`,
        values,
      )) +
      (await db.run(
        `UPDATE username_index SET ${blanks}, copied = 1, version = ${db.dialect.nowUs} WHERE ${theirs} AND ${fence.rowsSlotIs(...LEFT_BEHIND)}`,
        values,
      ));
    waits = changed > 0 ? 0 : waits + 1;
    if (changed === 0) await sleep(FROZEN_WAIT_MS);
  }
  throw new Unavailable(`a slot of shard ${db.label} stayed frozen during an erase`);
}
