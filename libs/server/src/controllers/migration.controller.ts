import type { AnswerOf, Difference, MigrationStatus, Verification } from '@dibs/contract';
import { Migration } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { found, ProblemError } from '../problem';
import { type In, Serve } from '../serve';

const NO_RUN = 'There is no such verification.';

@Controller()
export class MigrationController {
  constructor(@Inject(Migration) private readonly migration: Migration) {}

  @Serve('POST /v1/admin/import')
  async import({ body }: In<'POST /v1/admin/import'>): Promise<AnswerOf<'POST /v1/admin/import'>> {
    return { results: await this.migration.import(body.accounts, body.dryRun) };
  }

  @Serve('GET /v1/admin/migration')
  status(): Promise<MigrationStatus> {
    return this.migration.status();
  }

  @Serve('POST /v1/admin/migration/begin')
  begin(): Promise<MigrationStatus> {
    return this.migration.begin();
  }

  @Serve('POST /v1/admin/migration/finish')
  async finish(): Promise<MigrationStatus> {
    const result = await this.migration.finish();
    if (result !== 'not_verified') return result;
    throw new ProblemError(
      result,
      'The last verify since the migration began must be clean. Run "dibs verify".',
    );
  }

  @Serve('POST /v1/admin/verifications')
  async beginVerification({ body }: In<'POST /v1/admin/verifications'>): Promise<Verification> {
    return found(await this.migration.beginVerification(body.source, body.repair, body.asOf), NO_RUN);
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
