// What an erase must remember once no name is left to keep it on. A memo is stored as a free row, under an id that is
// hashed with another prefix than any name's. So it is fenced, moved and exported like a name, and is never one.
import { idOf, type NameId } from '@dibs/names';
import { blank } from '../draft';
import type { RegistryParts } from '../parts';
import { type Call, keyPartOf } from '../request';
import type { Erasure } from './outcome';

type Place = Pick<RegistryParts, 'ledger' | 'salt'>;

const callMemoId = (salt: string, request: string): NameId => idOf(`request ${salt}`, keyPartOf(request));
const ownerMemoId = (salt: string, ownerId: string): NameId => idOf(`owner ${salt}`, ownerId);

/** What an earlier erase with this call's idempotency key answered. */
export async function recallErasure({ ledger, salt }: Place, call: Call): Promise<Erasure | undefined> {
  if (!call.request) return undefined;
  const repeat = await ledger.repeated(await ledger.store.read(callMemoId(salt, call.request)), call);
  return repeat && 'row' in repeat ? { outcome: 'erased', count: repeat.row.details.erased ?? 0 } : repeat;
}

export async function rememberErasure({ ledger, salt }: Place, call: Call, erased: number): Promise<void> {
  if (call.request)
    await ledger.write(
      callMemoId(salt, call.request),
      undefined,
      { ...blank('memo'), details: { erased } },
      call,
    );
}

/** For a migration, whose import may still bring this owner's names. */
export async function rememberErasedOwner({ ledger, salt }: Place, ownerId: string): Promise<void> {
  await ledger.write(ownerMemoId(salt, ownerId), undefined, blank('memo'));
}

export async function wasErased({ ledger, salt }: Place, ownerId: string): Promise<boolean> {
  return (await ledger.store.read(ownerMemoId(salt, ownerId))).row !== undefined;
}
