import {
  idOf,
  type Name,
  type NameId,
  parseName,
  type Policy,
  type Refusal,
  storageRefusal,
} from '@dibs/names';
import { cancel, type Claim, grant, register, reserve } from './claims';
import { release, type Release, setLock, transfer, type Transfer } from './custody';
import { active, type Draft } from './draft';
import { erase, type Erasure } from './erasure';
import { Importer } from './imports';
import { Ledger, untilDecided, type WriteListener } from './ledger';
import { Incomplete, type Mode, refuseWhileRestoring } from './mode';
import type { Outcome } from './outcome';
import { readSettled } from './pending';
import type { Periods } from './periods';
import { type Comparison, reconcile, type Suspect } from './reconcile';
import { rename } from './renames';
import { type Call, digestOf } from './request';
import type { Wanted } from './returns';
import { occupant, type Row, type Sighting } from './row';
import type { NameStore } from './store';
import type { Difference } from './verification';

/** Spares a shard the inserts of many rivals. It only delays: the shard still decides. */
export interface Gate {
  /** Notes an attempt, and says whether there was another just before it. */
  contested(id: NameId): boolean;
  /** True at once for the rival that goes first; false, after a short wait, for the others. */
  enter(id: NameId): Promise<boolean>;
}

export interface RegistryParts {
  readonly salt: string;
  readonly policy: Policy;
  readonly periods: Periods;
  readonly mode: () => Mode;
  readonly store: NameStore;
  readonly gate?: Gate;
  readonly onWrite: WriteListener;
}

export const PAGE_MAX = 1000;

/** A name's whole life, for every kind of store. An existing name is found by its key alone, whatever the policy. */
export class Registry {
  /** Inserts that found a row. */
  duplicateKeys = 0;
  readonly ledger: Ledger;
  readonly importer: Importer;
  readonly reservationMaxUs: number;
  /** An erase of many names can outlast its caller, whose repeat then waits for the same one. */
  private readonly erasures = new Map<string, Promise<Erasure>>();

  constructor(private readonly parts: RegistryParts) {
    this.ledger = new Ledger(parts.store, parts.onWrite, parts.mode);
    this.importer = new Importer(this.ledger, parts);
    this.reservationMaxUs = parts.periods.reservationMaxUs;
  }

  /** A mirrored write has happened already, so no hold or limit of ours may stand in the way of the next. */
  private get periods(): Periods {
    const { periods } = this.parts;
    return this.isMirror() ? { ...periods, renameHoldUs: 0, releaseHoldUs: 0, renameWindowUs: 0 } : periods;
  }

  async register(input: string, claim: Claim, call: Call = {}): Promise<Outcome> {
    const { store, gate } = this.parts;
    const wanted = this.wanted(input, call);
    const { id, username, refusal } = wanted;
    if (gate?.contested(id)) {
      if (!occupant(await store.read(id))) await gate.enter(id);
    } else if (!refusal && !claim.token && !claim.reclaim) {
      // Most names are new, so the usual registration is one insert and no read.
      const row = await this.ledger.write(id, undefined, active('register', username, claim.ownerId), call);
      if (row) return { outcome: 'written', row };
      this.duplicateKeys++;
    }
    return this.apply(id, call, (seen) => register(seen, wanted, claim, call));
  }

  reserve(
    input: string,
    token: string,
    ttlUs = this.periods.reservationUs,
    call: Call = {},
  ): Promise<Outcome> {
    const wanted = this.wanted(input, call);
    return this.apply(wanted.id, call, (seen) => reserve(seen, wanted, token, ttlUs, this.periods));
  }

  cancel(input: string, token: string, call: Call = {}): Promise<Outcome> {
    return this.apply(this.idOf(input), call, (seen) => cancel(seen, token));
  }

  async rename(input: string, to: string, ownerId: string, call: Call = {}): Promise<Outcome> {
    await this.adopt(input, ownerId);
    const { ledger, periods } = this;
    return rename({ ledger, periods, from: this.idOf(input), to: this.wanted(to, call), ownerId, call });
  }

  async release(input: string, how: Release, call: Call = {}): Promise<Outcome> {
    await this.adopt(input, how.ownerId);
    return this.applyToKnown(this.idOf(input), call, (seen) =>
      release(seen, how, this.periods.releaseHoldUs, call),
    );
  }

  erase(ownerId: string, call: Call = {}): Promise<Erasure> {
    const run = (): Promise<Erasure> => erase(this.ledger, this.parts.salt, ownerId, call);
    const { request } = call;
    if (!request) return run();
    const erasure = this.erasures.get(request) ?? run().finally(() => this.erasures.delete(request));
    this.erasures.set(request, erasure);
    return erasure;
  }

