import { randomUUID } from 'node:crypto';
import { capacityFor, estimateCount, fill, Segment, segmentBytesFor } from '@dibs/filter';
import { type BuilderParts, positionsOf, publish, PUBLISH_ATTEMPTS, visiblePresentOf } from './building';
import type { Manifest } from './manifest';
import type { Pack } from './pack';

/** All that the builders who share a scan must agree on. */
export type ScanPlan = Pick<Manifest, 'buildId' | 'capacity' | 'positions'>;

export interface ScannedPack {
  readonly checksum: string;
  readonly count: number;
}

/** Makes a snapshot from the shards' rows, in steps that any builder can take, at any time and more than once. */
export class Scanner {
  constructor(private readonly parts: BuilderParts) {}

  async plan(): Promise<ScanPlan> {
    const { ids, shards, sizing } = this.parts;
    const positions = await positionsOf(shards(), visiblePresentOf);
    return { buildId: randomUUID(), positions, capacity: capacityFor(await estimateCount(ids), sizing) };
  }

  async scan({ buildId, capacity }: Omit<ScanPlan, 'positions'>, pack: Pack): Promise<ScannedPack> {
    const segments: Segment[] = [];
    let count = 0;
    for (const index of pack.indexes) {
      const segment = new Segment(segmentBytesFor(capacity));
      count += await fill(segment, index, this.parts.ids);
      segments.push(segment);
    }
    return { count, checksum: await this.parts.snapshots.putPack(buildId, pack, segments) };
  }

  /** A scan stands on no earlier snapshot, so it can take whichever version is next. */
  async publish(plan: ScanPlan, packs: readonly ScannedPack[]): Promise<Manifest> {
    const { snapshots } = this.parts;
    const count = packs.reduce((sum, pack) => sum + pack.count, 0);
    const build = {
      ...plan,
      scanId: plan.buildId,
      count,
      checksums: packs.map(({ checksum }) => checksum),
      deltas: [],
    };
    for (let attempt = 0; attempt < PUBLISH_ATTEMPTS; attempt++) {
      const [newest = 0] = await snapshots.versions();
      const published = await publish(snapshots, build, newest + 1);
      if (published) return published;
    }
    throw new Error('other builders kept publishing first');
  }
}
