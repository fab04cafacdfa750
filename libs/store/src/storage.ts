import { setTimeout as sleep } from 'node:timers/promises';
import {
  PHASES,
  type RuleList,
  ruleList,
  type StoredKey,
  storedKey,
  type StoredRule,
  storedRule,
} from '@dibs/contract';
import type { KeyKind } from '@dibs/names';
import { type PhaseState, type Storage, Unavailable } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { z } from 'zod';
import { AuditTable } from './catalog/audit';
import { type Catalog, setUpShards } from './catalog/catalog';
import { DOCUMENT_POLL_MS, Documents } from './catalog/documents';
import { StoredListParts } from './catalog/list-parts';
import { VerificationLog } from './catalog/verifications';
import type { Database } from './drivers/database';
import type { SqliteDatabase } from './drivers/sqlite';
import { FeedTable } from './log/feed';
import { ShardedStore } from './names/sharded-store';
import { WholeShards } from './names/whole-shards';

const phaseState = z
  .object({
    mode: z.enum(PHASES),
    sinceUs: z.int(),
    exportId: z.string().optional(),
    nextSalt: z.string().optional(),
  })
  .default({ mode: 'normal', sinceUs: 0 });

/** A registry's databases, as a running process has them. */
export interface OpenStorage extends Storage {
  readonly catalog: Catalog;
  readonly store: ShardedStore;
  readonly documents: Documents;
}

/** The one database of an embedded registry, which is set up if it is new. */
export async function openEmbedded(
  runtime: Runtime,
  db: SqliteDatabase,
  key?: KeyKind,
): Promise<OpenStorage> {
  runtime.onStop(() => db.close());
  const storage = await openStorage(runtime, [db], await setUpShards([db], key));
  useShard(runtime, storage, db);
  await new FeedTable(db).followWrites();
  // There is no other node to wait for, and no change log.
  return { ...storage, untilFollowed: () => Promise.resolve(), pace: () => Promise.resolve() };
}

/** Reads the catalog's documents from whichever of these answer. The store has no shard yet. */
export async function openStorage(
  runtime: Runtime,
  databases: readonly [Database, ...Database[]],
  made: Catalog,
): Promise<Omit<OpenStorage, 'pace'>> {
  const [first] = databases;
  const documents = new Documents(first, made.registryId);
  const answers = await Promise.allSettled(databases.map((db) => documents.exchange(db)));
  if (answers.every(({ status }) => status === 'rejected'))
    throw new Unavailable('no shard gave the catalog');

  const restoredSalt = documents.open('salt', z.string().optional());
  const catalog = { ...made, salt: restoredSalt.current ?? made.salt };
  // Every id depends on the salt. Until the restart, the fence refuses all that this process does with the old one.
  restoredSalt.watch((salt = catalog.salt) => salt === catalog.salt || runtime.restart());
  const store = new ShardedStore(catalog);
  return {
    catalog,
    salt: catalog.salt,
    keyVersion: catalog.keyVersion,
    registryId: catalog.registryId,
    store,
    feed: new FeedTable(first),
    documents,
    phase: documents.open<PhaseState>('mode', phaseState),
    wordRules: documents.open<StoredRule[]>('rules', z.array(storedRule).default([])),
    ruleLists: documents.open<RuleList[]>('lists', z.array(ruleList).default([])),
    listParts: new StoredListParts(first),
    keys: documents.open<StoredKey[]>('keys', z.array(storedKey).default([])),
    audit: new AuditTable(first),
    restoredSalt,
    restoreTarget: new WholeShards(store, catalog),
    verifications: new VerificationLog(first),
    untilFollowed: () => sleep(2.5 * DOCUMENT_POLL_MS),
  };
}

/** Routes to this shard, and follows the catalog on it, until `runtime` stops. */
export function useShard(
  runtime: Runtime,
  { store, documents }: Pick<OpenStorage, 'store' | 'documents'>,
  db: Database,
  forCatalog = db,
): void {
  runtime.onStop(store.add(db));
  runtime.every(DOCUMENT_POLL_MS, `following the catalog on ${db.label}`, () =>
    documents.exchange(forCatalog),
  );
}
