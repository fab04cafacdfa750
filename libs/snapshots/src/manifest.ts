import { hash } from 'node:crypto';
import type { Hole } from '@dibs/changes';
import { segmentBytesFor } from '@dibs/filter';
import { type Catalog, type Position, position } from '@dibs/store';
import { z } from 'zod';

/** Covers the manifest, the packs and the layout of the segments' bits. */
const FORMAT_VERSION = 1;

/** The snapshot is damaged, incomplete or not ours. Trying again would not help. */
export class BadSnapshot extends Error {}

/** A pack or a delta is not as its manifest says. Only those who download it can tell. */
export class Damaged extends BadSnapshot {}

/** A snapshot and its log no longer add up to every name. */
export function refuseHole({ cause }: Hole): never {
  throw new BadSnapshot(`the log since has a hole: ${cause}`);
}

/** By shard number; null for a retired one. */
const positions = z.array(position.nullable());
export type Positions = z.infer<typeof positions>;

/** The ids that were written between the previous positions and these. Without any, it has no object. */
const delta = z.object({ id: z.uuid(), count: z.int().min(0), checksum: z.hex().length(64), positions });
export type Delta = Readonly<z.infer<typeof delta>>;

const contents = z.object({
  version: z.int().min(1),
  createdAt: z.iso.datetime(),
  /** Names the folder of its packs and deltas, which later snapshots may share. */
  buildId: z.uuid(),
  /** The `buildId` of the full scan that this snapshot is, or descends from. */
  scanId: z.uuid(),
  capacity: z.int().min(1),
  /** The names in the packs. */
  count: z.int().min(0),
  /** The packs hold every name written before these, even if the log lost it. */
  positions,
  /** The SHA-256 of each pack. */
  checksums: z.array(z.hex().length(64)),
  /** What came after the packs, oldest first. A reader may instead follow the logs from the packs' positions. */
  deltas: z.array(delta).default([]),
});
export type Manifest = Readonly<z.infer<typeof contents>>;

/** A name that was written again counts twice, until the deltas are compacted. */
export function countOf({ count, deltas }: Pick<Manifest, 'count' | 'deltas'>): number {
  return deltas.reduce((sum, one) => sum + one.count, count);
}

interface Logged {
  readonly number: number;
  readonly logStart?: Position | undefined;
}

/** How far packs or a delta reach in a shard's log. For a shard that was added since, that is its start. */
export function reachOf(
  { positions }: { readonly positions: Positions },
  { number, logStart }: Logged,
): Position {
  return positions[number] ?? logStart ?? { offset: 0, beat: 0, beatAtUs: 0 };
}

/** Where a reader of this snapshot goes on in a shard's log. */
export function resumeAt(manifest: Manifest, shard: Logged): Position {
  return reachOf(manifest.deltas.at(-1) ?? manifest, shard);
}

/** Heartbeats go first, since the offsets start again in a log that was made anew. */
export function isAfter(a: Position, b: Position): boolean {
  return a.beat === b.beat ? a.offset > b.offset : a.beat > b.beat;
}

export function checksumOf(bytes: Uint8Array | string): string {
  return hash('sha256', bytes);
}

/** Tells registries apart without giving away the salt. */
function identityOf({ registryId, salt, keyVersion }: Catalog): object {
  return { registryId, keyVersion, saltFingerprint: checksumOf(`fingerprint:${salt}`) };
}

export function encodeManifest(manifest: Manifest, catalog: Catalog): string {
  const body = {
    format: FORMAT_VERSION,
    registry: identityOf(catalog),
    segmentBytes: segmentBytesFor(manifest.capacity),
    ...manifest,
  };
  return JSON.stringify({ ...body, checksum: checksumOf(JSON.stringify(body)) });
}

export function decodeManifest(text: string, catalog: Catalog): Manifest {
  const { checksum, ...body } = parseObject(text);
  if (body.format !== FORMAT_VERSION) throw new BadSnapshot(`its format is not version ${FORMAT_VERSION}`);
  if (checksum !== checksumOf(JSON.stringify(body))) throw new BadSnapshot('its manifest fails its checksum');
  if (JSON.stringify(body.registry) !== JSON.stringify(identityOf(catalog)))
    throw new BadSnapshot('it belongs to another registry');
  const { data } = contents.safeParse(body);
  if (!data) throw new BadSnapshot('its manifest lacks a field');
  return data;
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return z.looseObject({}).parse(JSON.parse(text));
  } catch {
    throw new BadSnapshot('its manifest is not a JSON object');
  }
}
