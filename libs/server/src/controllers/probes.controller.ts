import { Controller, Get, Header, Inject } from '@nestjs/common';
import { prometheusContentType } from 'prom-client';
import { Access } from '../access';
import { ProblemError } from '../problem';

export interface Probes {
  /** False while the service starts. It throws `Unavailable` for any other cause. */
  readonly isReady: () => boolean | Promise<boolean>;
  readonly metrics: () => Promise<string>;
}

export const PROBES = Symbol('Probes');

@Controller()
@Access({ role: 'anyone' })
export class ProbesController {
  constructor(@Inject(PROBES) private readonly probes: Probes) {}

  @Get('healthz')
  health(): { ok: true } {
    return { ok: true };
  }

  @Get('readyz')
  async readiness(): Promise<{ ok: true }> {
    if (!(await this.probes.isReady())) throw new ProblemError('starting', 'The filter is still loading.');
    return { ok: true };
  }

  @Get('metrics')
  @Header('content-type', prometheusContentType)
  metrics(): Promise<string> {
    return this.probes.metrics();
  }
}
