// One name for each owner. An owner's names may be on any shards, so no one write can see to that. Instead each call
// takes its name, and then looks again and gives up the others, until it sees only one.
import { setTimeout as sleep } from 'node:timers/promises';
import { candidatesFrom, idOfName, type NameId, parseName } from '@dibs/names';
import { amended, type Draft } from './draft';
import type { Claim } from './ownership/claims';
import { release } from './ownership/custody';
import type { Outcome, Success } from './ownership/outcome';
import { readSettled } from './ownership/pending';
import type { RegistryParts } from './parts';
import { Incomplete, refuseWhileRestoring } from './phase';
import { PAGE_MAX, type Registry } from './registry';
import type { Row, Sighting } from './row';
import { Unavailable } from './store';

const ROUNDS_MAX = 20;
/** Rivals that look again at once would keep undoing each other. */
const PAUSE_MS = 10;
/** After this long, the call that made a name has died, and its owner may be using it. */
const TENTATIVE_FOR_US = 60e6;

type Active = Sighting<Row>;

function isTentative({ row, nowUs }: Active): boolean {
  return row.details.tentative === true && nowUs - row.version < TENTATIVE_FOR_US;
}

export class Owners {
  constructor(
    private readonly parts: RegistryParts,
    private readonly registry: Registry,
  ) {}

  /** Makes this the owner's one name, by whatever that takes. The outcome is `written` only if they had none. */
  setName(input: string, claim: Omit<Claim, 'reclaim'>): Promise<Outcome> {
    const { ownerId } = claim;
    const name = parseName(input);
    const id = idOfName(this.parts, name);
    let taken: Success | undefined;
    return this.inRounds(ownerId, async (names) => {
      const own = names.find(({ row }) => row.id === id);
      const others = names.filter((other) => other !== own);
      // A rival came after this call, and sees to the rest.
      if (taken && !own) return taken;
      if (others.some(({ row }) => row.details.lock)) return { outcome: 'locked' };

      if (own && (taken ?? own.row.username === name.username)) {
        if (others.length === 0 && !isTentative(own))
          return { outcome: taken?.outcome ?? 'replayed', row: own.row };
        await this.keepOnly(own, others);
        return undefined;
      }
      const from = own ?? others.toSorted((a, b) => b.row.createdAtUs - a.row.createdAtUs)[0];
      const result = await (from
        ? this.registry.rename(from.row.username ?? '', input, ownerId, {}, claim)
        : this.takeFirst(input, claim));
      if ('row' in result) taken = from ? { ...result, outcome: 'replayed' } : result;
      // Those two mean that the old name has changed since it was listed.
      return 'row' in result || ['not_found', 'not_owner'].includes(result.outcome) ? undefined : result;
    });
  }

  /**
   * Gives the owner a name that is made from the hints, unless they have one. A new name is tentative until a look that began
   * after its write finds no other. Only tentative names are given up, and none is ever an answer, so all rivals give the same.
   */
  generate(ownerId: string, hints: readonly string[], ascii: boolean): Promise<Outcome> {
    let made: NameId | undefined;
    let seenBefore: Row | undefined;
    return this.inRounds(ownerId, async (names) => {
      const [kept, ...others] = names.toSorted(
        (a, b) => Number(isTentative(a)) - Number(isTentative(b)) || a.row.createdAtUs - b.row.createdAtUs,
      );
      if (!kept) {
        const result = await this.takeTentative(ownerId, hints, ascii);
        if (!('row' in result)) return result;
        if (result.outcome === 'written') made = result.row.id;
        seenBefore = result.row;
        return undefined;
      }

      const spare = others.filter(isTentative);
      let answer: Row | undefined;
      if (spare.length > 0) await (isTentative(kept) ? this.giveUp(spare) : this.keepOnly(kept, spare));
      else if (!isTentative(kept)) answer = kept.row;
      else if (seenBefore?.id === kept.row.id && seenBefore.version === kept.row.version)
        answer = await this.keep(kept);
      seenBefore = kept.row;
      return answer && { outcome: answer.id === made ? 'written' : 'replayed', row: answer };
    });
  }

  /** A repeat tries the same names in the same order, so twins that race take the same one. */
  private async takeTentative(ownerId: string, hints: readonly string[], ascii: boolean): Promise<Outcome> {
    const { policy, salt } = this.parts;
    let result: Outcome = { outcome: 'taken' };
    for await (const candidate of candidatesFrom({ hints, ascii, ownerId }, policy, salt + ownerId)) {
      result = await this.takeFirst(candidate, { ownerId, reclaim: false, tentative: true });
      if ('row' in result) break;
    }
    return result;
  }

  private takeFirst(input: string, claim: Claim): Promise<Outcome> {
    // The import may still bring a name of theirs.
    if (this.parts.ledger.phase() === 'migrating') throw new Incomplete('migrating');
    return this.registry.register(input, { reclaim: true, ...claim });
  }

  /**
   * Two calls may each keep the name that the other gives up. So each first writes a new version of the one that it keeps,
   * and gives up the others only as it saw them before. Then at most one of the two succeeds.
   */
  private async keepOnly(kept: Active, others: readonly Active[]): Promise<void> {
    if (await this.keep(kept)) await this.giveUp(others);
  }

  /** The new version is not tentative. */
  private keep(seen: Active): Promise<Row | undefined> {
    return this.parts.ledger.write(seen.row.id, seen, amended(seen.row, 'extend'));
  }

  /** No call has answered with a tentative name, so it is not held. */
  private async giveUp(others: readonly Active[]): Promise<void> {
    const { ledger, periods } = this.parts;
    const releases = others.flatMap((seen): [Active, Draft][] => {
      const draft = release(seen, { hold: !isTentative(seen) }, periods.releaseHoldUs, {});
      return 'outcome' in draft ? [] : [[seen, draft]];
    });
    await ledger.writeAll(releases);
  }

  /** Shows `decide` the owner's active names again and again, until it has an answer. */
  private async inRounds(
    ownerId: string,
    decide: (names: Active[]) => Promise<Outcome | undefined>,
  ): Promise<Outcome> {
    for (let round = 0; round < ROUNDS_MAX; round++) {
      if (round > 2) await sleep(Math.random() * round * PAUSE_MS);
      const names = await this.activeNames(ownerId);
      const answer = names && (await decide(names));
      if (answer) return answer;
    }
    throw new Unavailable("the owner's names kept changing during the write");
  }

  /** Undefined if a rename was under way. That is finished now, so look again. */
  private async activeNames(ownerId: string): Promise<Active[] | undefined> {
    const { ledger } = this.parts;
    refuseWhileRestoring(ledger.phase());
    const all: Active[] = [];
    for (let after: NameId | undefined, more = true; more; more = after !== undefined) {
      const page = await ledger.store.list({ ownerId, after, limit: PAGE_MAX });
      all.push(...page.filter(({ row }) => row.state === 'active' || row.state === 'pending'));
      after = page[PAGE_MAX - 1]?.row.id;
    }
    const pending = all.filter(({ row }) => row.state === 'pending');
    for (const { row } of pending) await readSettled(ledger, row.id);
    return pending.length > 0 ? undefined : all;
  }
}
