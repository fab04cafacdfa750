import { randomUUID } from 'node:crypto';
import { KEY_VERSIONS, type KeyKind, keyKindOf, newSalt, SLOT_COUNT } from '@dibs/names';
import { SetupError } from '@dibs/runtime';
import { z } from 'zod';
import type { Database, Statement } from '../drivers/database';
import { type Identity, passOf } from '../slots/fence';
import { upgradeSchema } from '../upgrade';
import { DOCUMENT_NAMES } from './documents';

/** What a service needs to start. Every shard keeps a copy, so that any one of them is enough. */
export interface Catalog extends Identity {
  readonly keyVersion: number;
  /** How many shards it was made with. The rest are in the roster. */
  readonly firstShards: number;
}

export interface CatalogCopy {
  readonly catalog: Catalog;
  readonly label: string;
  /** The number of the shard that keeps this copy. */
  readonly shard: number;
  /** Every shard has been set up, so an empty one has lost its names. */
  readonly complete: boolean;
}

const catalogColumns = z.object({
  registry_id: z.uuid(),
  salt: z.string(),
  key_version: z.int(),
  first_shards: z.int(),
  shard: z.int(),
  complete: z.int(),
});

export async function readCopy(db: Database): Promise<CatalogCopy | undefined> {
  const [found] = await db.query('SELECT * FROM catalog');
  if (!found) return undefined;
  const { registry_id, salt, key_version, first_shards, shard, complete } = catalogColumns.parse(found);
  const catalog = { registryId: registry_id, salt, keyVersion: key_version, firstShards: first_shards };
  return { catalog, label: db.label, shard, complete: complete === 1 };
}

/** The one catalog that these copies, listed by shard number, agree on. Undefined if there are none. */
export function agreedCatalog(copies: readonly (CatalogCopy | undefined)[]): Catalog | undefined {
  const first = copies.find((copy) => copy);
  if (!first) return undefined;
  const { registryId, keyVersion, firstShards } = first.catalog;
  for (const [index, copy] of copies.entries()) {
    if (copy && copy.catalog.registryId !== registryId) {
      throw new SetupError(
        `DIBS_SHARD_URLS: ${copy.label} and ${first.label} belong to different registries`,
      );
    }
    if (copy && copy.shard !== index) {
      throw new SetupError(
        `DIBS_SHARD_URLS: ${copy.label} is shard ${copy.shard}, but is listed as shard ${index}`,
      );
    }
  }
  if (copies.length < firstShards) {
    throw new SetupError(
      `DIBS_SHARD_URLS: lists ${copies.length} shards, but the registry has ${firstShards}`,
    );
  }
  if (!keyKindOf(keyVersion)) {
    throw new SetupError(
      `${first.label} has name keys of version ${keyVersion}, which this dibs does not know. Upgrade dibs.`,
    );
  }
  return first.catalog;
}

/** Both lists are by shard number, with a gap for each shard that is retired. */
export function requireNoneEmpty(
  shards: readonly (Database | undefined)[],
  copies: readonly (CatalogCopy | undefined)[],
): void {
  const empty = shards.find((db, index) => db && !copies[index]);
  if (empty && copies.some((copy) => copy?.complete)) {
    throw new SetupError(
      `DIBS_SHARD_URLS: ${empty.label} is empty, but the registry is in use. ` +
        'Correct the URL or restore the shard: setting it up again would hand its names out twice. ' +
        'For a new shard, run "dibs shard add".',
    );
  }
}

/**
 * Brings the shards' schema up to date, and makes them one registry. Safe to repeat, to interrupt and to run twice at once.
 * They are listed by number, with a gap for each one that is retired. `key` counts only if the registry is new.
 */
export async function setUpShards(
  shards: readonly (Database | undefined)[],
  key: KeyKind = 'exact',
): Promise<Catalog> {
  const inUse = shards.filter((db) => db !== undefined);
  await Promise.all(inUse.map(upgradeSchema));
  const copies = await Promise.all(shards.map(async (db) => db && readCopy(db)));
  const proposed = agreedCatalog(copies) ?? {
    registryId: randomUUID(),
    salt: newSalt(),
    keyVersion: KEY_VERSIONS[key],
    firstShards: shards.length,
  };

  requireNoneEmpty(shards, copies);

  // Shard 0's primary key picks one salt among concurrent runs, and the rest copy it.
  let catalog = proposed;
  const settled: (CatalogCopy | undefined)[] = [];
  for (const [index, db] of shards.entries()) {
    const copy = copies[index] ?? (db && (await provision(db, catalog, index)));
    if (index === 0 && copy) catalog = copy.catalog;
    settled.push(copy);
  }
  agreedCatalog(settled);
  for (const db of inUse) await db.run('UPDATE catalog SET complete = 1');
  return catalog;
}

/** Makes an empty database this registry's shard. The first shards get equal ranges of slots, and later ones none. */
export async function provision(db: Database, catalog: Catalog, shard: number): Promise<CatalogCopy> {
  const { registryId, salt, keyVersion, firstShards } = catalog;
  const stateOf = (slot: number): string =>
    Math.floor((slot * firstShards) / SLOT_COUNT) === shard ? 'open' : 'absent';
  const pass = passOf(catalog);
  const slots = Array.from({ length: SLOT_COUNT }, (_, slot) => `(${slot}, '${pass}', '${stateOf(slot)}')`);
  const emptyDocument = "INSERT INTO documents (name, registry_id, version, body) VALUES (?, ?, 0, 'null')";
  const failure = await db
    .allOrNothing([
      [
        'INSERT INTO catalog (one, registry_id, salt, key_version, first_shards, shard, complete) VALUES (1, ?, ?, ?, ?, ?, 0)',
        [registryId, salt, keyVersion, firstShards, shard],
      ],
      [`INSERT INTO slots (slot, pass, state) VALUES ${slots.join()}`],
      [
        "INSERT INTO heartbeat (registry_id, beat, beat_at_us, open_slots) VALUES (?, 0, 0, '[]')",
        [registryId],
      ],
      ...DOCUMENT_NAMES.map((name): Statement => [emptyDocument, [name, registryId]]),
    ])
    .catch((error: unknown) => error);
  // Losing to another run is no failure.
  const copy = await readCopy(db);
  if (!copy) throw failure;
  return copy;
}
