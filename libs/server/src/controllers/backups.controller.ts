import type { AnswerOf, ExportHead, ExportPage } from '@dibs/contract';
import { type Keying, keyKindOf } from '@dibs/names';
import { Exporter, Restore } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';
import { checkedRule } from './word-rules.controller';

const REFUSALS = {
  not_empty: 'An export can be restored only into an empty registry. Nothing was written.',
  unfinished:
    'The restore of another export has not finished. Import that file again, or discard it with "dibs restore abort".',
  not_restoring: 'This export is not being restored: its restore has not begun, or has been aborted.',
};
const refusal = (code: keyof typeof REFUSALS): ProblemError => new ProblemError(code, REFUSALS[code]);

/** An export's pages can also be read without its first line, as a verify does. */
const READ_ALL = 'read_names';

type Restored = AnswerOf<'POST /v1/admin/restore/rows'>;

@Controller()
export class BackupsController {
  constructor(
    @Inject(Exporter) private readonly exporter: Exporter,
    @Inject(Restore) private readonly restore: Restore,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('GET /v1/admin/export')
  async head(request: In<'GET /v1/admin/export'>): Promise<ExportHead> {
    const head = await this.auditor.record(request, { action: 'export' }, () => this.exporter.head());
    this.auditor.beginSpell(request, READ_ALL);
    return head;
  }

  @Serve('GET /v1/admin/keying')
  keying(request: In<'GET /v1/admin/keying'>): Promise<Keying> {
    return this.auditor.recordSpell(request, 'read_salt', () => Promise.resolve(this.exporter.keying()));
  }

  @Serve('GET /v1/admin/export/rows')
  page(request: In<'GET /v1/admin/export/rows'>): Promise<ExportPage> {
    const { query } = request;
    return this.auditor.recordSpell(request, READ_ALL, () => this.exporter.page(query));
  }

  @Serve('POST /v1/admin/restore/begin')
  begin(request: In<'POST /v1/admin/restore/begin'>): Promise<Restored> {
    const { body } = request;
    return this.auditor.record(request, { action: 'restore.begin' }, async () => {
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
    });
  }

  @Serve('POST /v1/admin/restore/rows')
  async load({ body }: In<'POST /v1/admin/restore/rows'>): Promise<Restored> {
    const restored = await this.restore.load({ ...body, rules: body.rules.map(checkedRule) });
    if (restored === undefined) throw refusal('not_restoring');
    return { restored };
  }

  @Serve('POST /v1/admin/restore/finish')
  finish(request: In<'POST /v1/admin/restore/finish'>): Promise<Restored> {
    const { body } = request;
    return this.auditor.record(request, { action: 'restore.finish' }, async () => {
      if (await this.restore.finish({ ...body, rules: body.rules.map(checkedRule) })) return { restored: 0 };
      throw refusal('not_restoring');
    });
  }

  @Serve('POST /v1/admin/restore/abort')
  abort(request: In<'POST /v1/admin/restore/abort'>): Promise<{ done: boolean }> {
    return this.auditor.recordSpell(request, 'restore.abort', async () => {
      return { done: await this.restore.abort() };
    });
  }
}
