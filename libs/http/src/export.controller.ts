import { setTimeout as sleep } from 'node:timers/promises';
import { BATCH_MAX, type ExportHead } from '@dibs/client';
import { idFromHex, KEY_VERSION } from '@dibs/names';
import {
  type Adoption,
  exportedRow,
  exportedRule,
  type ExportKey,
  type ExportPage,
  exportPage,
  exportSalt,
  exportSinceUs,
  Registry,
  type Restoring,
  rowOfExported,
  type Rules,
} from '@dibs/registry';
import { Body, Controller, Get, HttpCode, Inject, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import { ADOPTION } from './adoption.controller';
import { cursor, fields, flag, label, noFields, parse, text } from './input';
import { ProblemError } from './problem';
import { RULES } from './rules.controller';

export const RESTORING = Symbol('Restoring');

const PAGE = 5000;

const table = z.enum(['names', 'history'], 'must be names or history');
export const page = z.object({
  table,
  after: text.regex(/^[0-9a-f]{32}-\d{1,16}$/, 'must be the "next" of an earlier answer').optional(),
  until: cursor,
  sinceUs: text
    .regex(/^\d{1,16}$/, "must be the export's own")
    .transform(Number)
    .optional(),
});
export const exportKey = fields({ salt: exportSalt, exportId: label(64).optional() });
const rules = z.array(exportedRule).default([]);
export const rows = exportKey.extend({
  rows: z.array(fields({ table, row: exportedRow })).max(BATCH_MAX),
  rules,
});
export const finishing = exportKey.extend({ rules, migrating: flag.default(false) });

const REFUSALS = {
  not_empty: 'An export can be restored only into an empty registry. Nothing was written.',
  unfinished:
    'The restore of another export has not finished. Import that file again, or discard it with "dibs restore abort".',
  not_restoring: 'This export is not being restored: its restore has not begun, or has been aborted.',
};
const refusal = (code: keyof typeof REFUSALS): ProblemError => new ProblemError(409, code, REFUSALS[code]);

@Controller('v1/admin')
export class ExportController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(RULES) private readonly rules: Rules,
    @Inject(ADOPTION) private readonly adoption: Adoption,
    @Inject(RESTORING) private readonly restoring: Restoring,
  ) {}

  @Get('export')
  async head(): Promise<ExportHead> {
    const { mode } = await this.adoption.mode.read();
    return {
      keyVersion: KEY_VERSION,
      salt: this.restoring.salt,
      rules: await this.rules.list(),
      migrating: mode === 'migrating' || undefined,
      sinceUs: await exportSinceUs(this.registry.ledger),
    };
  }

  @Get('export/rows')
  page(@Query() query: unknown): Promise<ExportPage> {
    const { table, after, until, sinceUs } = parse(page, query);
    const [id, version] = after?.split('-') ?? [];
    const afterVersion = table === 'history' && version ? Number(version) : undefined;
    return exportPage(
      this.registry.ledger,
      { table, limit: PAGE, after: id ? idFromHex(id) : undefined, afterVersion, until },
      sinceUs,
    );
  }

  @Post('restore/begin')
  @HttpCode(200)
  async begin(@Body() body: unknown): Promise<{ restored: number; done: boolean }> {
    const outcome = await this.restoring.begin(parse(exportKey, body));
    if (outcome === 'not_empty' || outcome === 'unfinished') throw refusal(outcome);
    return { restored: 0, done: outcome === 'restored' };
  }

  @Post('restore/rows')
  @HttpCode(200)
  async restore(@Body() body: unknown): Promise<{ restored: number }> {
    const batch = parse(rows, body);
    await this.adoption.pace();
    if (!(await this.loadRules(batch))) throw refusal('not_restoring');
    const stored = await Promise.all(
      batch.rows.map(({ table, row }) => this.registry.ledger.restore(table, rowOfExported(row))),
    );
    return { restored: stored.filter(Boolean).length };
  }

  @Post('restore/finish')
  @HttpCode(200)
  async finish(@Body() body: unknown): Promise<{ restored: number }> {
    const last = parse(finishing, body);
    await this.loadRules(last);
    if (!(await this.restoring.finish(last, last.migrating ? 'migrating' : 'normal')))
      throw refusal('not_restoring');
    await sleep(this.adoption.mode.followedAfterMs);
    return { restored: 0 };
  }

  @Post('restore/abort')
  @HttpCode(200)
  async abort(@Body() body: unknown): Promise<{ done: boolean }> {
    parse(noFields, body);
    const done = await this.restoring.abort();
    if (done) await sleep(this.adoption.mode.followedAfterMs);
    return { done };
  }

  /** False unless this export is being restored. */
  private async loadRules(body: ExportKey & { rules: z.infer<typeof rules> }): Promise<boolean> {
    const isLoading = await this.restoring.isLoading(body);
    if (isLoading && body.rules.length > 0) await this.rules.addAll(body.rules);
    return isLoading;
  }
}
