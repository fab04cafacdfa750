import type { Heartbeat, Position } from '@dibs/store';
import type { Batch, Hole } from './batch';
import type { LogReader } from './change-log';

const HEARTBEAT_WAIT_MS = 30_000;

export interface LogHandler {
  /** Every follower must say what a hole means to it. This comes before the batch's rows. To stop there, throw. */
  onHole(hole: Hole, batch: Batch, signal?: AbortSignal): unknown;
  onBatch?(batch: Batch): unknown;
}

/** The one way to read a change log: in order, with no hole unnoticed. A batch whose handler throws comes again. */
export class Follower {
  constructor(
    private readonly log: LogReader,
    /** While a handler runs, it is still the position before the batch. */
    public position: Position,
    private readonly handler: LogHandler,
  ) {}

  /** Handles the next batch, which is empty if nothing came within a short wait. */
  async step(signal?: AbortSignal): Promise<void> {
    const batch = await this.log.read(this.position);
    if (batch.hole) await this.handler.onHole(batch.hole, batch, signal);
    await this.handler.onBatch?.(batch);
    this.position = batch.position;
  }

  /** Goes on to where the log ends now, or until `isEnough`. */
  async toEnd(isEnough: () => boolean): Promise<void> {
    const end = await this.log.end();
    // A position past the end is read too: the log was cut short, and that read shows the hole.
    while (this.position.offset !== end && !isEnough()) {
      await this.step();
      if (this.position.offset > end) return;
    }
  }
}

/** A position just after a fresh heartbeat. A follower needs that heartbeat's number to notice a hole right after it. */
export async function presentOf(
  log: LogReader,
  heartbeat: Pick<Heartbeat, 'barrier'>,
  waitMs = HEARTBEAT_WAIT_MS,
): Promise<Position> {
  const deadline = performance.now() + waitMs;
  // It knows no earlier heartbeat, so the first one looks like a hole, and is none.
  const follower = new Follower(
    log,
    { offset: await log.end(), beat: 0, beatAtUs: 0 },
    { onHole: () => undefined },
  );
  while (follower.position.beat === 0) {
    if (performance.now() > deadline)
      throw new Error(`no heartbeat reached ${log.topic}: is its connector running?`);
    await heartbeat.barrier();
    await follower.step();
  }
  return follower.position;
}
