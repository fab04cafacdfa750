import type { NameRecord, Resolution } from '@dibs/contract';
import { Owners, Resolver } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { type In, Serve } from '../serve';
import { Writes } from './writes';

@Controller()
export class OwnersController {
  constructor(
    @Inject(Owners) private readonly owners: Owners,
    @Inject(Resolver) private readonly resolver: Resolver,
    @Inject(Writes) private readonly writes: Writes,
  ) {}

  @Serve('PUT /v1/owners/{ownerId}/username')
  setByPath({ params, body, reply }: In<'PUT /v1/owners/{ownerId}/username'>): Promise<NameRecord> {
    return this.writes.record('set', reply, this.owners.setName(body.username, { ...body, ...params }));
  }

  @Serve('PUT /v1/owners/username')
  setByBody({ body, reply }: In<'PUT /v1/owners/username'>): Promise<NameRecord> {
    return this.writes.record('set', reply, this.owners.setName(body.username, body));
  }

  @Serve('POST /v1/owners/{ownerId}/username/generate')
  generateByPath({
    params,
    body,
    reply,
  }: In<'POST /v1/owners/{ownerId}/username/generate'>): Promise<NameRecord> {
    return this.writes.record(
      'generate',
      reply,
      this.owners.generate(params.ownerId, body.hints, body.ascii),
    );
  }

  @Serve('POST /v1/owners/username/generate')
  generateByBody({ body, reply }: In<'POST /v1/owners/username/generate'>): Promise<NameRecord> {
    return this.writes.record('generate', reply, this.owners.generate(body.ownerId, body.hints, body.ascii));
  }

  @Serve('POST /v1/resolve')
  resolve({ body }: In<'POST /v1/resolve'>): Promise<Resolution> {
    return this.resolver.resolve(body.usernames, body.ownerIds);
  }
}
