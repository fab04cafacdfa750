import { MODES, Unavailable } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { z } from 'zod';
import type { Catalog } from './catalog';
import type { Database } from './database';
import { DOCUMENT_POLL_MS, Documents, type SharedDocument } from './documents';
import { ShardedStore } from './sharded-store';

const modeState = z
  .object({
    mode: z.enum(MODES),
    sinceUs: z.int(),
    /** The export that is being restored, or that last was. */
    exportId: z.string().optional(),
    /** While a restore is being aborted: the salt that the emptied registry gets. */
    nextSalt: z.string().optional(),
  })
  .default({ mode: 'normal', sinceUs: 0 });
export type ModeState = z.infer<typeof modeState>;

/** A registry's databases, as a running process has them. */
export interface Storage {
  readonly catalog: Catalog;
  readonly store: ShardedStore;
  readonly documents: Documents;
  /** It decides the catalog's changes, and keeps what is about no one name. */
  readonly first: Database;
  readonly mode: SharedDocument<ModeState>;
  /** A restore replaces the salt that the registry was made with. */
  readonly restoredSalt: SharedDocument<string | undefined>;
}

/** Reads the catalog's documents from whichever of these answer. The store has no shard yet. */
export async function openStorage(
  runtime: Runtime,
  databases: readonly [Database, ...Database[]],
  made: Catalog,
): Promise<Storage> {
  const [first] = databases;
  const documents = new Documents(first, made.registryId);
  const answers = await Promise.allSettled(databases.map((db) => documents.exchange(db)));
  if (answers.every(({ status }) => status === 'rejected'))
    throw new Unavailable('no shard gave the catalog');

  const restoredSalt = documents.open('salt', z.string().optional());
  const catalog = { ...made, salt: restoredSalt.current ?? made.salt };
  // Until then the fence refuses all that this process does with the old salt.
  restoredSalt.watch((salt = catalog.salt) => salt === catalog.salt || runtime.restart());
  const mode = documents.open('mode', modeState);
  return { catalog, documents, first, mode, restoredSalt, store: new ShardedStore(catalog) };
}

/** Routes to this shard, and follows the catalog on it, until `runtime` stops. */
export function useShard(
  runtime: Runtime,
  { store, documents }: Storage,
  db: Database,
  forCatalog = db,
): void {
  runtime.onStop(store.add(db));
  runtime.every(DOCUMENT_POLL_MS, `following the catalog on ${db.label}`, () =>
    documents.exchange(forCatalog),
  );
}
