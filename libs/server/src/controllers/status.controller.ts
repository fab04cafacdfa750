import type { RebuildJob, SnapshotInfo, Status } from '@dibs/contract';
import { Migration } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { found, ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { MONITOR, type Monitor, orError } from '../status/monitor';

@Controller()
export class StatusController {
  constructor(
    @Inject(MONITOR) private readonly monitor: Monitor,
    @Inject(Migration) private readonly migration: Migration,
  ) {}

  @Serve('GET /v1/admin/status')
  async status(): Promise<Status> {
    const [parts, migration] = await Promise.all([this.monitor.status(), orError(this.migration.status())]);
    return { ...parts, migration };
  }

  @Serve('GET /v1/admin/snapshots')
  async snapshots(): Promise<{ snapshots: SnapshotInfo[] }> {
    return { snapshots: (await this.monitor.rebuilds?.list()) ?? [] };
  }

  @Serve('POST /v1/admin/snapshots')
  async rebuild({ body, reply }: In<'POST /v1/admin/snapshots'>): Promise<RebuildJob> {
    const job = await this.monitor.rebuilds?.request(body?.full ?? false);
    if (!job)
      throw new ProblemError(
        'embedded',
        'An embedded registry fills its filter at start, and has no snapshots.',
      );
    reply.header('location', `/v1/admin/snapshots/jobs/${job.id}`);
    return job;
  }

  @Serve('GET /v1/admin/snapshots/jobs/{id}')
  async job({ params }: In<'GET /v1/admin/snapshots/jobs/{id}'>): Promise<RebuildJob> {
    return found(await this.monitor.rebuilds?.job(params.id), 'There is no such job, or it is too old.');
  }
}
