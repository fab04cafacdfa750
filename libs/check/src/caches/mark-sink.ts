import type { BeatClock, Sink } from '@dibs/changes';
import { idFromHex, idToHex } from '@dibs/names';
import type { NameStore, Row } from '@dibs/registry';
import type { Jobs } from '@dibs/runtime/jobs';
import type { Queue } from 'bullmq';
import type { Marks } from './marks';

export const MARK_RETRY_QUEUE = 'mark-retries';

const IDS_PER_JOB = 500;
/** Beyond this the reader waits, and the change log holds the rest. */
const JOBS_MAX = 10_000;
const BACKOFF_MAX_MS = 10_000;
/** About a day. A mark is only a cache: after that, the next check of the name writes it. */
const ATTEMPTS = 8640;

interface MarkRetry {
  /** Ids only: the job reads the rows afresh, and no username rests in the queue. */
  readonly ids: string[];
}

/** Writes a mark for each change. Writes that fail or come too late go to a queue that retries them. */
export class MarkSink implements Sink {
  readonly name = 'marks';
  private readonly retries: Queue<MarkRetry>;

  constructor(
    private readonly marks: Marks,
    private readonly clocks: ReadonlyMap<number, BeatClock>,
    private readonly jobs: Jobs,
  ) {
    this.retries = jobs.queue(MARK_RETRY_QUEUE);
  }

  async write(rows: readonly Row[], shard: number, afterBeat: number): Promise<void> {
    const committedAfter = this.clocks.get(shard)?.notBefore(afterBeat) ?? -Infinity;
    const written = await Promise.all(rows.map((row) => this.marks.noteChange(row, committedAfter)));
    await this.jobs.within(
      this.writeLater(
        rows.filter((_, index) => !written[index]),
        0,
      ),
    );
    // An older "occupied" may still be on its way, and this mark may be evicted before it arrives. After
    // maxStaleness none can arrive, so the name is marked once more then.
    const freed = rows.filter(({ state, copied }) => !copied && (state === 'free' || state === 'held'));
    await this.jobs.within(this.writeLater(freed, this.marks.maxStalenessMs));
  }

  /** The jobs that wait. */
  backlog(): Promise<number> {
    return this.jobs.within(this.retries.count());
  }

  private async writeLater(rows: readonly Row[], delay: number): Promise<void> {
    if (rows.length === 0) return;
    const ids = rows.map((row) => idToHex(row.id));
    if ((await this.retries.count()) >= JOBS_MAX) throw new Error('the queue of mark retries is full');
    const options = {
      delay,
      attempts: ATTEMPTS,
      backoff: { type: 'capped' },
      removeOnComplete: true,
      removeOnFail: 100,
    };
    while (ids.length > 0) await this.retries.add('retry', { ids: ids.splice(0, IDS_PER_JOB) }, options);
  }
}

export function retryMarks(jobs: Jobs, marks: Marks, store: NameStore): void {
  jobs.work<MarkRetry>(
    MARK_RETRY_QUEUE,
    async ({ data }) => {
      // Fails while Redis is away, before the shards are troubled.
      await marks.servers.read();
      const beganAt = performance.now();
      const written = await Promise.allSettled(
        data.ids.map(idFromHex).map(async (id) => marks.write(id, await store.read(id), beganAt)),
      );
      if (!written.every((one) => one.status === 'fulfilled' && one.value))
        throw new Error('some marks were not written');
    },
    {
      concurrency: 4,
      settings: { backoffStrategy: (attempt) => Math.min(250 * 2 ** attempt, BACKOFF_MAX_MS) },
    },
  );
}
