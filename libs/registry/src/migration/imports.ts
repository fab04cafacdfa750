import type { Account, ImportResult } from '@dibs/contract';
import { idOfName, parseName, storageRefusal } from '@dibs/names';
import { active, type Draft } from '../draft';
import { untilDecided } from '../ledger';
import { erase } from '../ownership/erasure';
import { wasErased } from '../ownership/memos';
import { readSettled } from '../ownership/pending';
import type { RegistryParts } from '../parts';
import { occupant, type Row, type Sighting } from '../row';
import type { NameStore } from '../store';

/** Sorts owner ids as text, with those of digits first and by value. */
export function ownerRank(ownerId: string): string {
  return /^\d+$/.test(ownerId)
    ? `0${String(ownerId.replace(/^0+/, '').length).padStart(3, '0')}${ownerId.replace(/^0+/, '')} ${ownerId}`
    : `1${ownerId}`;
}

/** The oldest account wins, then the lowest owner id. One without a date was stamped with its version, and is youngest. */
function outranks({ createdAtUs = Infinity, ownerId }: Account, row: Row): boolean {
  const rowCreatedAtUs = row.createdAtUs === row.version ? Infinity : row.createdAtUs;
  if (createdAtUs !== rowCreatedAtUs) return createdAtUs < rowCreatedAtUs;
  return Buffer.compare(Buffer.from(ownerRank(ownerId)), Buffer.from(ownerRank(row.ownerId ?? ''))) < 0;
}

/** Brings in another system's account. It makes no event, and never overwrites a live registration or deletion. */
export async function importAccount(
  parts: RegistryParts,
  account: Account,
  dryRun = false,
): Promise<ImportResult> {
  const { ledger, policy } = parts;
  const name = parseName(account.username);
  const unstorable = storageRefusal(name);
  if (unstorable) return { class: 'unreadable', reason: unstorable.reason };
  const id = idOfName(parts, name);

  const draft = draftOf(account);
  const importedOver = (holder?: Row): ImportResult => {
    const reason = policy.refusal(name, account.ownerId)?.reason;
    return { class: reason ? 'grandfathered' : 'imported', reason, displaced: holder && displacedOf(holder) };
  };

  // Nearly every name is new, so only a conflict is read.
  const result =
    !dryRun && (await ledger.writeInBulk(id, draft))
      ? importedOver()
      : await untilDecided<ImportResult>(async () => {
          const seen = await readSettled(ledger, id);
          const obstacle = await obstacleTo(account, seen, ledger.store);
          if (obstacle) return obstacle;
          return dryRun || (await ledger.write(id, seen, draft)) ? importedOver(occupant(seen)) : undefined;
        });

  // An erase writes its memo and then looks for names. This writes the name and then looks for the memo. So if they
  // race, at least one of them finds the other.
  if (ledger.phase() !== 'migrating' || !(await wasErased(parts, account.ownerId))) return result;
  if (!dryRun) await erase(parts, account.ownerId, {});
  return { class: 'alreadyThere', reason: 'the owner has been erased' };
}

async function obstacleTo(
  account: Account,
  seen: Sighting,
  store: NameStore,
): Promise<ImportResult | undefined> {
  if (!seen.row) return undefined;
  const holder = occupant(seen);
  if (holder?.ownerId === account.ownerId && holder.state === 'active')
    return { class: 'alreadyThere', displaced: await displacedBy(holder, store) };

  const versions = [seen.row, ...(await store.history(seen.row.id, { limit: 100 }))];
  const isTheirWrite = ({ ownerId, lastWrite }: Row): boolean =>
    ownerId === account.ownerId && lastWrite !== 'import' && lastWrite !== 'grant';
  if (versions.some(isTheirWrite))
    return { class: 'alreadyThere', reason: 'the owner has since given this name up' };
  if (!holder || (holder.lastWrite === 'import' && outranks(account, holder))) return undefined;
  return {
    class: 'lost',
    reason: holder.ownerId
      ? `owner ${holder.ownerId} has ${holder.username ?? ''}`
      : `the name is ${holder.state}`,
  };
}

/** The answer that named the loser may have been lost, so a repeat names them again. A row that came in bulk had no rival. */
async function displacedBy(holder: Row, store: NameStore): Promise<ImportResult['displaced']> {
  const [before] =
    holder.lastWrite === 'import' && !holder.copied ? await store.history(holder.id, { limit: 1 }) : [];
  return before?.lastWrite === 'import' && before.ownerId !== null ? displacedOf(before) : undefined;
}

function displacedOf({ username, ownerId }: Row): ImportResult['displaced'] {
  return { username, ownerId };
}

export function draftOf({ username, ownerId, createdAtUs }: Account): Draft {
  return { ...active('import', parseName(username).username, ownerId), createdAtUs };
}
