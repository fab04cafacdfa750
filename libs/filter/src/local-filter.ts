import type { NameId } from '@dibs/names';
import { estimateCount, fill, type IdSource } from './fill';
import { capacityFor, type Filter, needsGrowth, type Sizing } from './filter';
import { Segment, SEGMENT_COUNT, segmentBytesFor, segmentOf } from './segment';

/** The filter of a process that makes every write itself, and so is never stale. */
export class LocalFilter implements Filter {
  private readonly segments: Segment[] = [];
  private filling: { index: number; segment: Segment } | undefined;
  private capacity = 0;
  private count = 0;

  constructor(
    private readonly source: IdSource,
    private readonly sizing: Sizing,
  ) {}

  mightContain(id: NameId): boolean {
    return this.segments[segmentOf(id)]?.mightContain(id) ?? true;
  }

  /** Call after each write has committed. */
  add(id: NameId): void {
    this.count += this.segments[segmentOf(id)]?.add(id) ?? 0;
    // The scan may be past this id already.
    if (this.filling?.index === segmentOf(id)) this.filling.segment.add(id);
  }

  /** Scans the store into a new filter if there is none, or if this one is nearly full. One call at a time. */
  async grow(signal?: AbortSignal): Promise<void> {
    if (this.capacity > 0 && !needsGrowth(this.count, this.capacity, this.sizing)) return;
    const capacity = capacityFor(Math.max(this.count, await estimateCount(this.source)), this.sizing);
    let count = 0;
    for (let index = 0; index < SEGMENT_COUNT; index++) {
      signal?.throwIfAborted();
      const segment = new Segment(segmentBytesFor(capacity));
      this.filling = { index, segment };
      count += await fill(segment, index, this.source);
      this.segments[index] = segment;
    }
    this.filling = undefined;
    this.capacity = capacity;
    this.count = count;
  }
}
