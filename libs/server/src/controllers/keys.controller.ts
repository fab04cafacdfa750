import type { AuditPage, Caller, NamedKey, NewKey } from '@dibs/contract';
import { Audit, KEYS_MAX, NamedKeys } from '@dibs/registry';
import { Controller, Inject } from '@nestjs/common';
import { ProblemError } from '../problem';
import { type In, Serve } from '../serve';
import { Auditor } from './auditor';

const REFUSALS = {
  key_exists: 'There is a key of this name. If you do not have it, revoke it and add it again.',
  too_many_keys: `There may be ${KEYS_MAX} named keys.`,
};

/** Who may act, and what they have done. */
@Controller()
export class KeysController {
  constructor(
    @Inject(NamedKeys) private readonly keys: NamedKeys,
    @Inject(Audit) private readonly audit: Audit,
    @Inject(Auditor) private readonly auditor: Auditor,
  ) {}

  @Serve('GET /v1/admin/me')
  me({ caller }: In<'GET /v1/admin/me'>): Caller {
    return caller;
  }

  @Serve('GET /v1/admin/keys')
  async list(): Promise<{ keys: NamedKey[] }> {
    return { keys: await this.keys.list() };
  }

  @Serve('POST /v1/admin/keys')
  add(request: In<'POST /v1/admin/keys'>): Promise<NewKey> {
    const { name, role } = request.body;
    return this.auditor.record(request, { action: 'key.add', detail: `${name}, ${role}` }, async () => {
      const result = await this.keys.add(request.body);
      if (typeof result === 'string') throw new ProblemError(result, REFUSALS[result]);
      return result;
    });
  }

  @Serve('DELETE /v1/admin/keys/{name}')
  revoke(request: In<'DELETE /v1/admin/keys/{name}'>): Promise<undefined> {
    const { name } = request.params;
    return this.auditor.record(
      request,
      { action: 'key.revoke', detail: name },
      async (): Promise<undefined> => {
        if (!(await this.keys.revoke(name)))
          throw new ProblemError('not_found', 'There is no named key of this name.');
      },
    );
  }

  @Serve('GET /v1/admin/audit')
  entries({ query }: In<'GET /v1/admin/audit'>): Promise<AuditPage> {
    return this.audit.log.page(query);
  }
}
