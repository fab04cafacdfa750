import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Segment, segmentBytesFor } from '@dibs/filter';
import { ID_BYTES, type NameId, type PackedIds, unpackIds } from '@dibs/names';
import type { Runtime } from '@dibs/runtime';
import type { Catalog } from '@dibs/store';
import { Bucket, type BucketOptions } from './bucket';
import {
  BadSnapshot,
  checksumOf,
  Damaged,
  decodeManifest,
  type Delta,
  encodeManifest,
  type Manifest,
  type Positions,
} from './manifest';
import type { Pack } from './pack';

const MANIFEST_BYTES_MAX = 1024 * 1024;
/** A node answers checks between the pieces of a delta. */
const PIECE_BYTES = 20_000 * ID_BYTES;
/** Segments without a manifest may belong to a build that is still running. */
const ORPHAN_AGE_MS = 24 * 3600 * 1000;

type Contents = Pick<Manifest, 'buildId' | 'checksums' | 'deltas'>;

/** One registry's snapshots. A snapshot exists once its manifest does, and never changes. */
export class SnapshotStore {
  constructor(
    private readonly bucket: Bucket,
    private readonly catalog: Catalog,
  ) {}

  static open(runtime: Runtime, bucket: BucketOptions, catalog: Catalog): SnapshotStore {
    return new SnapshotStore(new Bucket(runtime, bucket), catalog);
  }

  /** Newest first. */
  async versions(): Promise<number[]> {
    const objects = await this.bucket.list(this.key('manifests/'));
    return objects
      .flatMap(({ key }) => /\/(\d{12})\.json$/.exec(key)?.[1] ?? [])
      .map(Number)
      .sort((a, b) => b - a);
  }

  async manifest(version: number): Promise<Manifest> {
    const text = Buffer.allocUnsafe(MANIFEST_BYTES_MAX);
    const length = await this.bucket.readInto(this.manifestKey(version), text);
    if (length === undefined) throw new BadSnapshot('its manifest is missing or too large');
    const manifest = decodeManifest(text.toString('utf8', 0, length), this.catalog);
    if (manifest.version !== version)
      throw new BadSnapshot(`its manifest is that of version ${manifest.version}`);
    return manifest;
  }

  /** Like `manifest`, with a refusal as a value. */
  inspect(version: number): Promise<Manifest | BadSnapshot> {
    return this.manifest(version).catch((error: unknown) => {
      if (error instanceof BadSnapshot) return error;
      throw error;
    });
  }

  /** The pack's segments, by index. */
  async pack(
    { buildId, capacity, checksums }: Manifest,
    { number, indexes }: Pack,
  ): Promise<Map<number, Segment>> {
    const size = segmentBytesFor(capacity);
    const whole = new Segment(size * indexes.length);
    await this.readChecked(`pack ${number}`, this.packKey(buildId, number), whole.bytes, checksums[number]);
    // A large segment is alone in its pack, and is not copied.
    const segmentAt = (at: number): Segment =>
      indexes.length === 1 ? whole : new Segment(whole.buffer.slice(at * size, (at + 1) * size));
    return new Map(indexes.map((index, at) => [index, segmentAt(at)]));
  }

  /** Returns the pack's checksum. A builder that was thought dead may scan a pack again, so the first one stored stays. */
  async putPack(buildId: string, { number }: Pack, segments: readonly Segment[]): Promise<string> {
    const [first, second] = segments;
    const bytes = first && !second ? first.bytes : Buffer.concat(segments.map(({ bytes }) => bytes));
    const key = this.packKey(buildId, number);
    if (await this.bucket.putIfAbsent(key, bytes)) return checksumOf(bytes);
    const stored = Buffer.allocUnsafe(bytes.length);
    if ((await this.bucket.readInto(key, stored)) !== stored.length)
      throw new Error(`pack ${number} is still being stored`);
    return checksumOf(stored);
  }

  /** The ids of these deltas, in pieces. */
  async *idsOf({ buildId }: Manifest, deltas: readonly Delta[]): AsyncIterable<NameId[]> {
    for (const { id, count, checksum } of deltas.filter(({ count }) => count > 0)) {
      const bytes = Buffer.allocUnsafe(count * ID_BYTES);
      await this.readChecked(`delta ${id}`, this.deltaKey(buildId, id), bytes, checksum);
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
        yield unpackIds(bytes.toString('latin1', at, at + PIECE_BYTES) as PackedIds);
        await nextTurn();
      }
    }
  }

  async putDelta(buildId: string, ids: Buffer, positions: Positions): Promise<Delta> {
    const id = randomUUID();
    if (ids.length > 0) await this.bucket.put(this.deltaKey(buildId, id), ids);
    return { id, count: ids.length / ID_BYTES, checksum: checksumOf(ids), positions };
  }

  /** False if another builder has published this version. */
  async publish(manifest: Manifest): Promise<boolean> {
    if (
      await this.bucket.putIfAbsent(
        this.manifestKey(manifest.version),
        encodeManifest(manifest, this.catalog),
      )
    )
      return true;
    // A request that was retried can lose to its own first attempt.
    const winner = await this.inspect(manifest.version);
    return !(winner instanceof BadSnapshot) && isDeepStrictEqual(this.keysOf(winner), this.keysOf(manifest));
  }

  /** Deletes what was made for a snapshot that will not be published. */
  async discard(made: Contents, previous: Contents): Promise<void> {
    const shared = new Set(this.keysOf(previous));
    await this.bucket.delete(this.keysOf(made).filter((key) => !shared.has(key)));
  }

  /** Keeps the newest snapshots, and deletes the rest along with what dead builders left. */
  async prune(kept: number): Promise<void> {
    const [inUse, released] = [new Set<string>(), new Set<string>()];
    for (const [age, version] of (await this.versions()).entries()) {
      const manifest = await this.inspect(version);
      if (age >= kept) await this.bucket.delete([this.manifestKey(version)]);
      // Another builder may have pruned it since. Then this one cannot tell which objects are in use.
      else if (manifest instanceof BadSnapshot && age === 0) return;
      if (manifest instanceof BadSnapshot) continue;
      for (const key of this.keysOf(manifest)) (age < kept ? inUse : released).add(key);
    }
    const unused = (await this.bucket.list(this.key('segments/'))).filter(
      ({ key, writtenAt }) =>
        !inUse.has(key) && (released.has(key) || Date.now() - writtenAt.getTime() > ORPHAN_AGE_MS),
    );
    await this.bucket.delete(unused.map(({ key }) => key));
  }

  private async readChecked(what: string, key: string, target: Uint8Array, checksum?: string): Promise<void> {
    if ((await this.bucket.readInto(key, target)) !== target.length)
      throw new Damaged(`${what} is missing or has the wrong size`);
    if (checksumOf(target) !== checksum) throw new Damaged(`${what} fails its checksum`);
  }

  private keysOf({ buildId, checksums, deltas }: Contents): string[] {
    return [
      ...checksums.map((_, number) => this.packKey(buildId, number)),
      ...deltas.map(({ id }) => this.deltaKey(buildId, id)),
    ];
  }

  private deltaKey(buildId: string, id: string): string {
    return this.key(`segments/${buildId}/delta-${id}`);
  }

  private manifestKey(version: number): string {
    return this.key(`manifests/${String(version).padStart(12, '0')}.json`);
  }

  private packKey(buildId: string, number: number): string {
    return this.key(`segments/${buildId}/${String(number).padStart(3, '0')}`);
  }

  /** Registries that share a bucket cannot prune each other's snapshots. */
  private key(path: string): string {
    return `${this.catalog.registryId}/${path}`;
  }
}
