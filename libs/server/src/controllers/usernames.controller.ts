import type { AnswerOf, BodyOf, NameRecord } from '@dibs/contract';
import { idFromHex, idToHex } from '@dibs/names';
import { Registry, Resolver } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';
import { problemOf, Writes } from './writes';

type OwnedNames = AnswerOf<'GET /v1/owners/usernames'>;

@Controller()
export class UsernamesController {
  constructor(
    @Inject(Registry) private readonly registry: Registry,
    @Inject(Resolver) private readonly resolver: Resolver,
    @Inject(Writes) private readonly writes: Writes,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('POST /v1/usernames')
  register({ body, call, reply }: In<'POST /v1/usernames'>): Promise<NameRecord> {
    return this.writes.record('register', reply, this.registry.register(body.username, body, call));
  }

  @Serve('GET /v1/usernames/{name}')
  async lookUp({ params, reply }: In<'GET /v1/usernames/{name}'>): Promise<NameRecord> {
    const row = await this.registry.lookUp(params.name);
    if (!row) throw problemOf({ outcome: 'not_found' }, reply);
    const record = await this.resolver.recordOf(row);
    if (row.state === 'active') return record;
    throw new ProblemError('gone', `This username is ${row.state}.`, { record });
  }

  @Serve('POST /v1/usernames/{name}/rename')
  rename({ params, body, call, reply }: In<'POST /v1/usernames/{name}/rename'>): Promise<NameRecord> {
    return this.writes.record(
      'rename',
      reply,
      this.registry.rename(params.name, body.to, body.ownerId, call, body),
    );
  }

  @Serve('POST /v1/usernames/{name}/release')
  release({ params, body, call, reply }: In<'POST /v1/usernames/{name}/release'>): Promise<NameRecord> {
    return this.writes.record('release', reply, this.registry.release(params.name, body, call));
  }

  @Serve('GET /v1/owners/{ownerId}/usernames')
  namesByPath({ params, query }: In<'GET /v1/owners/{ownerId}/usernames'>): Promise<OwnedNames> {
    return this.namesOf(params.ownerId, query.after);
  }

  @Serve('GET /v1/owners/usernames')
  namesByQuery({ query }: In<'GET /v1/owners/usernames'>): Promise<OwnedNames> {
    return this.namesOf(query.ownerId, query.after);
  }

  @Serve('POST /v1/owners/{ownerId}/erase')
  eraseByPath(request: In<'POST /v1/owners/{ownerId}/erase'>): Promise<{ erased: number }> {
    return this.erase(request, request.params);
  }

  @Serve('POST /v1/owners/erase')
  eraseByBody(request: In<'POST /v1/owners/erase'>): Promise<{ erased: number }> {
    return this.erase(request, request.body);
  }

  private async namesOf(ownerId: string, after: string | undefined): Promise<OwnedNames> {
    const { rows, next } = await this.registry.namesOf(ownerId, after ? idFromHex(after) : undefined);
    return {
      usernames: await Promise.all(rows.map((row) => this.resolver.recordOf(row))),
      next: next && idToHex(next),
    };
  }

  /** Its entry in the audit log does not say who was erased. */
  private async erase(
    request: Pick<In<'POST /v1/owners/erase'>, 'caller' | 'call' | 'reply'>,
    { ownerId, reason }: BodyOf<'POST /v1/owners/erase'>,
  ): Promise<{ erased: number }> {
    const { outcome, count } = await this.auditor.record(request, { action: 'erase', reason }, async () => {
      const result = await this.writes.counted('erase', this.registry.erase(ownerId, request.call));
      if (!('count' in result)) throw problemOf(result, request.reply);
      return result;
    });
    if (outcome === 'locked') throw problemOf({ outcome }, request.reply);
    return { erased: count };
  }
}
