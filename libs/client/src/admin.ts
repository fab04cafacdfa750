import type { BodyOf, Suspect } from '@dibs/contract';
import type * as api from './api';
import { DibsClient } from './client';

const POLL_MS = 250;
/** A character of JSON takes up to 3 bytes, and a request may have 1 MiB. */
const PART_LENGTH_MAX = 300_000;

type ListName = Pick<api.RuleList, 'kind' | 'name'>;

/** For operators and staff, with the admin key or a named one. */
export class DibsAdmin extends DibsClient {
  support<Action extends keyof api.SupportActions>(
    action: Action,
    name: string,
    body: api.Signature & api.SupportActions[Action],
  ): Promise<api.NameRecord> {
    return this.call<`POST /v1/admin/usernames/{name}/${keyof api.SupportActions}`>(
      `POST /v1/admin/usernames/{name}/${action}`,
      { params: { name }, body },
    );
  }

  grant(name: string, body: BodyOf<'POST /v1/admin/usernames/{name}/grant'>): Promise<api.Grant> {
    return this.call('POST /v1/admin/usernames/{name}/grant', { params: { name }, body });
  }

  history(name: string, before?: number): Promise<api.History> {
    return this.call('GET /v1/admin/usernames/{name}/history', {
      params: { name },
      query: { before: before || undefined },
    });
  }

  explain(username: string): Promise<api.Explanation> {
    return this.call('GET /v1/admin/explain', { query: { username } });
  }

  async rules(): Promise<api.StoredRule[]> {
    return [...(await this.call('GET /v1/admin/rules', {})).rules];
  }

  addRule({ kind, pattern, ownerId }: api.Rule, note?: string): Promise<api.StoredRule> {
    return this.call('POST /v1/admin/rules', { body: { kind, pattern, ownerId, note } });
  }

  removeRule(rule: api.Rule, reason?: string): Promise<void> {
    return this.call('DELETE /v1/admin/rules/{kind}/{pattern}', {
      params: { kind: rule.kind, pattern: rule.pattern },
      query: { reason },
    });
  }

  previewRule(
    { kind, pattern, ownerId }: api.Rule,
    on: { usernames?: readonly string[]; after?: string },
  ): Promise<api.RulePreview> {
    return this.call('POST /v1/admin/rules/preview', { body: { kind, pattern, ownerId, ...on } });
  }

  async ruleLists(): Promise<api.RuleListSummary[]> {
    return [...(await this.call('GET /v1/admin/rules', {})).lists];
  }

  ruleList({ kind, name }: ListName): Promise<api.RuleList> {
    return this.call('GET /v1/admin/lists/{kind}/{list}', { params: { kind, list: name } });
  }

  /** Loads the list, or replaces the one of this kind and name. */
  async importRules({
    kind,
    name,
    patterns,
    importedAt,
  }: ListName & { patterns: readonly string[]; importedAt?: string }): Promise<api.RuleListSummary> {
    const parts: string[] = [];
    let [part, length] = [[] as string[], 0];
    for (const pattern of patterns) {
      part.push(pattern);
      if ((length += JSON.stringify(pattern).length + 1) < PART_LENGTH_MAX) continue;
      parts.push((await this.call('POST /v1/admin/lists/parts', { body: { patterns: part } })).id);
      [part, length] = [[], 0];
    }
    const body = { parts, patterns: part, importedAt };
    return this.call('PUT /v1/admin/lists/{kind}/{list}', { params: { kind, list: name }, body });
  }

  removeRuleList({ kind, name }: ListName): Promise<void> {
    return this.call('DELETE /v1/admin/lists/{kind}/{list}', { params: { kind, list: name } });
  }

  async importAccounts(rows: readonly api.Account[], dryRun = false): Promise<api.ImportResult[]> {
    // A row of your own table may have more fields, such as an e-mail address, which stay with you.
    const accounts = rows.map(({ username, ownerId, createdAtUs }) => ({ username, ownerId, createdAtUs }));
    return [...(await this.call('POST /v1/admin/import', { body: { accounts, dryRun } })).results];
  }

