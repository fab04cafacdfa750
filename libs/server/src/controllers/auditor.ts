import { type Act, Audit, type Call, digestOf } from '@dibs/registry';
import { Inject, Injectable } from '@nestjs/common';
import type { Admitted } from '../access';
import { ProblemError } from '../problem';

type Request = Admitted & { readonly call: Call };
type Facts = Omit<Act, 'actor' | 'key'>;

/** Puts a call in the audit log, under the name of its key or of whoever signed it. */
@Injectable()
export class Auditor {
  constructor(@Inject(Audit) private readonly audit: Audit) {}

  record<T>(request: Request, facts: Facts, work: () => Promise<T>): Promise<T> {
    const isRefusal = (error: unknown): boolean => error instanceof ProblemError && error.status < 500;
    return this.audit.record(actOf(request, facts), work, isRefusal);
  }

  recordSpell<T>(request: Request, action: string, work: () => Promise<T>): Promise<T> {
    return this.audit.recordSpell(actOf(request, { action }), work);
  }

  beginSpell({ caller }: Request, action: string): void {
    this.audit.beginSpell({ key: caller.name, action });
  }
}

function actOf({ caller, call: { staff, request } }: Request, facts: Facts): Act {
  return {
    id: request && digestOf(request, caller.name),
    actor: caller.name,
    key: caller.name,
    ...staff,
    ...facts,
  };
}
