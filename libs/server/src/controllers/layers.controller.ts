import { Availability } from '@dibs/check';
import type { Explanation, Syntax } from '@dibs/contract';
import { Policy } from '@dibs/names';
import { Controller, Inject } from '@nestjs/common';
import { type In, Serve } from '../serve';

/** What check-api tells besides checks. */
@Controller()
export class LayersController {
  constructor(
    @Inject(Availability) private readonly availability: Availability,
    @Inject(Policy) private readonly policy: Policy,
  ) {}

  @Serve('GET /v1/policy')
  syntax(): Syntax {
    return this.policy.syntax;
  }

  @Serve('GET /v1/admin/explain')
  explain({ query }: In<'GET /v1/admin/explain'>): Promise<Explanation> {
    return this.availability.explain(query.username);
  }
}
