import type {
  Account,
  Explanation,
  ExportHead,
  ExportPage,
  ImportResult,
  MigrationStatus,
  Reconciled,
  Table,
  Verification,
  Grant,
  History,
  Staff,
  SupportActions,
  NameRecord,
  RebuildJob,
  Rule,
  RulePreview,
  SnapshotInfo,
  SnapshotSummary,
  Status,
  StoredRule,
} from './api';
import { DibsClient } from './client';
import { nameSegment, queryOf } from './transport';

const POLL_MS = 250;

const desk = (username: string): string => `/v1/admin/usernames/${nameSegment(username)}`;

/** For operators, with the admin key. */
export class DibsAdmin extends DibsClient {
  support<Action extends keyof SupportActions>(
    action: Action,
    username: string,
    body: Staff & SupportActions[Action],
  ): Promise<NameRecord> {
    return this.call('POST', `${desk(username)}/${action}`, body);
  }

  grant(
    username: string,
    body: Staff & { ownerId: string; ttlSeconds?: number | undefined },
  ): Promise<Grant> {
    return this.call('POST', `${desk(username)}/grant`, body);
  }

  history(username: string, before?: number): Promise<History> {
    return this.call('GET', `${desk(username)}/history${before ? `?before=${before}` : ''}`);
  }

  explain(username: string): Promise<Explanation> {
    return this.call('GET', `/v1/admin/explain${queryOf({ username })}`);
  }

  async rules(): Promise<StoredRule[]> {
    return (await this.call<{ rules: StoredRule[] }>('GET', '/v1/admin/rules')).rules;
  }

  addRule({ kind, pattern }: Rule, note?: string): Promise<StoredRule> {
    return this.call('POST', '/v1/admin/rules', { kind, pattern, note });
  }

  removeRule({ kind, pattern }: Rule): Promise<void> {
    return this.call('DELETE', `/v1/admin/rules/${kind}/${nameSegment(pattern)}`);
  }

  previewRule(
    { kind, pattern }: Rule,
    on: { usernames?: readonly string[]; after?: string },
  ): Promise<RulePreview> {
    return this.call('POST', '/v1/admin/rules/preview', { kind, pattern, ...on });
  }

  async importAccounts(accounts: readonly Account[], dryRun = false): Promise<ImportResult[]> {
    return (await this.call<{ results: ImportResult[] }>('POST', '/v1/admin/import', { accounts, dryRun }))
      .results;
  }

  migration(step: 'begin' | 'finish'): Promise<MigrationStatus> {
    return this.call('POST', `/v1/admin/migration/${step}`);
  }

  beginVerification(run: {
    source: string;
    repair: boolean;
    asOf?: string | undefined;
  }): Promise<Verification> {
    return this.call('POST', '/v1/admin/verifications', run);
  }

  /** A name without an owner is one that the source lacks. */
  async reconcile(
    id: string,
    names: readonly (Partial<Account> & { username: string })[],
    dryRun = false,
  ): Promise<Reconciled[]> {
    return (
      await this.call<{ results: Reconciled[] }>('POST', `/v1/admin/verifications/${id}/names`, {
        names,
        dryRun,
      })
    ).results;
  }

  endVerification(
    id: string,
    names: number,
    rows?: Pick<Verification, 'unreadable' | 'accepted'>,
  ): Promise<Verification> {
    return this.call('POST', `/v1/admin/verifications/${id}/end`, { names, ...rows });
  }

  exportHead(): Promise<ExportHead> {
    return this.call('GET', '/v1/admin/export');
  }

  exportPage(
    table: Table,
    after?: string,
    within?: { until?: string | undefined; sinceUs?: number },
  ): Promise<ExportPage> {
    return this.call('GET', `/v1/admin/export/rows${queryOf({ table, after, ...within })}`);
  }

  restore(step: 'begin' | 'rows' | 'finish', body: object): Promise<{ restored: number; done?: boolean }> {
    return this.call('POST', `/v1/admin/restore/${step}`, body);
  }

  /** Empties a registry whose restore has not finished, and does nothing to any other. */
  async abortRestore(): Promise<void> {
    while (!(await this.call<{ done: boolean }>('POST', '/v1/admin/restore/abort')).done);
  }

  rebuildSnapshot(full: boolean): Promise<RebuildJob> {
    return this.call('POST', '/v1/admin/snapshots', { full });
  }

  /** Follows the job to its end. `onPoll` may throw to give up. */
  async finishedRebuild(job: RebuildJob, onPoll?: (job: RebuildJob) => unknown): Promise<SnapshotSummary> {
    while (job.state === 'waiting' || job.state === 'running') {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await this.call('GET', `/v1/admin/snapshots/jobs/${encodeURIComponent(job.id)}`);
      await onPoll?.(job);
    }
    if (job.state === 'failed') throw new Error(`the rebuild failed: ${job.error}`);
    return job.snapshot;
  }

  async snapshots(): Promise<SnapshotInfo[]> {
    return (await this.call<{ snapshots: SnapshotInfo[] }>('GET', '/v1/admin/snapshots')).snapshots;
  }

  status(): Promise<Status> {
    return this.call('GET', '/v1/admin/status');
  }
}
