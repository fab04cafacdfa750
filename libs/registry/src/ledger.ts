import type { Phase, Table } from '@dibs/contract';
import type { NameId } from '@dibs/names';
import type { Draft } from './draft';
import type { Outcome } from './ownership/outcome';
import { refuseWhileRestoring } from './phase';
import { type Call, keyPartOf } from './request';
import { nextVersion, type Row, type Sighting } from './row';
import { type NameStore, type NewRow, Unavailable } from './store';

/** Told of each commit before its caller is. `beganAt` is `performance.now()` from before the write. */
export type WriteListener = (row: Row, beganAt: number) => void;

const ATTEMPTS = 8;

/** Repeats a read and its compare-and-set until `attempt` has an answer. */
export async function untilDecided<T>(attempt: () => Promise<T | undefined>): Promise<T> {
  for (let count = 0; count < ATTEMPTS; count++) {
    const answer = await attempt();
    if (answer !== undefined) return answer;
  }
  throw new Unavailable('the name kept changing during the write');
}

/** Turns drafts into versions. Every write of the registry goes through here. */
export class Ledger {
  constructor(
    readonly store: NameStore,
    private readonly onWrite: WriteListener,
    readonly phase: () => Phase,
  ) {}

  /** Undefined if the row is no longer as `seen`. Without a sighting, the write expects no row. */
  async write(
    id: NameId,
    seen: Sighting | undefined,
    draft: Draft,
    call: Call = {},
  ): Promise<Row | undefined> {
    refuseWhileRestoring(this.phase());
    const beganAt = performance.now();
    let written: Row | undefined;
    if (seen?.row) {
      const next = successorOf({ ...seen, row: seen.row }, draft, call);
      if (await this.store.replace(seen.row, next)) written = next;
    } else {
      written = await this.store.insert(contentOf(id, undefined, draft, call));
    }
    if (written) this.onWrite(written, beganAt);
    return written;
  }

  /** Like `write` for each of many rows that exist, and faster. */
  async writeAll(changes: readonly (readonly [Sighting<Row>, Draft])[]): Promise<(Row | undefined)[]> {
    refuseWhileRestoring(this.phase());
    const beganAt = performance.now();
    const replacements = changes.map(([seen, draft]) => [seen.row, successorOf(seen, draft, {})] as const);
    const replaced = await this.store.replaceAll(replacements);
    const written = replacements.map(([, next], at) => (replaced[at] ? next : undefined));
    for (const row of written) if (row) this.onWrite(row, beganAt);
    return written;
  }

  /** Like `write` where no row is expected, in bulk and with no event. False if there was one. */
  writeInBulk(id: NameId, draft: Draft): Promise<boolean> {
    refuseWhileRestoring(this.phase());
    return this.load('names', contentOf(id, undefined, draft, {}));
  }

  /** A row of an export is stored as it is. False if it was there. */
  async load(table: Table, row: NewRow | Row): Promise<boolean> {
    const beganAt = performance.now();
    const stored = await this.store.load(table, row);
    if (stored && table === 'names') this.onWrite(stored, beganAt);
    return stored !== undefined;
  }

  /** The answer to a call whose idempotency key has written this name before. */
  async repeated({ row }: Sighting, { request }: Call): Promise<Outcome | undefined> {
    if (!row || !request) return undefined;
    const requestKey = keyPartOf(request);
    const [earlier] = row.request?.startsWith(requestKey)
      ? [row]
      : await this.store.history(row.id, { limit: 1, requestKey });
    if (!earlier) return undefined;
    return earlier.request === request
      ? { outcome: 'replayed', row: earlier }
      : { outcome: 'idempotency_key_reused' };
  }
}

function contentOf(id: NameId, previous: Row | undefined, draft: Draft, { request, staff }: Call): NewRow {
  const details = { receipt: previous?.details.receipt, ...draft.details, staff };
  return { ...draft, id, details, request: request ?? null };
}

function successorOf(seen: Sighting<Row>, draft: Draft, call: Call): Row {
  return {
    ...contentOf(seen.row.id, seen.row, draft, call),
    createdAtUs: draft.createdAtUs ?? seen.nowUs,
    version: nextVersion(seen),
  };
}