  /** The token derives from `seed`, so that a repeated call can give the same one although none is stored. */
  async grant(
    input: string,
    ownerId: string,
    ttlUs: number,
    seed: string,
    call: Call,
  ): Promise<Outcome & { token: string }> {
    const wanted = this.wanted(input, call);
    const token = digestOf('grant', this.parts.salt, wanted.id, seed);
    return {
      token,
      ...(await this.apply(wanted.id, call, (seen) => grant(seen, wanted, ownerId, token, ttlUs))),
    };
  }

  transfer(input: string, how: Transfer, call: Call): Promise<Outcome> {
    const wanted = this.wanted(input, call);
    return this.applyToKnown(wanted.id, call, (seen) => transfer(seen, wanted, how));
  }

  setLock(input: string, locked: boolean, call: Call): Promise<Outcome> {
    return this.applyToKnown(this.idOf(input), call, (seen) => setLock(seen, locked));
  }

  async lookUp(input: string): Promise<Row | undefined> {
    const row = occupant(await this.parts.store.read(this.idOf(input)));
    if (!row) this.requireEveryName();
    return row;
  }

  async namesOf(ownerId: string, after?: NameId): Promise<{ rows: Row[]; next: NameId | undefined }> {
    refuseWhileRestoring(this.parts.mode());
    const found = await this.parts.store.list({ ownerId, limit: PAGE_MAX + 1, after });
    const page = found.slice(0, PAGE_MAX);
    const rows = page.flatMap((seen) => occupant(seen) ?? []);
    const next = found.length > PAGE_MAX ? page.at(-1)?.row.id : undefined;
    if (rows.length === 0 && !after && !next) this.requireEveryName();
    return { rows, next };
  }

  /** A page of the name's versions, newest first. */
  async history(input: string, before = Number.MAX_SAFE_INTEGER): Promise<Row[]> {
    const { row } = await this.parts.store.read(this.idOf(input));
    if (!row) return [];
    const earlier = await this.parts.store.history(row.id, {
      limit: PAGE_MAX,
      before: Math.min(before, row.version),
    });
    return (row.version < before ? [row, ...earlier] : earlier).slice(0, PAGE_MAX);
  }

  reconcile(suspects: readonly Suspect[], comparison: Comparison): Promise<(Difference | undefined)[]> {
    return reconcile(this.ledger, this.parts, suspects, comparison);
  }

  /** Reads the row, lets a rule decide, and writes by compare-and-set; again if a rival was faster. */
  private apply(id: NameId, call: Call, rule: (seen: Sighting) => Outcome | Draft): Promise<Outcome> {
    return untilDecided(async () => {
      const seen = await readSettled(this.ledger, id);
      const decision = (await this.ledger.repeated(seen, call)) ?? rule(seen);
      if ('outcome' in decision) return decision;
      const row = await this.ledger.write(id, seen, decision, call);
      return row && { outcome: 'written', row };
    });
  }

  /** For support's writes, which are not mirrored: during a migration, the name may only not have come yet. */
  private async applyToKnown(
    id: NameId,
    call: Call,
    rule: (seen: Sighting) => Outcome | Draft,
  ): Promise<Outcome> {
    const result = await this.apply(id, call, rule);
    if (result.outcome === 'not_found' && call.staff) this.requireEveryName();
    return result;
  }

  /** Call it before saying that nobody has a name. */
  private requireEveryName(): void {
    const mode = this.parts.mode();
    if (mode !== 'normal') throw new Incomplete(mode);
  }

  /** A mirrored write may be about a name that the backfill has not brought yet. It must leave a row for that to find. */
  private async adopt(username: string, ownerId: string | undefined): Promise<void> {
    if (!this.isMirror() || ownerId === undefined) return;
    if (!occupant(await this.parts.store.read(this.idOf(username))))
      await this.importer.import({ username, ownerId });
  }

  private isMirror(): boolean {
    return this.parts.mode() === 'migrating';
  }

  private wanted(input: string, { staff }: Call): Wanted {
    const name = parseName(input);
    const judge = (one: Name): Refusal | undefined =>
      this.isMirror() || staff ? storageRefusal(one) : this.parts.policy.refusal(one);
    return {
      id: idOf(this.parts.salt, name.key),
      username: name.username,
      refusal: judge(name),
      judge: (username) => judge(parseName(username)),
    };
  }

  private idOf(input: string): NameId {
    return idOf(this.parts.salt, parseName(input).key);
  }
}
