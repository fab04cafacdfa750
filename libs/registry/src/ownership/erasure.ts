import type { NameId } from '@dibs/names';
import pMap from 'p-map';
import { amended, blank, type Draft } from '../draft';
import { type Ledger, untilDecided } from '../ledger';
import type { RegistryParts } from '../parts';
import type { Call } from '../request';
import { occupant, type Pointer, type Row, type Sighting } from '../row';
import { Unavailable } from '../store';
import { recallErasure, rememberErasedOwner, rememberErasure } from './memos';
import type { Erasure } from './outcome';
import { readSettled } from './pending';

const PAGE = 1000;
/** Each pass after the first finds only what the owner took during the one before. */
const PASSES_MAX = 100;

/** Erases an owner's text and id. Each step lasts, so a call that fails goes further when it is repeated. */
export async function erase(parts: RegistryParts, ownerId: string, call: Call): Promise<Erasure> {
  const { ledger } = parts;
  const repeat = await recallErasure(parts, call);
  if (repeat) return repeat;

  let count = 0;
  // A rename can put the owner on a shard that this pass has already seen, so only an empty pass ends it.
  for (let pass = 0; pass < PASSES_MAX; pass++) {
    if ((await ledger.store.list({ ownerId, locked: true, limit: 1 })).length > 0)
      return pass === 0 ? { outcome: 'locked' } : { outcome: 'locked', count };
    if (pass === 0) {
      if (ledger.phase() === 'migrating') await rememberErasedOwner(parts, ownerId);
      await parts.forgetOwner?.(ownerId);
    }
    const { found, blocked } = await eraseNames(ledger, ownerId);
    count += blocked;
    const traces = await ledger.store.eraseTraces(ownerId, (versions) => supersede(ledger, versions));
    if (traces > 0 || found > 0) continue;

    await rememberErasure(parts, call, count);
    return { outcome: 'erased', count };
  }
  throw new Unavailable('the owner kept taking names during the erase');
}

/** One pass over the owner's names. */
async function eraseNames(ledger: Ledger, ownerId: string): Promise<{ found: number; blocked: number }> {
  const counts = { found: 0, blocked: 0 };
  let after: NameId | undefined;
  do {
    const page = await ledger.store.list({ ownerId, after, limit: PAGE });
    const plain = page.filter(({ row }) => row.state !== 'pending' && !row.details.lock);
    const written = (await ledger.writeAll(plain.map((seen) => [seen, erased(seen)]))).flatMap(
      (row) => row ?? [],
    );
    // The rest are being renamed, or have changed since they were listed.
    const done = new Set(written.map(({ id }) => id));
    const rest = page.filter(({ row }) => !done.has(row.id));
    const late = await pMap(rest, ({ row }) => eraseName(ledger, row.id, ownerId), { concurrency: 8 });

    counts.found += page.length;
    counts.blocked += [...written, ...late].filter((row) => row?.state === 'held').length;
    after = page[PAGE - 1]?.row.id;
  } while (after);
  return counts;
}

function eraseName(ledger: Ledger, id: NameId, ownerId: string): Promise<Row | null> {
  return untilDecided(async () => {
    const seen = await readSettled(ledger, id);
    if (seen.row?.ownerId !== ownerId || seen.row.details.lock) return null;
    return ledger.write(id, seen, erased(seen));
  });
}

/** A version that is changed in place would make its event again. */
async function supersede(ledger: Ledger, versions: readonly Pointer[]): Promise<void> {
  const changes = await Promise.all(
    versions.map(async ({ id, version }): Promise<[Sighting<Row>, Draft][]> => {
      const { row, nowUs } = await ledger.store.readInBulk(id);
      return row?.version === version ? [[{ row, nowUs }, amended(row, 'extend')]] : [];
    }),
  );
  await ledger.writeAll(changes.flat());
}

/** The name stays blocked, unless it was free or only granted. */
function erased(seen: Sighting): Draft {
  const row = occupant(seen);
  return blank('erase', row && row.state !== 'reserved' ? 'held' : 'free');
}
