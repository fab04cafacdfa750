import pMap from 'p-map';
import { blank } from '../draft';
import type { Ledger } from '../ledger';
import type { Row, Sighting } from '../row';
import type { NameStore } from '../store';
import { settle } from './pending';

export const SWEEP_INTERVAL_MS = 1000;

/** Long enough for a living rename to finish by itself. */
const PENDING_GRACE_US = 2e6;
/** Until then a repeated release still finds its row. */
const EXPIRED_GRACE_US = 60e6;
const STUCK_US = 60e6;
const PAGE = 200;

/**
 * Finishes abandoned renames, and takes the text off expired rows. No answer waits for it, and any number may run
 * at once. A row that fails holds up no other. During a restore it rests: the other half of a rename may not be in yet.
 */
export async function sweep(ledger: Ledger, signal?: AbortSignal): Promise<void> {
  for (let full = true; full && !signal?.aborted && ledger.phase() !== 'restoring';) {
    const due = [
      ...(await ledger.store.overdue({ kind: 'pending', forUs: PENDING_GRACE_US, limit: PAGE })),
      ...(await ledger.store.overdue({ kind: 'expired', forUs: EXPIRED_GRACE_US, limit: PAGE })),
    ];
    const tidy = (seen: Sighting<Row>): Promise<Row | undefined> =>
      seen.row.state === 'pending' ? settle(ledger, seen) : ledger.write(seen.row.id, seen, blank('expire'));
    full = (await pMap(due, tidy, { concurrency: 4, stopOnError: false })).filter(Boolean).length >= PAGE;
  }
}

export async function countStuckRenames(store: NameStore): Promise<number> {
  const due = await store.overdue({ kind: 'pending', forUs: STUCK_US, limit: PAGE });
  return due.length;
}
