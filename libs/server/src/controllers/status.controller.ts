import type { RebuildJob, Sample, SnapshotInfo, Status } from '@dibs/contract';
import { Unavailable } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { found, ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';
import { Health } from '../status/health';
import { MONITOR, type Monitor, orError } from '../status/monitor';
import { languageOf } from '../validation';

@Controller()
export class StatusController {
  constructor(
    @Inject(MONITOR) private readonly monitor: Monitor,
    @Inject(Health) private readonly health: Health,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('GET /v1/admin/status')
  status({ reply }: In<'GET /v1/admin/status'>): Promise<Status> {
    return this.health.status(languageOf(reply.request));
  }

  @Serve('GET /v1/admin/status/samples')
  samples(): { samples: readonly Sample[] } {
    return { samples: this.health.trend.samples };
  }

  @Serve('GET /v1/admin/snapshots')
  async snapshots(): Promise<{ snapshots: SnapshotInfo[] }> {
    const snapshots = await orError(Promise.resolve(this.monitor.rebuilds?.list() ?? []));
    if ('error' in snapshots) throw new Unavailable(snapshots.error);
    return { snapshots };
  }

  @Serve('POST /v1/admin/snapshots')
  rebuild(request: In<'POST /v1/admin/snapshots'>): Promise<RebuildJob> {
    const { body, reply } = request;
    return this.auditor.record(
      request,
      { action: 'snapshot.rebuild', detail: body?.full ? 'full scan' : undefined },
      async () => {
        const job = await this.monitor.rebuilds?.request(body?.full ?? false);
        if (!job)
          throw new ProblemError(
            'embedded',
            'An embedded registry fills its filter at start, and has no snapshots.',
          );
        reply.header('location', `/v1/admin/snapshots/jobs/${job.id}`);
        return job;
      },
    );
  }

  @Serve('GET /v1/admin/snapshots/jobs/{id}')
  async job({ params }: In<'GET /v1/admin/snapshots/jobs/{id}'>): Promise<RebuildJob> {
    return found(await this.monitor.rebuilds?.job(params.id), 'There is no such job, or it is too old.');
  }
}
