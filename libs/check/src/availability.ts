import type { Explanation, Layer } from '@dibs/contract';
import { idOfName, keyOf, type Name, type NameId, parseName, type Refusal, TAKEN } from '@dibs/names';
import {
  type Claim,
  Incomplete,
  isTheirs,
  occupant,
  onlyUnavailable,
  refuseWhileRestoring,
  type Sighting,
  Unavailable,
} from '@dibs/registry';
import { LRUCache } from 'lru-cache';
import { type Occupancy, occupancyOf } from './caches/occupancy';
import { SharedLookups } from './caches/shared-lookups';
import { explain } from './explain';
import type { Layers } from './layers';
import { WaitingRoom } from './waiting-room';

export interface Verdict {
  readonly username: string;
  /** Undefined when the name is available. */
  readonly refusal: Refusal | undefined;
  readonly layer: Layer;
  readonly yours?: boolean;
}

/** A name that only a server can answer for. */
interface Question {
  readonly id: NameId;
  readonly username: string;
}

const LOCAL_NAMES_MAX = 200_000;
const LOCAL_TTL_MS = 30_000;
/** Made once, since stack traces are slow to make. */
const OVERLOADED = new Unavailable('too many checks are waiting');

/** Answers "is this name free?" from the first layer that knows. Throws `Unavailable` if none does. */
export class Availability {
  private readonly taken = new LRUCache<NameId, true>({ max: LOCAL_NAMES_MAX, ttl: LOCAL_TTL_MS });
  private readonly reads: SharedLookups<Sighting>;
  private readonly waiting = new WaitingRoom();

  constructor(private readonly parts: Layers) {
    this.reads = new SharedLookups(async (id, beganAt) => {
      // A restore can be aborted, so no cache may learn of its rows.
      refuseWhileRestoring(parts.phase());
      const seen = await parts.store.read(id);
      parts.cache?.offer(id, seen, beganAt);
      return seen;
    }, parts.maxStalenessMs);
  }

  /** An answer from memory is returned directly: making a promise takes about as long as the check itself. */
  check(input: string, ownerId?: string): Verdict | Promise<Verdict> {
    const verdict = this.checkOrShed(input, ownerId);
    if (verdict instanceof Unavailable) throw verdict;
    return verdict;
  }

  /** Shedding a name makes no promise and throws nothing, so that it is cheap enough for a flood. */
  private checkOrShed(input: string, ownerId?: string): Verdict | Promise<Verdict> | Unavailable {
    const known = this.fromMemory(parseName(input), ownerId);
    if ('layer' in known) return this.ifComplete(known);
    const shard = this.parts.store.likelyShardOf(known.id);
    return this.waiting.enter(shard) ? this.ifComplete(this.fromServers(known, shard)) : OVERLOADED;
  }

  /** The same for all spellings of one name. */
  keyOf(name: Name): string {
    return keyOf(this.parts, name);
  }

  /** Undefined if memory alone cannot say. */
  isFree(name: Name): boolean | undefined {
    const known = this.fromMemory(name);
    return 'layer' in known ? !known.refusal && this.parts.phase() === 'normal' : undefined;
  }

  private fromMemory(name: Name, ownerId?: string): Verdict | Question {
    const { policy, filter } = this.parts;
    const { username } = name;

    const refusal = policy.refusal(name, ownerId);
    if (refusal) return { username, refusal, layer: 'policy' };

    const id = idOfName(this.parts, name);
    if (!filter.mightContain(id)) return { username, refusal: undefined, layer: 'filter' };

    if (this.taken.get(id)) return { username, refusal: TAKEN, layer: 'local' };

    return { id, username };
  }

  private async fromServers({ id, username }: Question, shard: string | undefined): Promise<Verdict> {
    try {
      const marked = await this.parts.cache?.get(id);
      if (marked) return { username, refusal: this.learn(id, marked), layer: 'redis' };

      return { username, refusal: this.learn(id, occupancyOf(await this.reads.get(id))), layer: 'shard' };
    } finally {
      this.waiting.leave(shard);
    }
  }

  /** A name that cannot be answered gives its error, and fails no other. */
  async checkAll(inputs: readonly string[]): Promise<(Verdict | Unavailable)[]> {
    const verdicts: (Verdict | Unavailable)[] = [];
    const waits: Promise<unknown>[] = [];
    for (const [index, input] of inputs.entries()) {
      const verdict = this.checkOrShed(input);
      if (verdict instanceof Promise)
        waits.push(verdict.catch(onlyUnavailable).then((late) => (verdicts[index] = late)));
      else verdicts[index] = verdict;
    }
    await Promise.all(waits);
    return verdicts;
  }

  /** Also says whether the name is this caller's. Only the shard knows owners and tokens. */
  async checkFor(caller: Partial<Claim>, input: string): Promise<Verdict> {
    const verdict = await this.check(input, caller.ownerId);
    if (!verdict.refusal) return { ...verdict, yours: false };
    const row = occupant(await this.reads.get(idOfName(this.parts, parseName(input))));
    return this.ifComplete({
      username: verdict.username,
      refusal: verdict.refusal === TAKEN && !row ? undefined : verdict.refusal,
      layer: 'shard',
      yours: row !== undefined && isTheirs(row, caller),
    });
  }

  explain(input: string): Promise<Explanation> {
    return explain(this.parts, (id) => this.taken.has(id), input);
  }

  /** Call when a name has changed. */
  forget(id: NameId): void {
    this.taken.delete(id);
  }

  /** While names are still coming in, none is called available. */
  private ifComplete(pending: Verdict | Promise<Verdict>): Verdict | Promise<Verdict> {
    const phase = this.parts.phase();
    if (phase === 'normal') return pending;
    return Promise.resolve(pending).then((verdict) =>
      verdict.refusal ? verdict : Promise.reject(new Incomplete(phase)),
    );
  }

  private learn(id: NameId, status: Occupancy): Refusal | undefined {
    if (status === 'occupied') this.taken.set(id, true);
    return status === 'free' ? undefined : TAKEN;
  }
}
