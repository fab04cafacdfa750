// Compares names with what a source says of them, and repairs them.
import type { Account, Suspect } from '@dibs/contract';
import { idOfName, parseName } from '@dibs/names';
import type { Draft } from '../draft';
import { untilDecided } from '../ledger';
import { release } from '../ownership/custody';
import { wasErased } from '../ownership/memos';
import { readSettled } from '../ownership/pending';
import type { RegistryParts } from '../parts';
import { isHeldBySupport, occupant, type Row, type Sighting } from '../row';
import { draftOf } from './imports';
import type { Finding } from './verification';

export interface Comparison {
  /** Of the verification, which signs each repair. */
  readonly id: string;
  readonly repair: boolean;
  /** How long ago the source was read. It may err towards longer. */
  readonly sourceAgeUs: () => number;
}

/** Undefined for a name that does not differ, or that was written after the source was read. */
export async function reconcile(
  parts: RegistryParts,
  suspects: readonly Suspect[],
  { id: reason, repair, sourceAgeUs }: Comparison,
): Promise<(Finding | undefined)[]> {
  const { ledger, periods } = parts;
  const earliestNowUs = await ledger.store.earliestNowUs();
  // Clocks need not agree, so ages are compared, never times. A copied row may have any shard's clock in its version.
  const isNewer = ({ row, nowUs }: Sighting): boolean =>
    // An import is always later than its source, and is what a verify is there to check.
    row !== undefined &&
    row.lastWrite !== 'import' &&
    (row.copied ? earliestNowUs : nowUs) - row.version <= sourceAgeUs();

  async function compare({ ownerId, ...name }: Suspect): Promise<Finding | null | undefined> {
    const id = idOfName(parts, parseName(name.username));
    const seen = await readSettled(ledger, id);
    const holder = occupant(seen);
    const owner = holder?.state === 'active' ? holder.ownerId : undefined;
    if (owner === ownerId || isNewer(seen)) return null;

    const kind = ownerId === undefined ? 'extra' : owner ? 'other_owner' : 'missing';
    const isFixed =
      (holder && isFinal(holder)) || (ownerId !== undefined && (await wasErased(parts, ownerId)));
    const removal = !isFixed && holder !== undefined && holder.ownerId !== ownerId;
    if (!repair || isFixed) return { id, kind, removal, repaired: false };

    const draft = ownerId === undefined ? takenAway(seen) : given(seen, { ...name, ownerId });
    const row = await ledger.write(id, seen, draft, { staff: { actor: 'dibs verify', reason } });
    return row && { id, kind, removal, repaired: true };
  }

  /** A source that has not heard of an erase, or of what support did, must not undo it. */
  function isFinal(row: Row): boolean {
    // During a migration dibs remembers who was erased, so the name may go to somebody else.
    const isErased = row.state === 'held' && row.ownerId === null && ledger.phase() !== 'migrating';
    return isErased || row.details.lock !== undefined || isHeldBySupport(row);
  }

  /** As if its owner had released it, so that they can reclaim it if the source was wrong. */
  function takenAway(seen: Sighting): Draft {
    const draft = release(seen, { hold: ledger.phase() !== 'migrating' }, periods.releaseHoldUs, {}) as Draft;
    return { ...draft, details: { ...draft.details, heldBySupport: false } };
  }

  return Promise.all(suspects.map(async (one) => (await untilDecided(() => compare(one))) ?? undefined));
}

/** Consumers may have heard of the name before, and must then hear of its new owner. */
function given({ row }: Sighting, account: Account): Draft {
  return { ...draftOf(account), lastWrite: row ? 'transfer' : 'import' };
}
