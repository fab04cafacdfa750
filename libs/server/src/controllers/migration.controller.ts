import type { AnswerOf, Difference, ImportResult, MigrationStatus, Verification } from '@dibs/contract';
import { Migration } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { found, ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';

const NO_RUN = 'There is no such verification.';

@Controller()
export class MigrationController {
  constructor(
    @Inject(Migration) private readonly migration: Migration,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('POST /v1/admin/import')
  async import(request: In<'POST /v1/admin/import'>): Promise<AnswerOf<'POST /v1/admin/import'>> {
    const { accounts, dryRun } = request.body;
    const work = (): Promise<ImportResult[]> => this.migration.import(accounts, dryRun);
    return { results: await (dryRun ? work() : this.auditor.recordSpell(request, 'import', work)) };
  }

  @Serve('GET /v1/admin/migration')
  status(): Promise<MigrationStatus> {
    return this.migration.status();
  }

  @Serve('POST /v1/admin/migration/begin')
  begin(request: In<'POST /v1/admin/migration/begin'>): Promise<MigrationStatus> {
    return this.auditor.record(request, { action: 'migration.begin' }, () => this.migration.begin());
  }

  @Serve('POST /v1/admin/migration/finish')
  finish(request: In<'POST /v1/admin/migration/finish'>): Promise<MigrationStatus> {
    return this.auditor.record(request, { action: 'migration.finish' }, async () => {
      const result = await this.migration.finish();
      if (result !== 'not_verified') return result;
      throw new ProblemError(
        result,
        'The last verify since the migration began must be clean. Run "dibs verify".',
      );
    });
  }

  @Serve('POST /v1/admin/verifications')
  beginVerification(request: In<'POST /v1/admin/verifications'>): Promise<Verification> {
    const { body } = request;
    return this.auditor.record(
      request,
      { action: body.repair ? 'repair' : 'verify', detail: body.source },
      async () => found(await this.migration.beginVerification(body.source, body.repair, body.asOf), NO_RUN),
    );
  }

  @Serve('POST /v1/admin/verifications/{id}/names')
  async compare({
    params,
    body,
  }: In<'POST /v1/admin/verifications/{id}/names'>): Promise<{ results: (Difference | null)[] }> {
    return { results: found(await this.migration.compare(params.id, body.names, body.dryRun), NO_RUN) };
  }

  @Serve('POST /v1/admin/verifications/{id}/end')
  async endVerification({
    params,
    body,
  }: In<'POST /v1/admin/verifications/{id}/end'>): Promise<Verification> {
    return found(await this.migration.endVerification(params.id, body), NO_RUN);
  }
}
