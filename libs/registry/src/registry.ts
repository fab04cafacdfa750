import { idOfName, type Name, type NameId, parseName, type Refusal, storageRefusal } from '@dibs/names';
import type { Draft } from './draft';
import { type Ledger, untilDecided } from './ledger';
import { importAccount } from './migration/imports';
import { cancel, type Claim, grant, register, registration, reserve } from './ownership/claims';
import { type Release, release, setLock, type Transfer, transfer } from './ownership/custody';
import { erase } from './ownership/erasure';
import type { Erasure, Outcome } from './ownership/outcome';
import { readSettled } from './ownership/pending';
import type { Periods } from './ownership/periods';
import { rename } from './ownership/renames';
import type { Wanted } from './ownership/returns';
import type { RegistryParts } from './parts';
import { Incomplete, refuseWhileRestoring } from './phase';
import { type Call, digestOf } from './request';
import { occupant, type Row, type Sighting } from './row';

export const PAGE_MAX = 1000;

/** A name's whole life, for every kind of store. An existing name is found by its key alone, whatever the policy. */
export class Registry {
  /** A duplicate is an insert that found a row. */
  readonly registrations = { all: 0, duplicates: 0 };
  readonly reservationMaxUs: number;
  private readonly ledger: Ledger;
  /** An erase of many names can outlast its caller, whose repeat then waits for the same one. */
  private readonly erasures = new Map<string, Promise<Erasure>>();

  constructor(private readonly parts: RegistryParts) {
    this.ledger = parts.ledger;
    this.reservationMaxUs = parts.periods.reservationMaxUs;
  }

  /** During a migration the other system has allowed each write already, so dibs's holds and limits are off. */
  private get periods(): Periods {
    const { periods } = this.parts;
    return this.isMirror() ? { ...periods, renameHoldUs: 0, releaseHoldUs: 0, renameWindowUs: 0 } : periods;
  }

  async register(input: string, claim: Claim, call: Call = {}): Promise<Outcome> {
    const { gate } = this.parts;
    this.registrations.all++;
    const wanted = this.wanted(input, call, claim.ownerId);
    const { id, username, refusal } = wanted;
    if (gate?.contested(id)) {
      if (!occupant(await this.ledger.store.read(id))) await gate.enter(id);
    } else if (!refusal && !claim.token && !claim.reclaim) {
      // Most names are new, so the usual registration is one insert and no read.
      const row = await this.ledger.write(id, undefined, registration(username, claim), call);
      if (row) return { outcome: 'written', row };
      this.registrations.duplicates++;
    }
    return this.apply(id, call, (seen) => register(seen, wanted, claim, call));
  }

  reserve(
    input: string,
    token: string,
    ttlUs = this.periods.reservationUs,
    call: Call = {},
    ownerId?: string,
  ): Promise<Outcome> {
    const wanted = this.wanted(input, call, ownerId);
    return this.apply(wanted.id, call, (seen) => reserve(seen, wanted, token, ttlUs, this.periods));
  }

  cancel(input: string, token: string, call: Call = {}): Promise<Outcome> {
    return this.apply(this.idOf(input), call, (seen) => cancel(seen, token));
  }

  async rename(
    input: string,
    to: string,
    ownerId: string,
    call: Call = {},
    { token, grant }: Partial<Claim> = {},
  ): Promise<Outcome> {
    await this.importIfMissing(input, ownerId);
    const { ledger, periods } = this;
    return rename({
      ledger,
      periods,
      from: this.idOf(input),
      to: this.wanted(to, call, ownerId),
      ownerId,
      token,
      grant,
      call,
    });
  }

  async release(input: string, how: Release, call: Call = {}): Promise<Outcome> {
    await this.importIfMissing(input, how.ownerId);
    return this.applyToKnown(this.idOf(input), call, (seen) =>
      release(seen, how, this.periods.releaseHoldUs, call),
    );
  }

