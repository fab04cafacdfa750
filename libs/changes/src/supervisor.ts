import type { Log } from '@dibs/runtime';
import type { ClusterShard } from '@dibs/store';
import pRetry from 'p-retry';
import type { LogAddress } from './change-log';
import { bodyOf, callConnect, connectorName, type ConnectorStatus, failedPartOf } from './connect-api';
import { createConnector } from './connector';

export const SUPERVISE_MS = 3000;
/** Time enough for another worker, or an operator, to change a stopped connector's position. */
const STOPPED_MAX_MS = 20_000;

/**
 * Debezium's words for a position from which it cannot go on: the binlog lacks it, as after a failover, or the tables
 * that it knows from there are not those of its settings.
 */
const POSITION_IS_GONE =
  /no longer available|purged binary logs|more GTIDs than the (source|master)|history topic is missing|schema isn't known|not a valid field name/i;

/** Kafka Connect leaves a failed task failed. This restarts it, and makes a connector again that has vanished. */
export class Supervisor {
  private readonly name: string;
  private stoppedAt: number | undefined;

  constructor(
    private readonly connectUrl: string,
    private readonly address: LogAddress,
    private readonly shard: ClusterShard,
    private readonly log: Log,
    private readonly stoppedMaxMs = STOPPED_MAX_MS,
  ) {
    this.name = connectorName(address.namespace, shard.number);
  }

  async step(): Promise<void> {
    const response = await this.call('GET', '/status');
    if (response.status === 404) return this.restart('it is missing');
    const status = await bodyOf<ConnectorStatus>(response);

    // A worker that dies during a reset leaves it so. A paused one is an operator's wish, and stays.
    this.stoppedAt = status.connector.state === 'STOPPED' ? (this.stoppedAt ?? performance.now()) : undefined;
    if (performance.now() - (this.stoppedAt ?? Infinity) >= this.stoppedMaxMs) {
      this.log.warn({ shard: this.shard.number }, 'resuming a connector that was left stopped');
      return this.resume();
    }
    const failed = failedPartOf(status);
    if (failed) await this.restart(failed.trace ?? 'it has failed');
  }

  private async restart(trace: string): Promise<void> {
    const isGone = POSITION_IS_GONE.test(trace);
    this.log.warn(
      { shard: this.shard.number, cause: trace.split('\n')[0] },
      isGone ? 'starting a connector afresh' : 'restarting a connector',
    );
    if (isGone) await this.forgetPosition();
    await createConnector(this.connectUrl, this.address, this.shard, 0);
  }

  private async forgetPosition(): Promise<void> {
    await this.call('PUT', '/stop');
    const forget = async (): Promise<unknown> => bodyOf(await this.call('DELETE', '/offsets'));
    await pRetry(forget, { retries: 5, minTimeout: 250 }).finally(() => this.resume());
  }

  /** Without a position it skips to the present. Readers then miss the barrier's heartbeats, and so notice the hole. */
  private async resume(): Promise<void> {
    await this.shard.heartbeat.barrier();
    await this.call('PUT', '/resume');
  }

  private call(method: string, path: string): Promise<Response> {
    return callConnect(this.connectUrl, this.name + path, { method });
  }
}
