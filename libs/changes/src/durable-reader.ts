import { setTimeout as sleep } from 'node:timers/promises';
import type { Row } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import {
  CHECKPOINT_MS,
  type ClusterShard,
  type DURABLE_READERS,
  Lease,
  type Position,
  writtenSince,
} from '@dibs/store';
import type { LogRecord } from './batch';
import { ChangeLog, type LogAddress } from './change-log';
import { Follower } from './follower';

const STANDBY_MS = 100;

/** Gets every change at least once. Throwing means "offer it again later". */
export interface Sink {
  /** Names the saved position, so each sink moves at its own pace. */
  readonly name: (typeof DURABLE_READERS)[number];
  /** `afterBeat` is a heartbeat that the rows are newer than, or 0 for rows recovered from the shard. */
  write(rows: readonly Row[], shard: number, afterBeat: number): Promise<void>;
  setAside?(records: readonly LogRecord[], topic: string): Promise<void>;
}

/** Feeds one shard's changes to a sink, while this process holds the lease. What the log lost comes from the shard. */
export class DurableReader {
  private readonly log: ChangeLog;
  private readonly lease: Lease;
  /** Undefined while another process reads. */
  private follower: Follower | undefined;

  constructor(
    private readonly runtime: Runtime,
    address: LogAddress,
    private readonly shard: ClusterShard,
    private readonly sink: Sink,
  ) {
    this.log = new ChangeLog(address, shard.number);
    this.lease = new Lease(shard.db, sink.name);
  }

  start(): void {
    const name = `${this.sink.name} of shard ${this.shard.number}`;
    this.runtime.onStop(async () => {
      await this.log.close();
      if (this.follower) await this.lease.save(this.follower.position, 'release');
    });
    this.runtime.every(CHECKPOINT_MS, `saving the position for ${name}`, () => this.checkpoint());
    this.runtime.every(0, `delivering ${name}`, (signal) => this.follower?.step(signal) ?? sleep(STANDBY_MS));
  }

  private async checkpoint(): Promise<void> {
    if (!this.follower) {
      const position = await this.lease.acquire();
      this.follower = position && this.followFrom(position);
    } else if (!(await this.lease.save(this.follower.position, 'renew'))) this.follower = undefined;
  }

  private followFrom(position: Position): Follower {
    const { sink, shard } = this;
    /** What was lost before this heartbeat has been recovered, also for the holes that are still ahead in the log. */
    let recoveredBeat = 0;
    const follower: Follower = new Follower(this.log, position, {
      onHole: async ({ cause, since }, { unreadable, position: { beat } }, signal) => {
        if (unreadable.length > 0) await sink.setAside?.(unreadable, this.log.topic);
        if (beat < recoveredBeat) return;
        // Every log begins with a hole, since its connector started from what was then the present.
        this.runtime.log[follower.position.beat === 0 ? 'info' : 'warn'](
          { shard: shard.number, sink: sink.name, cause },
          'recovering a hole from the shard',
        );
        await shard.heartbeat.barrier();
        const present = await shard.heartbeat.read();
        for await (const recovered of writtenSince(shard.db, await shard.heartbeat.earliestSince(since))) {
          signal?.throwIfAborted();
          await sink.write(recovered, shard.number, 0);
        }
        recoveredBeat = present.beat;
      },
      onBatch: ({ rows }) => rows.length > 0 && sink.write(rows, shard.number, follower.position.beat),
    });
    return follower;
  }
}