  erase(ownerId: string, call: Call = {}): Promise<Erasure> {
    const run = (): Promise<Erasure> => erase(this.parts, ownerId, call);
    const { request } = call;
    if (!request) return run();
    const erasure = this.erasures.get(request) ?? run().finally(() => this.erasures.delete(request));
    this.erasures.set(request, erasure);
    return erasure;
  }

  /** The same `seed` gives the same token. So a repeated call can answer with it, although only its hash is stored. */
  grantToken(input: string, seed: string): string {
    return digestOf('grant', this.parts.salt, this.idOf(input), seed);
  }

  grant(input: string, ownerId: string, ttlUs: number, token: string, call: Call): Promise<Outcome> {
    const wanted = this.wanted(input, call);
    return this.apply(wanted.id, call, (seen) => grant(seen, wanted, ownerId, token, ttlUs));
  }

  transfer(input: string, how: Transfer, call: Call): Promise<Outcome> {
    const wanted = this.wanted(input, call);
    return this.applyToKnown(wanted.id, call, (seen) => transfer(seen, wanted, how));
  }

  setLock(input: string, locked: boolean, call: Call): Promise<Outcome> {
    return this.applyToKnown(this.idOf(input), call, (seen) => setLock(seen, locked));
  }

  /** Who has or holds the name, for the audit log. */
  async holderOf(input: string): Promise<{ id: NameId; ownerId: string | undefined; isErased: boolean }> {
    const id = this.idOf(input);
    const { row } = await this.ledger.store.read(id);
    return {
      id,
      ownerId: row?.ownerId ?? undefined,
      isErased: row?.state === 'held' && row.username === null,
    };
  }

  async lookUp(input: string): Promise<Row | undefined> {
    const row = occupant(await this.ledger.store.read(this.idOf(input)));
    if (!row) this.requireEveryName();
    return row;
  }

  async namesOf(ownerId: string, after?: NameId): Promise<{ rows: Row[]; next: NameId | undefined }> {
    refuseWhileRestoring(this.ledger.phase());
    const found = await this.ledger.store.list({ ownerId, limit: PAGE_MAX + 1, after });
    const page = found.slice(0, PAGE_MAX);
    const rows = page.flatMap((seen) => occupant(seen) ?? []);
    const next = found.length > PAGE_MAX ? page.at(-1)?.row.id : undefined;
    if (rows.length === 0 && !after && !next) this.requireEveryName();
    return { rows, next };
  }

  /** A page of the name's versions, newest first. */
  async history(input: string, before = Number.MAX_SAFE_INTEGER): Promise<Row[]> {
    const { row } = await this.ledger.store.read(this.idOf(input));
    if (!row) return [];
    const earlier = await this.ledger.store.history(row.id, {
      limit: PAGE_MAX,
      before: Math.min(before, row.version),
    });
    return (row.version < before ? [row, ...earlier] : earlier).slice(0, PAGE_MAX);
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
    const phase = this.ledger.phase();
    if (phase !== 'normal') throw new Incomplete(phase);
  }

  /** A mirrored write can come before its name's import. It then imports the name itself, so the later import changes nothing. */
  private async importIfMissing(username: string, ownerId: string | undefined): Promise<void> {
    if (!this.isMirror() || ownerId === undefined) return;
    if (!occupant(await this.ledger.store.read(this.idOf(username))))
      await importAccount(this.parts, { username, ownerId });
  }

  private isMirror(): boolean {
    return this.ledger.phase() === 'migrating';
  }

  private wanted(input: string, { staff }: Call, ownerId?: string): Wanted {
    const name = parseName(input);
    const judge = (one: Name): Refusal | undefined =>
      this.isMirror() || staff ? storageRefusal(one) : this.parts.policy.refusal(one, ownerId);
    return {
      id: idOfName(this.parts, name),
      username: name.username,
      refusal: judge(name),
      judge: (username) => judge(parseName(username)),
    };
  }

  private idOf(input: string): NameId {
    return idOfName(this.parts, parseName(input));
  }
}
