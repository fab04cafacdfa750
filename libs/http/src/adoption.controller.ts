import { setTimeout as sleep } from 'node:timers/promises';
import { BATCH_MAX, type MigrationStatus, type Reconciled } from '@dibs/client';
import {
  type Adoption,
  type ImportResult,
  Incomplete,
  isoTime,
  type Mode,
  Registry,
  type Verification,
} from '@dibs/registry';
import { Body, Controller, Get, HttpCode, Inject, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import { fields, flag, label, noFields, ownerId, parse, text } from './input';
import { ProblemError } from './problem';

export const ADOPTION = Symbol('Adoption');

const account = fields({ username: text, ownerId, createdAtUs: z.int().optional() });
const batchOf = <T extends z.ZodType>(item: T): z.ZodArray<T> =>
  z.array(item, 'must be an array').max(BATCH_MAX, `must have at most ${BATCH_MAX} items`);
export const importing = fields({ accounts: batchOf(account), dryRun: flag.default(false) });
export const beginning = fields({
  source: label(500),
  repair: flag.default(false),
  asOf: z.iso.datetime({ offset: true, error: 'must be an ISO time with a zone' }).optional(),
});
export const suspects = fields({
  names: batchOf(account.partial({ ownerId: true })),
  dryRun: flag.default(false),
});
const count = z.int().min(0);
export const ending = fields({ names: count, unreadable: count.default(0), accepted: count.default(0) });

export async function migrationStatus({ mode, verifications }: Adoption): Promise<MigrationStatus> {
  const { mode: current, sinceUs } = await mode.read();
  return {
    mode: current,
    since: sinceUs ? isoTime(sinceUs) : undefined,
    verifications: await verifications.latest(5),
  };
}

/** Moving an existing site in. The CLI reads the sources, and sends what it found here in batches. */
@Controller('v1/admin')
export class AdoptionController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(ADOPTION) private readonly adoption: Adoption,
  ) {}

  @Post('import')
  @HttpCode(200)
  async import(@Body() body: unknown): Promise<{ results: ImportResult[] }> {
    const { accounts, dryRun } = parse(importing, body);
    if (!dryRun) await this.adoption.pace();
    return { results: await Promise.all(accounts.map((one) => this.registry.importer.import(one, dryRun))) };
  }

  @Get('migration')
  status(): Promise<MigrationStatus> {
    return migrationStatus(this.adoption);
  }

  @Post('migration/begin')
  @HttpCode(200)
  begin(@Body() body: unknown): Promise<MigrationStatus> {
    parse(noFields, body);
    return this.switchMode('normal', 'migrating');
  }

  @Post('migration/finish')
  @HttpCode(200)
  async finish(@Body() body: unknown): Promise<MigrationStatus> {
    parse(noFields, body);
    const {
      mode,
      since = '',
      verifications: [last],
    } = await this.status();
    if (mode === 'migrating' && !(last?.clean && last.beganAt >= since)) {
      throw new ProblemError(
        409,
        'not_verified',
        'The last verify since the migration began must be clean. Run "dibs verify".',
      );
    }
    return this.switchMode('migrating', 'normal');
  }

  @Post('verifications')
  async beginVerification(@Body() body: unknown): Promise<Verification> {
    const { source, repair, asOf } = parse(beginning, body);
    return this.verification(
      await this.adoption.verifications.begin(
        source,
        repair,
        asOf === undefined ? undefined : Date.parse(asOf) * 1000,
      ),
    );
  }

  @Post('verifications/:id/names')
  @HttpCode(200)
  async reconcile(@Param('id') id: string, @Body() body: unknown): Promise<{ results: Reconciled[] }> {
    const { names, dryRun } = parse(suspects, body);
    const { repair } = await this.verification(id);
    const found = await this.registry.reconcile(names, {
      id,
      repair: repair && !dryRun,
      sourceAgeUs: await this.adoption.verifications.sourceAge(id),
    });
    await this.adoption.verifications.record(
      id,
      found.flatMap((one) => one ?? []),
    );
    return {
      results: found.map((one) =>
        one ? { kind: one.kind, removal: one.removal, repaired: one.repaired } : null,
      ),
    };
  }

  @Post('verifications/:id/end')
  @HttpCode(200)
  async endVerification(@Param('id') id: string, @Body() body: unknown): Promise<Verification> {
    await this.adoption.verifications.end(id, parse(ending, body));
    return this.verification(id);
  }

  private async verification(id: string): Promise<Verification> {
    const run = await this.adoption.verifications.find(id);
    if (!run) throw new ProblemError(404, 'not_found', 'There is no such verification.');
    return run;
  }

  private async switchMode(from: Mode, to: Mode): Promise<MigrationStatus> {
    const mode = await this.adoption.mode.set(from, to);
    if (mode !== to) throw new Incomplete(mode);
    await sleep(this.adoption.mode.followedAfterMs);
    return this.status();
  }
}
