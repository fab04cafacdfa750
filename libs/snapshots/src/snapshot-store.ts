import { Segment, segmentBytesFor } from '@dibs/filter';
import type { Runtime } from '@dibs/runtime';
import type { Catalog } from '@dibs/store';
import { Bucket, type BucketOptions } from './bucket';
import { BadSnapshot, checksumOf, decodeManifest, encodeManifest, type Manifest } from './manifest';
import type { Pack } from './pack';

const MANIFEST_BYTES_MAX = 1024 * 1024;
/** Segments without a manifest may belong to a build that is still running. */
const ORPHAN_AGE_MS = 24 * 3600 * 1000;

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
    const length = await this.bucket.readInto(this.packKey(buildId, number), whole.bytes);
    if (length !== whole.bytes.length)
      throw new BadSnapshot(`pack ${number} is missing or has the wrong size`);
    if (checksumOf(whole.bytes) !== checksums[number])
      throw new BadSnapshot(`pack ${number} fails its checksum`);
    // A large segment is alone in its pack, and is not copied.
    const segmentAt = (at: number): Segment =>
      indexes.length === 1 ? whole : new Segment(whole.buffer.slice(at * size, (at + 1) * size));
    return new Map(indexes.map((index, at) => [index, segmentAt(at)]));
  }

  /** Returns the pack's checksum. */
  async putPack(buildId: string, { number }: Pack, segments: readonly Segment[]): Promise<string> {
    const [first, second] = segments;
    const bytes = first && !second ? first.bytes : Buffer.concat(segments.map(({ bytes }) => bytes));
    await this.bucket.put(this.packKey(buildId, number), bytes);
    return checksumOf(bytes);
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
    return !(winner instanceof BadSnapshot) && winner.buildId === manifest.buildId;
  }

  /** Deletes the segments of a build that will not be published. */
  async discard(buildId: string): Promise<void> {
    const objects = await this.bucket.list(this.key(`segments/${buildId}/`));
    await this.bucket.delete(objects.map(({ key }) => key));
  }

  /** Keeps the newest snapshots, and deletes the rest along with what dead builders left. */
  async prune(kept: number): Promise<void> {
    const inUse = new Set<string>();
    for (const [age, version] of (await this.versions()).entries()) {
      const manifest = await this.inspect(version);
      if (age >= kept) await this.bucket.delete([this.manifestKey(version)]);
      if (manifest instanceof BadSnapshot) continue;
      if (age >= kept) await this.discard(manifest.buildId);
      else inUse.add(manifest.buildId);
    }
    const segments = await this.bucket.list(this.key('segments/'));
    const orphans = segments.filter(
      ({ key, writtenAt }) =>
        !inUse.has(key.split('/').at(-2) ?? '') && Date.now() - writtenAt.getTime() > ORPHAN_AGE_MS,
    );
    await this.bucket.delete(orphans.map(({ key }) => key));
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
