import type { IncomingMessage } from 'node:http';
import {
  type Access as Needed,
  type Caller,
  KEY_ROLES,
  mayCall,
  type Role,
  type StoredKey,
} from '@dibs/contract';
import { hashOfKey, type SharedDocument } from '@dibs/registry';
import { type CanActivate, type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { LRUCache } from 'lru-cache';
import { ProblemError } from './problem';

/** Who may call a route. A route without it needs an admin. */
export const Access = Reflector.createDecorator<Needed>();

const HEADERS_KEPT = 2000;

export type EnvironmentKeys = Partial<Record<'service' | 'admin', readonly string[]>>;

/** Keys are found by their hashes, so the time that a search takes tells nothing of any key. */
export class Keys {
  private byHash = new Map<string, Caller>();
  /** Headers that have proved right, since a hash would cost a check too much. */
  private readonly proven = new LRUCache<string, Caller>({ max: HEADERS_KEPT });

  constructor(environment: EnvironmentKeys, named?: Pick<SharedDocument<StoredKey[]>, 'watch'>) {
    const fixed = (['service', 'admin'] as const).flatMap((role) =>
      (environment[role] ?? []).map((key): [string, Caller] => [
        hashOfKey(key),
        { name: `DIBS_${role.toUpperCase()}_KEY`, role, named: false },
      ]),
    );
    const use = (keys: readonly StoredKey[]): void => {
      this.byHash = new Map([
        ...keys.map(({ hash, name, role }): [string, Caller] => [hash, { name, role, named: true }]),
        ...fixed,
      ]);
      this.proven.clear();
    };
    use([]);
    named?.watch(use);
  }

  /** A wrong key is an error even where none is needed, so that a misconfigured caller finds out. */
  callerOf({ headers: { authorization } }: Pick<IncomingMessage, 'headers'>): Caller | undefined {
    if (authorization === undefined) return undefined;
    const proven = this.proven.get(authorization);
    if (proven) return proven;
    const key = /^Bearer +(.+)/i.exec(authorization)?.[1];
    const caller = key && this.byHash.get(hashOfKey(key));
    if (!caller)
      throw new ProblemError(
        'unauthorized',
        'The key is not known, or has been revoked. Send Authorization: Bearer KEY.',
      );
    this.proven.set(authorization, caller);
    return caller;
  }

  roleOf(request: Pick<IncomingMessage, 'headers'>): Role {
    return this.callerOf(request)?.role ?? 'anyone';
  }
}

export function requireAccess(needed: Needed, role: Role): void {
  if (mayCall(role, needed)) return;
  const roles = new Intl.ListFormat('en', { type: 'disjunction' }).format(
    KEY_ROLES.filter((one) => mayCall(one, needed)),
  );
  if (role === 'anyone')
    throw new ProblemError('unauthorized', `This call needs the ${roles} key, as Authorization: Bearer KEY.`);
  throw new ProblemError('forbidden', `This call needs the ${roles} key, and this key's role is ${role}.`);
}

/** A request that the guard has let through. */
export interface Admitted {
  caller: Caller;
}

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    @Inject(Keys) private readonly keys: Keys,
    @Inject(Reflector) private readonly reflector: Reflector,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const places = [context.getHandler(), context.getClass()];
    const needed = this.reflector.getAllAndOverride<Needed | undefined>(Access, places) ?? { role: 'admin' };
    if (needed.role === 'anyone') return true;
    const request = context.switchToHttp().getRequest<IncomingMessage & Partial<Admitted>>();
    request.caller = this.keys.callerOf(request);
    requireAccess(needed, request.caller?.role ?? 'anyone');
    return true;
  }
}
