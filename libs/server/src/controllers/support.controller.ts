import { randomUUID } from 'node:crypto';
import type { Grant, History, NameRecord, Route } from '@dibs/contract';
import { idToHex } from '@dibs/names';
import {
  type Act,
  type Call,
  historyEntryOf,
  type Outcome,
  PAGE_MAX,
  Registry,
  reservationOf,
} from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';
import { Writes } from './writes';

const NAME_KEPT_MAX = 255;

type Desk<Action extends string> = In<Route & `POST /v1/admin/usernames/{name}/${Action}`>;
type AnyDesk = Omit<Desk<'lock'>, 'body'>;
type Facts = Pick<Act, 'action' | 'ownerId' | 'to' | 'detail'>;

@Controller()
export class SupportController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(Writes) private readonly writes: Writes,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('GET /v1/admin/usernames/{name}/history')
  async history({ params, query }: In<'GET /v1/admin/usernames/{name}/history'>): Promise<History> {
    const rows = await this.registry.history(params.name, query.before);
    return { history: rows.map(historyEntryOf), next: rows[PAGE_MAX - 1]?.version };
  }

  @Serve('POST /v1/admin/usernames/{name}/grant')
  grant(request: Desk<'grant'>): Promise<Grant> {
    const { params, body, headers, call, reply } = request;
    const { ownerId, ttlSeconds } = body;
    const grant = this.registry.grantToken(params.name, headers['idempotency-key'] ?? randomUUID());
    return this.audited(request, { action: 'grant', ownerId }, async () => {
      const write = this.registry.grant(params.name, ownerId, ttlSeconds * 1e6, grant, call);
      return { ...reservationOf(await this.writes.row('grant', reply, write)), ownerId, grant };
    });
  }

  @Serve('POST /v1/admin/usernames/{name}/assign')
  assign(request: Desk<'assign'>): Promise<NameRecord> {
    const { ownerId } = request.body;
    return this.write(request, { action: 'assign', ownerId }, (name, call) =>
      this.registry.register(name, { ownerId, reclaim: true }, call),
    );
  }

  @Serve('POST /v1/admin/usernames/{name}/rename')
  rename(request: Desk<'rename'>): Promise<NameRecord> {
    const { ownerId, to } = request.body;
    return this.write(request, { action: 'rename', ownerId, to: to.slice(0, NAME_KEPT_MAX) }, (name, call) =>
      this.registry.rename(name, to, ownerId, call),
    );
  }

  @Serve('POST /v1/admin/usernames/{name}/release')
  release(request: Desk<'release'>): Promise<NameRecord> {
    const detail = request.body.hold ? undefined : 'no hold';
    return this.write(request, { action: 'release', detail }, (name, call) =>
      this.registry.release(name, request.body, call),
    );
  }

  @Serve('POST /v1/admin/usernames/{name}/transfer')
  transfer(request: Desk<'transfer'>): Promise<NameRecord> {
    return this.write(request, { action: 'transfer', ownerId: request.body.to }, (name, call) =>
      this.registry.transfer(name, request.body, call),
    );
  }

  @Serve('POST /v1/admin/usernames/{name}/lock')
  lock(request: Desk<'lock'>): Promise<NameRecord> {
    return this.write(request, { action: 'lock' }, (name, call) => this.registry.setLock(name, true, call));
  }

  @Serve('POST /v1/admin/usernames/{name}/unlock')
  unlock(request: Desk<'unlock'>): Promise<NameRecord> {
    return this.write(request, { action: 'unlock' }, (name, call) =>
      this.registry.setLock(name, false, call),
    );
  }

  private write(
    request: AnyDesk,
    facts: Facts,
    write: (name: string, call: Call) => Promise<Outcome>,
  ): Promise<NameRecord> {
    const { params, call, reply } = request;
    return this.audited(request, facts, () =>
      this.writes.record(facts.action, reply, write(params.name, call)),
    );
  }

  /** The entry names whoever has the name now, so that their erasure finds it too. */
  private async audited<T>(request: AnyDesk, facts: Facts, work: () => Promise<T>): Promise<T> {
    const { id, ownerId: holder, isErased } = await this.registry.holderOf(request.params.name);
    const { ownerId = holder } = facts;
    const username = isErased && ownerId === undefined ? undefined : request.params.name;
    const formerOwnerId = holder === ownerId ? undefined : holder;
    return this.auditor.record(
      request,
      { ...facts, nameId: idToHex(id), username, ownerId, formerOwnerId },
      work,
    );
  }
}
