import { idOf, parseName, type Policy, storageRefusal } from '@dibs/names';
import { active, type Draft } from './draft';
import { erase, wasErased } from './erasure';
import { type Ledger, untilDecided } from './ledger';
import { readSettled } from './pending';
import { occupant, type Row, type Sighting } from './row';

/** A row of another system. */
export interface Account {
  readonly username: string;
  readonly ownerId: string;
  readonly createdAtUs?: number | undefined;
}

export const IMPORT_CLASSES = ['imported', 'grandfathered', 'alreadyThere', 'lost', 'unreadable'] as const;
export type ImportClass = (typeof IMPORT_CLASSES)[number];

export interface ImportResult {
  readonly class: ImportClass;
  readonly reason?: string | undefined;
  /** The account of an earlier import that this older one took the name from. */
  readonly displaced?: Pick<Row, 'username' | 'ownerId'> | undefined;
}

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

/** Brings another system's accounts in. It makes no `registered` event. */
export class Importer {
  constructor(
    private readonly ledger: Ledger,
    private readonly parts: { readonly salt: string; readonly policy: Policy },
  ) {}

  /** Never overwrites a live write, be it a registration or a deletion. */
  async import(account: Account, dryRun = false): Promise<ImportResult> {
    const { salt, policy } = this.parts;
    const name = parseName(account.username);
    const unstorable = storageRefusal(name);
    if (unstorable) return { class: 'unreadable', reason: unstorable.reason };
    const id = idOf(salt, name.key);

    const result = await untilDecided<ImportResult>(async () => {
      const seen = await readSettled(this.ledger, id);
      const obstacle = await this.obstacle(seen, account);
      if (obstacle) return obstacle;
      if (!dryRun && !(await this.ledger.write(id, seen, draftOf(account)))) return undefined;
      const reason = policy.refusal(name)?.reason;
      const displaced = occupant(seen);
      return {
        class: reason ? 'grandfathered' : 'imported',
        reason,
        displaced: displaced && { username: displaced.username, ownerId: displaced.ownerId },
      };
    });

    // An erase notes the owner and then looks for names; this writes and then looks for the note. One sees the other.
    if (this.ledger.mode() !== 'migrating' || !(await wasErased(this.ledger, salt, account.ownerId)))
      return result;
    if (!dryRun) await erase(this.ledger, salt, account.ownerId, {});
    return { class: 'alreadyThere', reason: 'the owner has been erased' };
  }

  private async obstacle(seen: Sighting, account: Account): Promise<ImportResult | undefined> {
    if (!seen.row) return undefined;
    const holder = occupant(seen);
    if (holder?.ownerId === account.ownerId && holder.state === 'active') return { class: 'alreadyThere' };

    const versions = [seen.row, ...(await this.ledger.store.history(seen.row.id, { limit: 100 }))];
    if (
      versions.some(
        ({ ownerId, lastWrite }) =>
          ownerId === account.ownerId && lastWrite !== 'import' && lastWrite !== 'grant',
      )
    ) {
      return { class: 'alreadyThere', reason: 'the owner has since given this name up' };
    }
    if (!holder || (holder.lastWrite === 'import' && outranks(account, holder))) return undefined;
    return {
      class: 'lost',
      reason: holder.ownerId
        ? `owner ${holder.ownerId} has ${holder.username ?? ''}`
        : `the name is ${holder.state}`,
    };
  }
}

export function draftOf({ username, ownerId, createdAtUs }: Account): Draft {
  return { ...active('import', parseName(username).username, ownerId), createdAtUs };
}
