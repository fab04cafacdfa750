import { setTimeout as sleep } from 'node:timers/promises';
import { idFromHex } from '@dibs/names';
import { type Pointer, type Supersede, Unavailable } from '@dibs/registry';
import { eraseFromAudit } from '../catalog/audit';
import type { Database } from '../drivers/database';
import type { Fence, SlotState } from '../slots/fence';
import { PERSONAL, TABLES, versionIsAmong, VERSIONS_MAX } from './columns';

const PAGE = 500;
const FROZEN_WAIT_MS = 50;
const FROZEN_WAITS_MAX = 120;

/** No router reads these. A copy gets a new version, so that a mover that is still at work compares it again. */
const LEFT_BEHIND: readonly SlotState[] = ['copying', 'moved'];

/** Takes an owner out of the history, the audit log, and the copies that slot moves left. Returns how many names it found. */
export async function eraseTraces(
  db: Database,
  fence: Fence,
  ownerId: string,
  supersede: Supersede,
): Promise<number> {
  /** Changes past versions and copies, never a name that is in use. */
  const update = async (changes: string, where: string, values?: string[]): Promise<number> =>
    (await db.run(
      `UPDATE name_history SET ${changes} WHERE ${where} AND ${fence.rowsSlotIs('open', ...LEFT_BEHIND)}`,
      values,
    )) +
    (await db.run(
      `UPDATE username_index SET ${changes}, copied = 1, version = ${db.dialect.nowUs} WHERE ${where} AND ${fence.rowsSlotIs(...LEFT_BEHIND)}`,
      values,
    ));

  let total = 0;
  for (let waits = 0; waits < FROZEN_WAITS_MAX;) {
    const ids = await namesWithTraces(db, ownerId);
    if (ids.length === 0) {
      await eraseFromAudit(db, ownerId);
      // An erase ends with a pass that finds nothing.
      if (total === 0) await db.purge?.();
      return total;
    }
    total += ids.length;
    // These go first, since only the owner's own versions lead to them.
    const transfers = await signedTransfers(db, ids, ownerId);
    if (transfers.length > 0) await supersede(transfers);
    const changed =
      transfers.length > 0
        ? await update("details = JSON_REMOVE(details, '$.staff')", versionIsAmong(transfers))
        : await update(
            PERSONAL.map((column) => `${column} = NULL`).join(),
            // A reservation has the text, and not yet the owner.
            `${idIsOneOf(ids)} AND (owner_id = ? OR owner_id IS NULL)`,
            [...ids, ownerId],
          );
    waits = changed > 0 ? 0 : waits + 1;
    if (changed === 0) await sleep(FROZEN_WAIT_MS);
  }
  throw new Unavailable(`a slot of shard ${db.label} stayed frozen during an erase`);
}

async function namesWithTraces(db: Database, ownerId: string): Promise<string[]> {
  const found = await db.query<{ id: string }>(
    `SELECT HEX(id) AS id FROM (SELECT id FROM name_history WHERE owner_id = ? LIMIT ${PAGE}) past
    UNION SELECT HEX(id) FROM (SELECT id FROM username_index, slots s WHERE owner_id = ? AND s.slot = ${db.dialect.slotOfId}
      AND s.state NOT IN ('open', 'frozen') LIMIT ${PAGE}) copies`,
    [ownerId, ownerId],
  );
  return found.map(({ id }) => id);
}

/** A transfer's version is the new owner's, but its reason may well name the former. */
async function signedTransfers(
  db: Database,
  ids: readonly string[],
  formerOwnerId: string,
): Promise<Pointer[]> {
  const selects = Object.values(TABLES).map(
    (table) => `SELECT HEX(id) AS id, version FROM ${table} t
    WHERE ${idIsOneOf(ids)} AND last_write = 'transfer' AND JSON_EXTRACT(details, '$.staff') IS NOT NULL
    AND ? = (SELECT owner_id FROM name_history p WHERE p.id = t.id AND p.version < t.version ORDER BY p.version DESC LIMIT 1)`,
  );
  const found = await db.query<{ id: string; version: number }>(
    `${selects.join(' UNION ')} LIMIT ${VERSIONS_MAX}`,
    selects.flatMap(() => [...ids, formerOwnerId]),
  );
  return found.map(({ id, version }) => ({ id: idFromHex(id), version }));
}

/** The ids go in as values, so that erases share their prepared statements. */
function idIsOneOf(hexIds: readonly string[]): string {
  return `id IN (${hexIds.map(() => 'UNHEX(?)').join()})`;
}
