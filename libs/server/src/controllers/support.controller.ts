import { randomUUID } from 'node:crypto';
import type { Grant, History, NameRecord, Route } from '@dibs/contract';
import { historyEntryOf, PAGE_MAX, Registry, reservationOf } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { type In, Serve } from '../serve';
import { Writes } from './writes';

type Desk<Action extends string> = In<Route & `POST /v1/admin/usernames/{name}/${Action}`>;

@Controller()
export class SupportController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(Writes) private readonly writes: Writes,
  ) {}

  @Serve('GET /v1/admin/usernames/{name}/history')
  async history({ params, query }: In<'GET /v1/admin/usernames/{name}/history'>): Promise<History> {
    const rows = await this.registry.history(params.name, query.before);
    return { history: rows.map(historyEntryOf), next: rows[PAGE_MAX - 1]?.version };
  }

  @Serve('POST /v1/admin/usernames/{name}/grant')
  async grant({
    params,
    body: { ownerId, ttlSeconds },
    headers,
    call,
    reply,
  }: Desk<'grant'>): Promise<Grant> {
    const grant = this.registry.grantToken(params.name, headers['idempotency-key'] ?? randomUUID());
    const write = this.registry.grant(params.name, ownerId, ttlSeconds * 1e6, grant, call);
    return { ...reservationOf(await this.writes.row('grant', reply, write)), ownerId, grant };
  }

  @Serve('POST /v1/admin/usernames/{name}/assign')
  assign({ params, body, call, reply }: Desk<'assign'>): Promise<NameRecord> {
    const claim = { ownerId: body.ownerId, reclaim: true };
    return this.writes.record('assign', reply, this.registry.register(params.name, claim, call));
  }

  @Serve('POST /v1/admin/usernames/{name}/rename')
  rename({ params, body, call, reply }: Desk<'rename'>): Promise<NameRecord> {
    return this.writes.record(
      'rename',
      reply,
      this.registry.rename(params.name, body.to, body.ownerId, call),
    );
  }

  @Serve('POST /v1/admin/usernames/{name}/release')
  release({ params, body, call, reply }: Desk<'release'>): Promise<NameRecord> {
    return this.writes.record('release', reply, this.registry.release(params.name, body, call));
  }

  @Serve('POST /v1/admin/usernames/{name}/transfer')
  transfer({ params, body, call, reply }: Desk<'transfer'>): Promise<NameRecord> {
    return this.writes.record('transfer', reply, this.registry.transfer(params.name, body, call));
  }

  @Serve('POST /v1/admin/usernames/{name}/lock')
  lock({ params, call, reply }: Desk<'lock'>): Promise<NameRecord> {
    return this.writes.record('lock', reply, this.registry.setLock(params.name, true, call));
  }

  @Serve('POST /v1/admin/usernames/{name}/unlock')
  unlock({ params, call, reply }: Desk<'unlock'>): Promise<NameRecord> {
    return this.writes.record('unlock', reply, this.registry.setLock(params.name, false, call));
  }
}
