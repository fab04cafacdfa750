import { hash } from 'node:crypto';
import type { Hole } from '@dibs/changes';
import { segmentBytesFor } from '@dibs/filter';
import { type Catalog, type Position, position } from '@dibs/store';
import { z } from 'zod';

/** Covers the manifest, the packs and the layout of the segments' bits. */
const FORMAT_VERSION = 1;

/** The snapshot is damaged, incomplete or not ours. Trying again would not help. */
export class BadSnapshot extends Error {}

/** A snapshot and its log no longer add up to every name. Only a new scan cures that. */
export function refuseHole({ cause }: Hole): never {
  throw new BadSnapshot(`the log since has a hole: ${cause}`);
}

const contents = z.object({
  version: z.int().min(1),
  createdAt: z.iso.datetime(),
  /** Names the folder of this snapshot's segments. */
  buildId: z.uuid(),
  /** The `buildId` of the full scan that this snapshot is, or descends from. */
  scanId: z.uuid(),
  capacity: z.int().min(1),
  count: z.int().min(0),
  /** By shard number; null for a retired one. The segments hold every name written before these positions, even if the log lost it. */
  positions: z.array(position.nullable()),
  /** The SHA-256 of each pack. */
  checksums: z.array(z.hex().length(64)),
});
export type Manifest = Readonly<z.infer<typeof contents>>;

/** Where a reader of this snapshot goes on in a shard's log. One that was added since is read from its start. */
export function resumeAt(
  { positions }: Manifest,
  { number, logStart }: { number: number; logStart?: Position | undefined },
): Position {
  return positions[number] ?? logStart ?? { offset: 0, beat: 0, beatAtUs: 0 };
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
