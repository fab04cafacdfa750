import type {
  Account,
  Difference,
  ImportResult,
  MigrationStatus,
  Phase,
  Suspect,
  Verification,
} from '@dibs/contract';
import type { RegistryParts } from '../parts';
import { refuseWhileRestoring } from '../phase';
import { isoTime } from '../record';
import type { Storage } from '../storage';
import { importAccount } from './imports';
import { reconcile } from './reconcile';
import type { VerificationEnd } from './verification';

const VERIFICATIONS_SHOWN = 5;

/** Moving an existing site in: begin, import, verify, finish. */
export class Migration {
  constructor(
    private readonly storage: Storage,
    private readonly parts: RegistryParts,
  ) {}

  async status(): Promise<MigrationStatus> {
    const { mode, sinceUs } = await this.storage.phase.read();
    const verifications = await this.storage.verifications.latest(VERIFICATIONS_SHOWN);
    return { mode, since: sinceUs ? isoTime(sinceUs) : undefined, verifications };
  }

  begin(): Promise<MigrationStatus> {
    return this.enter('migrating', 'normal');
  }

  /** Only after a clean verify, since from then on dibs gives away every name that it lacks. */
  async finish(): Promise<MigrationStatus | 'not_verified'> {
    const { mode, since = '', verifications } = await this.status();
    const [last] = verifications;
    if (mode === 'migrating' && !(last?.clean && last.beganAt >= since)) return 'not_verified';
    return this.enter('normal', 'migrating');
  }

  async import(accounts: readonly Account[], dryRun: boolean): Promise<ImportResult[]> {
    if (!dryRun) await this.storage.pace();
    return Promise.all(accounts.map((account) => importAccount(this.parts, account, dryRun)));
  }

  async beginVerification(source: string, repair: boolean, asOf?: string): Promise<Verification | undefined> {
    const { verifications } = this.storage;
    return verifications.find(
      await verifications.begin(source, repair, asOf ? Date.parse(asOf) * 1000 : undefined),
    );
  }

  /** Undefined if there is no such verification. A name that does not differ gives null. */
  async compare(
    id: string,
    suspects: readonly Suspect[],
    dryRun: boolean,
  ): Promise<(Difference | null)[] | undefined> {
    const { verifications } = this.storage;
    const run = await verifications.find(id);
    if (!run) return undefined;
    const comparison = { id, repair: run.repair && !dryRun, sourceAgeUs: await verifications.sourceAge(id) };
    const found = await reconcile(this.parts, suspects, comparison);
    await verifications.record(
      id,
      found.flatMap((one) => one ?? []),
    );
    return found.map((one) =>
      one ? { kind: one.kind, removal: one.removal, repaired: one.repaired } : null,
    );
  }

  async endVerification(id: string, counts: VerificationEnd): Promise<Verification | undefined> {
    await this.storage.verifications.end(id, counts);
    return this.storage.verifications.find(id);
  }

  private async enter(to: Phase, from: Phase): Promise<MigrationStatus> {
    const phase = await this.storage.phase.change((now, sinceUs) =>
      now.mode === from ? [to, { mode: to, sinceUs }] : [now.mode],
    );
    refuseWhileRestoring(phase);
    await this.storage.untilFollowed();
    return this.status();
  }
}
