import { hash } from 'node:crypto';
import type { Runtime } from '@dibs/runtime';
import type { Challenge } from 'altcha-lib';
import { LRUCache } from 'lru-cache';
import { CHALLENGE_TTL_MS, Challenges } from './challenges';
import type { Tally } from './tally';

/** In checks a minute by one caller. */
export interface Limits {
  readonly challengeAfter: number;
  readonly limitAfter: number;
}

const WINDOW_MS = 60_000;
const SHARE_MS = 200;
/** What one solved challenge buys. */
export const CHECKS_PER_CHALLENGE = 30;
const CALLERS_MAX = 100_000;
const SHARED_AT_ONCE = 5000;

export type Denial =
  | { readonly code: 'challenge_required'; readonly challenge: Challenge }
  | { readonly code: 'rate_limited'; readonly retryAfter: number };

/** One caller's minute, as far as this process knows it. */
interface Usage {
  endsAt: number;
  checks: number;
  solved: number;
  /** Of `checks`, those that the other nodes have not heard of. */
  unshared: number;
}

/**
 * Limits the checks of each caller. A check counts in memory only; the counts are added up across nodes a few
 * times a second, so a caller can overshoot by that much.
 */
export class Limiter {
  private readonly usages = new LRUCache<string, Usage>({ max: CALLERS_MAX });
  private readonly spent = new LRUCache<string, true>({ max: CALLERS_MAX, ttl: 2 * CHALLENGE_TTL_MS });
  private readonly unshared = new Map<string, Usage>();
  private readonly challenges: Challenges;

  constructor(
    runtime: Runtime,
    private readonly limits: Limits,
    private readonly secret: string,
    /** While it fails, each node goes by what it has seen itself. */
    private readonly tally?: Tally,
  ) {
    this.challenges = new Challenges(secret);
    if (tally) runtime.every(SHARE_MS, "sharing the callers' counts", () => this.share());
  }

  /** Counts the checks and returns true, unless the caller needs a closer look. */
  tryAdmit(caller: string, checks = 1): boolean {
    const usage = this.usageOf(caller);
    const allowed = Math.min(
      this.limits.limitAfter,
      this.limits.challengeAfter + usage.solved * CHECKS_PER_CHALLENGE,
    );
    if (usage.checks + checks > allowed) return false;
    this.count(caller, usage, checks);
    return true;
  }

  /** For a caller that `tryAdmit` did not admit. A refused request counts too, so one who ignores the challenge is soon limited. */
  async review(caller: string, checks: number, solution: string | undefined): Promise<Denial | undefined> {
    const usage = this.usageOf(caller);
    if (usage.checks + checks > this.limits.limitAfter) {
      return {
        code: 'rate_limited',
        retryAfter: Math.max(1, Math.ceil((usage.endsAt - performance.now()) / 1000)),
      };
    }
    this.count(caller, usage, checks);
    const name = this.nameOf(caller);
    const nonce = solution && (await this.challenges.verify(name, solution));
    if (!nonce || !(await this.spend(nonce)))
      return { code: 'challenge_required', challenge: await this.challenges.create(name) };

    // Enough to cover the refused requests too, so that the next ones are admitted.
    const owed =
      Math.ceil((usage.checks - this.limits.challengeAfter) / CHECKS_PER_CHALLENGE) + 1 - usage.solved;
    usage.solved += Math.max(1, owed);
    void this.tally?.(`solved:${name}`, Math.max(1, owed), Math.ceil(usage.endsAt - performance.now())).catch(
      () => undefined,
    );
    return undefined;
  }

  private usageOf(caller: string): Usage {
    const now = performance.now();
    let usage = this.usages.get(caller);
    if (!usage || usage.endsAt <= now)
      this.usages.set(caller, (usage = { endsAt: now + WINDOW_MS, checks: 0, solved: 0, unshared: 0 }));
    return usage;
  }

  private count(caller: string, usage: Usage, checks: number): void {
    usage.checks += checks;
    usage.unshared += checks;
    if (this.tally && this.unshared.size < SHARED_AT_ONCE) this.unshared.set(caller, usage);
  }

  /** True only the first time. */
  private async spend(nonce: string): Promise<boolean> {
    if (this.spent.has(nonce)) return false;
    this.spent.set(nonce, true);
    const [uses = 1] =
      (await this.tally?.(`spent:${nonce}`, 1, 2 * CHALLENGE_TTL_MS).catch(() => undefined)) ?? [];
    return uses === 1;
  }

  private async share(): Promise<void> {
    const callers = [...this.unshared];
    this.unshared.clear();
    await Promise.allSettled(
      callers.map(async ([caller, usage]) => {
        const name = this.nameOf(caller);
        const sent = usage.unshared;
        usage.unshared = 0;
        const [checks, leftMs] = (await this.tally?.(`checks:${name}`, sent, WINDOW_MS)) ?? [0, 0];
        usage.checks = Math.max(usage.checks, checks + usage.unshared);
        usage.endsAt = performance.now() + leftMs;
        if (usage.checks < this.limits.challengeAfter) return;
        const [solved = 0] = (await this.tally?.(`solved:${name}`, 0, leftMs)) ?? [];
        usage.solved = Math.max(usage.solved, solved);
      }),
    );
  }

  /** No address leaves the process. */
  private nameOf(caller: string): string {
    return hash('sha256', `caller ${this.secret}${caller}`, 'base64url').slice(0, 16);
  }
}
