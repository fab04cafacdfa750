import type { AnswerOf, ExportHead, ExportPage } from '@dibs/contract';
import { keyKindOf } from '@dibs/names';
import { Exporter, Restore } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { checkedRule } from './word-rules.controller';

const REFUSALS = {
  not_empty: 'An export can be restored only into an empty registry. Nothing was written.',
  unfinished:
    'The restore of another export has not finished. Import that file again, or discard it with "dibs restore abort".',
  not_restoring: 'This export is not being restored: its restore has not begun, or has been aborted.',
};
const refusal = (code: keyof typeof REFUSALS): ProblemError => new ProblemError(code, REFUSALS[code]);

type Restored = AnswerOf<'POST /v1/admin/restore/rows'>;

@Controller()
export class BackupsController {
  constructor(
    @Inject(Exporter) private readonly exporter: Exporter,
    @Inject(Restore) private readonly restore: Restore,
  ) {}

  @Serve('GET /v1/admin/export')
  head(): Promise<ExportHead> {
    return this.exporter.head();
  }

  @Serve('GET /v1/admin/export/rows')
  page({ query }: In<'GET /v1/admin/export/rows'>): Promise<ExportPage> {
    return this.exporter.page(query);
  }

  @Serve('POST /v1/admin/restore/begin')
  async begin({ body }: In<'POST /v1/admin/restore/begin'>): Promise<Restored> {
    const outcome = await this.restore.begin(body);
    if (outcome === 'other_key') {
      const kind = keyKindOf(body.keyVersion) ?? body.keyVersion;
      throw new ProblemError(
        outcome,
        `This export has the ${kind} key, and this registry has another. Restore it into a new registry, made with DIBS_NAME_KEY=${kind}. Nothing was written.`,
      );
    }
    if (outcome === 'not_empty' || outcome === 'unfinished') throw refusal(outcome);
    return { restored: 0, done: outcome === 'restored' };
  }

  @Serve('POST /v1/admin/restore/rows')
  async load({ body }: In<'POST /v1/admin/restore/rows'>): Promise<Restored> {
    const restored = await this.restore.load({ ...body, rules: body.rules.map(checkedRule) });
    if (restored === undefined) throw refusal('not_restoring');
    return { restored };
  }

  @Serve('POST /v1/admin/restore/finish')
  async finish({ body }: In<'POST /v1/admin/restore/finish'>): Promise<Restored> {
    if (await this.restore.finish({ ...body, rules: body.rules.map(checkedRule) })) return { restored: 0 };
    throw refusal('not_restoring');
  }

  @Serve('POST /v1/admin/restore/abort')
  async abort(): Promise<{ done: boolean }> {
    return { done: await this.restore.abort() };
  }
}
