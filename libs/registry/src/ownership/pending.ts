// A rename spans two shards, and the old row is its commit point:
//   1. the new row is written as pending, naming the old row's version;
//   2. the old row goes from that version to held, with a receipt, which commits;
//   3. the new row goes from pending to active, which makes the event.
// Whoever finds a pending row runs steps 2 and 3, so a rename needs nobody to stay alive.
import { idFromHex, idToHex, type NameId } from '@dibs/names';
import { active, after, amended, blank, type Draft } from '../draft';
import { type Ledger, untilDecided } from '../ledger';
import { refuseWhileRestoring } from '../phase';
import { nextVersion, type Receipt, type RenameIntent, type Row, type Sighting } from '../row';

/** Reads a name, having first finished or undone any rename to it. */
export function readSettled(ledger: Ledger, id: NameId): Promise<Sighting> {
  return untilDecided(async () => {
    refuseWhileRestoring(ledger.phase());
    const seen = await ledger.store.read(id);
    if (seen.row?.state !== 'pending') return seen;
    await settle(ledger, { ...seen, row: seen.row });
    return undefined;
  });
}

/** Returns the row that replaced the pending one, or undefined if someone else was faster. */
export async function settle(ledger: Ledger, seen: Sighting<Row>): Promise<Row | undefined> {
  const { row: pending } = seen;
  const { intent, renamedAtUs, lock, staff } = pending.details;
  if (!intent) throw new TypeError('a pending row names no rename');

  const receipt = await commit(ledger, pending, intent);
  // The receipt must name this very version: an earlier rename to the same name leaves one too.
  if (receipt?.nameId !== idToHex(pending.id) || receipt.pendingVersion !== pending.version) {
    return ledger.write(pending.id, seen, undone(pending, intent));
  }
  const from = { ...intent.from, version: receipt.heldVersion };
  const draft = active('rename', pending.username, pending.ownerId, { renamedAtUs, from, lock });
  return ledger.write(pending.id, seen, draft, { request: intent.request ?? undefined, staff });
}

/** Step 2, unless the old row has moved on. Returns the receipt that the old row then has. */
async function commit(
  ledger: Ledger,
  pending: Row,
  { from, holdUs, request }: RenameIntent,
): Promise<Receipt | undefined> {
  const old = await untilDecided(async () => {
    const seen = await ledger.store.read(idFromHex(from.nameId));
    if (seen.row?.version !== from.version) return seen;
    const { renamedAtUs, staff } = pending.details;
    const receipt = {
      nameId: idToHex(pending.id),
      pendingVersion: pending.version,
      heldVersion: nextVersion(seen),
    };
    const held = amended(seen.row, 'rename_away', {
      state: 'held',
      expiresAtUs: after(seen.nowUs, holdUs),
      // A lock goes with the new name.
      details: { receipt, renamedAtUs, renamedTo: pending.username ?? undefined, lock: undefined },
    });
    const row = await ledger.write(seen.row.id, seen, held, { request: request ?? undefined, staff });
    return row && { row };
  });
  return old.row?.details.receipt;
}

function undone({ ownerId }: Row, { replaced }: RenameIntent): Draft {
  return replaced ? { ownerId, state: 'held', ...replaced, lastWrite: 'undo' } : blank('undo');
}
