import pMap from 'p-map';
import pWaitFor from 'p-wait-for';
import { Generation, type Tail, type TailParts } from './generation';
import { BadSnapshot, countOf, Damaged, type Manifest } from './manifest';
import { type Pack, packsFor } from './pack';
import type { SnapshotStore } from './snapshot-store';

const POLL_MS = 2000;
const SHARDS_POLL_MS = 500;
const CATCH_UP_MAX_MS = 60_000;
const PACKS_AT_ONCE = 4;

/** Keeps a check node's filter: the newest good snapshot plus the logs since, replaced one segment at a time. */
export class LiveFilter {
  /** The first attempt to load has ended, well or badly. Answers are right either way. */
  settled = false;
  /** Snapshots that were found to be bad. */
  refusals = 0;
  private readonly owners: (Generation | undefined)[] = [];
  private generations: Generation[] = [];
  /** The last generation that loaded whole. */
  private current: Generation | undefined;
  /** The versions in the bucket that have been looked at, and whether each was good. */
  private considered = new Map<number, boolean>();

  constructor(
    private readonly snapshots: SnapshotStore,
    private readonly parts: TailParts & { readonly onDamage: (manifest: Manifest) => void },
  ) {
    parts.runtime.onStop(() => Promise.all(this.generations.map((generation) => generation.close())));
  }

  start(): void {
    this.parts.runtime.every(SHARDS_POLL_MS, 'following the shards', () =>
      Promise.resolve(this.generations.map((one) => one.followShards())),
    );
    this.parts.runtime.every(POLL_MS, 'loading snapshots', (signal) =>
      this.poll(signal).finally(() => (this.settled = true)),
    );
  }

  get loaded(): { manifest: Manifest; tails: ReadonlyMap<number, Tail> } | undefined {
    return this.current;
  }

  /** The newest snapshot, if this node found it bad. */
  get refused(): number | undefined {
    const newest = Math.max(...this.considered.keys());
    return this.considered.get(newest) === false ? newest : undefined;
  }

  /** Goes from the newest snapshot backwards, until one loads or proves needless. */
  async poll(signal: AbortSignal): Promise<void> {
    const versions = await this.snapshots.versions();
    this.considered = new Map([...this.considered].filter(([version]) => versions.includes(version)));
    for (const version of versions) {
      // This node may have met a hole only after the snapshot that mends it.
      const mayMend = this.considered.get(version) && this.generations.some(({ hasHole }) => hasHole);
      if (!this.considered.has(version) || mayMend)
        this.considered.set(version, await this.consider(version, signal));
      if (this.current) return;
    }
  }

  private async consider(version: number, signal: AbortSignal): Promise<boolean> {
    let manifest: Manifest | undefined;
    try {
      manifest = await this.snapshots.manifest(version);
      await this.use(manifest, signal);
      return true;
    } catch (error) {
      if (!(error instanceof BadSnapshot)) throw error;
      this.refusals++;
      this.parts.runtime.log.error({ version, cause: error.message }, 'refused a snapshot');
      if (manifest && error instanceof Damaged) this.parts.onDamage(manifest);
      return false;
    }
  }

  private async use(manifest: Manifest, signal: AbortSignal): Promise<void> {
    const { current, generations } = this;
    if (manifest.scanId !== current?.manifest.scanId) return this.load(manifest, signal);
    // A node that follows the logs from the same scan lacks only what their holes lost.
    if (generations.every((one) => one.passedBy(manifest).length === 0)) return;
    const deltas = generations.every((one) => one === current) ? current.deltasToMend(manifest) : undefined;
    if (!deltas) return this.load(manifest, signal);
    await current.mend(manifest, this.snapshots.idsOf(manifest, deltas));
    this.parts.runtime.log.info({ version: manifest.version }, 'mended a hole from a snapshot');
  }

  private async load(manifest: Manifest, signal: AbortSignal): Promise<void> {
    const next = new Generation(manifest, this.parts);
    this.generations.push(next);
    try {
      for await (const ids of this.snapshots.idsOf(manifest, manifest.deltas)) next.add(ids);
      // Swapping sooner would be safe, but would send checks past the filter.
      const timeout = { milliseconds: CATCH_UP_MAX_MS, fallback: () => undefined };
      await pWaitFor(() => next.caughtUp, { interval: 50, timeout, signal });
      if (next.hasHole && this.current?.hasHole === false) throw new BadSnapshot('the log since has a hole');
      let damage: BadSnapshot | undefined;
      const swap = async (pack: Pack): Promise<void> => {
        const segments = await this.snapshots.pack(manifest, pack).catch((error: unknown) => {
          if (!(error instanceof BadSnapshot)) throw error;
          damage ??= error;
        });
        for (const [index, segment] of segments ?? []) {
          if (!next.install(index, segment)) return;
          this.owners[index]?.drop(index);
          this.owners[index] = next;
        }
      };
      await pMap(packsFor(manifest.capacity), swap, { concurrency: PACKS_AT_ONCE, signal });
      if (damage) throw damage;
      this.current = next;
      this.parts.runtime.log.info(
        { version: manifest.version, count: countOf(manifest) },
        'loaded a snapshot',
      );
    } finally {
      // After a failure, the segments that passed their checksums serve on, each kept current by its generation.
      next.endLoading();
      const retired = this.generations.filter(({ isEmpty }) => isEmpty);
      this.generations = this.generations.filter(({ isEmpty }) => !isEmpty);
      await Promise.all(retired.map((generation) => generation.close()));
    }
  }
}
