import { setTimeout as sleep } from 'node:timers/promises';
import type { Row } from '@dibs/registry';
import type { Runtime } from '@dibs/runtime';
import { type ClusterShard, type Position, writtenSince } from '@dibs/shards';
import type { LogRecord } from './batch';
import { ChangeLog, type LogAddress } from './change-log';
import { CHECKPOINT_MS, Lease } from './lease';
import type { DURABLE_READERS } from './passed';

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
  private position: Position | undefined;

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
      if (this.position) await this.lease.save(this.position, 'release');
    });
    this.runtime.every(CHECKPOINT_MS, `saving the position for ${name}`, () => this.checkpoint());
    this.runtime.every(0, `delivering ${name}`, (signal) => this.deliver(signal));
  }

  private async checkpoint(): Promise<void> {
    if (!this.position) this.position = await this.lease.acquire();
    else if (!(await this.lease.save(this.position, 'renew'))) this.position = undefined;
  }

  private async deliver(signal: AbortSignal): Promise<void> {
    const from = this.position;
    if (!from) return sleep(100);
    const { rows, hole, unreadable, position } = await this.log.read(from);

    if (unreadable.length > 0) await this.sink.setAside?.(unreadable, this.log.topic);
    if (hole) {
      // Every log begins with one: its connector started from what was then the present.
      this.runtime.log[from.beat === 0 ? 'info' : 'warn'](
        { shard: this.shard.number, sink: this.sink.name, cause: hole.cause },
        'recovering a hole from the shard',
      );
      await this.shard.heartbeat.barrier();
      for await (const recovered of writtenSince(this.shard.db, hole.sinceUs)) {
        signal.throwIfAborted();
        if (recovered.length > 0) await this.sink.write(recovered, this.shard.number, 0);
      }
    }
    if (rows.length > 0) await this.sink.write(rows, this.shard.number, from.beat);
    if (this.position === from) this.position = position;
  }
}