  migration(step: 'begin' | 'finish'): Promise<api.MigrationStatus> {
    return this.call(`POST /v1/admin/migration/${step}`, {});
  }

  beginVerification(body: BodyOf<'POST /v1/admin/verifications'>): Promise<api.Verification> {
    return this.call('POST /v1/admin/verifications', { body });
  }

  async reconcile(id: string, names: readonly Suspect[], dryRun = false): Promise<api.Reconciled[]> {
    const request = { params: { id }, body: { names, dryRun } };
    return [...(await this.call('POST /v1/admin/verifications/{id}/names', request)).results];
  }

  endVerification(
    id: string,
    names: number,
    rows?: Pick<api.Verification, 'unreadable' | 'accepted'>,
  ): Promise<api.Verification> {
    return this.call('POST /v1/admin/verifications/{id}/end', { params: { id }, body: { names, ...rows } });
  }

  keying(): Promise<Pick<api.ExportHead, 'keyVersion' | 'salt'>> {
    return this.call('GET /v1/admin/keying', {});
  }

  exportHead(): Promise<api.ExportHead> {
    return this.call('GET /v1/admin/export', {});
  }

  exportPage(
    table: api.Table,
    after?: string,
    within?: { until?: string | undefined; sinceUs?: number },
  ): Promise<api.ExportPage> {
    return this.call('GET /v1/admin/export/rows', { query: { table, after: after || undefined, ...within } });
  }

  restore(step: 'begin' | 'rows' | 'finish', body: object): Promise<{ restored: number; done?: boolean }> {
    return this.call(`POST /v1/admin/restore/${step}`, {
      body: body as BodyOf<`POST /v1/admin/restore/${typeof step}`>,
    });
  }

  /** Empties a registry whose restore has not finished, and does nothing to any other. */
  async abortRestore(): Promise<void> {
    while (!(await this.call('POST /v1/admin/restore/abort', {})).done);
  }

  rebuildSnapshot(full: boolean): Promise<api.RebuildJob> {
    return this.call('POST /v1/admin/snapshots', { body: { full } });
  }

  /** Follows the job to its end. `onPoll` may throw to give up. */
  async finishedRebuild(
    job: api.RebuildJob,
    onPoll?: (job: api.RebuildJob) => unknown,
  ): Promise<api.SnapshotSummary> {
    while (job.state === 'waiting' || job.state === 'running') {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await this.call('GET /v1/admin/snapshots/jobs/{id}', { params: { id: job.id } });
      await onPoll?.(job);
    }
    if (job.state === 'failed') throw new Error(`the rebuild failed: ${job.error}`);
    return job.snapshot;
  }

  async snapshots(): Promise<api.SnapshotInfo[]> {
    return [...(await this.call('GET /v1/admin/snapshots', {})).snapshots];
  }

  me(): Promise<api.Caller> {
    return this.call('GET /v1/admin/me', {});
  }

  async keys(): Promise<api.NamedKey[]> {
    return [...(await this.call('GET /v1/admin/keys', {})).keys];
  }

  addKey(name: string, role: api.NamedKey['role']): Promise<api.NewKey> {
    return this.call('POST /v1/admin/keys', { body: { name, role } });
  }

  revokeKey(name: string): Promise<void> {
    return this.call('DELETE /v1/admin/keys/{name}', { params: { name } });
  }

  audit({
    since,
    actor,
    after,
  }: {
    since?: string | undefined;
    actor?: string | undefined;
    after?: string | undefined;
  } = {}): Promise<api.AuditPage> {
    return this.call('GET /v1/admin/audit', { query: { since, actor, after } });
  }

  async samples(): Promise<api.Sample[]> {
    return [...(await this.call('GET /v1/admin/status/samples', {})).samples];
  }

  status(): Promise<api.Status> {
    return this.call('GET /v1/admin/status', {});
  }
}
