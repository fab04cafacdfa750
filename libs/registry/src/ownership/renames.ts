import { idFromHex, idToHex, type NameId } from '@dibs/names';
import { amended, type Draft } from '../draft';
import { type Ledger, untilDecided } from '../ledger';
import type { Call } from '../request';
import { type FormerName, occupant, type Row, type Sighting } from '../row';
import { type Claim, isGranted, isReservedBy } from './claims';
import type { Outcome } from './outcome';
import { readSettled, settle } from './pending';
import type { Periods } from './periods';
import { mayEndHold, refusalFor, type Wanted } from './returns';

interface Rename extends Pick<Claim, 'ownerId' | 'token' | 'grant'> {
  readonly ledger: Ledger;
  readonly periods: Periods;
  readonly from: NameId;
  readonly to: Wanted;
  readonly call: Call;
}

/** Decides whether a rename may begin, and begins it. pending.ts has the protocol. */
export function rename(rename: Rename): Promise<Outcome> {
  const { ledger, from, ownerId, call } = rename;
  return untilDecided(async () => {
    const seen = await readSettled(ledger, from);
    // This rename will replace the receipt, so the rename that it names must be finished first.
    const receipt = seen.row?.details.receipt;
    if (receipt) await readSettled(ledger, idFromHex(receipt.nameId));

    const repeat = await repeated(rename, seen);
    if (repeat) return repeat;
    const old = occupant(seen);
    if (!old) return { outcome: 'not_found' };
    if (old.state !== 'active' || old.ownerId !== ownerId) return { outcome: 'not_owner' };
    if (old.details.lock && !call.staff) return { outcome: 'locked' };
    if (from !== rename.to.id) return move(rename, { ...seen, row: old });

    const decision = respell(old, rename.to);
    if ('outcome' in decision) return decision;
    const row = await ledger.write(from, seen, decision, call);
    return row && { outcome: 'written', row };
  });
}

async function repeated(
  { ledger, from, to, ownerId, call }: Rename,
  seen: Sighting,
): Promise<Outcome | undefined> {
  const byKey = await ledger.repeated(seen, call);
  if (byKey && (byKey.outcome !== 'replayed' || from === to.id)) return byKey;
  if (byKey)
    return (await ledger.repeated(await readSettled(ledger, to.id), call)) ?? { outcome: 'not_found' };

  const { row: old } = seen;
  if (old?.ownerId !== ownerId || !old.details.renamedTo || old.details.receipt?.nameId !== idToHex(to.id))
    return undefined;
  const { row } = await readSettled(ledger, to.id);
  return row?.state === 'active' && row.ownerId === ownerId ? { outcome: 'replayed', row } : undefined;
}

/** Another spelling of the same name holds nothing, and does not count against the rename limit. */
function respell(old: Row, wanted: Wanted): Outcome | Draft {
  const { username } = wanted;
  if (username === old.username) return { outcome: 'replayed', row: old };
  const refusal = refusalFor(old, wanted);
  if (refusal) return { outcome: 'refused', refusal };
  return amended(old, 'rename', { username, details: { from: formerName(old) } });
}

async function move(
  { ledger, periods, to, ownerId, token, grant, call }: Rename,
  { row: old, nowUs }: Sighting<Row>,
): Promise<Outcome | undefined> {
  const target = await readSettled(ledger, to.id);
  const holder = occupant(target);
  const ownHold = mayEndHold(holder, ownerId, call) ? holder : undefined;
  const granted = holder && isGranted(holder, ownerId, grant) ? holder : undefined;
  const own = ownHold ?? granted ?? (holder && isReservedBy(holder, token) ? holder : undefined);
  const refusal = granted ? undefined : refusalFor(ownHold, to);
  if (refusal ?? (holder && !own)) {
    // A repeat of this same call may have made the holder. Then the old row has changed, and we look again.
    if ((await ledger.store.read(old.id)).row?.version !== old.version) return undefined;
    if (!refusal) return { outcome: 'taken' };
    return grant ? { outcome: 'invalid_grant' } : { outcome: 'refused', refusal };
  }
  if (ownHold?.details.lock) return { outcome: 'locked' };

  const recent = (old.details.renamedAtUs ?? []).filter((atUs) => atUs > nowUs - periods.renameWindowUs);
  const blocking = recent.at(-periods.renamesMax);
  if (blocking !== undefined && !call.staff)
    return { outcome: 'rename_limit', waitUs: blocking + periods.renameWindowUs - nowUs };

  const replaced = own && {
    username: own.username,
    expiresAtUs: own.expiresAtUs,
    createdAtUs: own.createdAtUs,
    details: amended(own, 'undo').details,
    ...(own.state === 'reserved' && { state: own.state, ownerId: own.ownerId }),
  };
  const intent = {
    from: formerName(old),
    holdUs: periods.renameHoldUs,
    request: call.request ?? null,
    replaced,
  };
  const details = { intent, renamedAtUs: call.staff ? recent : [...recent, nowUs], lock: old.details.lock };
  const draft = {
    lastWrite: 'rename_begin',
    username: granted?.username ?? to.username,
    ownerId,
    state: 'pending',
    expiresAtUs: null,
    details,
  } as const;
  const pending = await ledger.write(to.id, target, draft, { staff: call.staff });
  const row =
    pending &&
    ((await settle(ledger, { row: pending, nowUs: target.nowUs })) ?? (await successorOf(ledger, pending)));
  return row?.state === 'active' && row.ownerId === ownerId ? { outcome: 'written', row } : undefined;
}

/** What someone else made of the pending row. The name may have changed again since. */
async function successorOf(ledger: Ledger, { id, version }: Row): Promise<Row | undefined> {
  const { row } = await readSettled(ledger, id);
  const versions = [row, ...(await ledger.store.history(id, { limit: 20 }))];
  return versions[versions.findIndex((one) => one?.version === version) - 1];
}

function formerName({ id, username, version }: Row): FormerName {
  return { nameId: idToHex(id), username, version };
}
