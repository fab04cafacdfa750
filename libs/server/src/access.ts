import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { KEY_LENGTH_MAX, type Role, ROLES } from '@dibs/contract';
import { type CanActivate, type ExecutionContext, Inject, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';

import { ProblemError } from './problem';

/** The least role that may call a route. A route without it needs the admin key. */
export const Access = Reflector.createDecorator<Role>();

/** One more than the longest key, so that no longer text can match. */
const PADDED_BYTES = KEY_LENGTH_MAX + 1;

export class Keys {
  private readonly known: readonly (readonly [Role, Buffer])[];
  private readonly offered = Buffer.alloc(PADDED_BYTES);

  constructor(keys: Partial<Record<Role, readonly string[]>>) {
    this.known = ROLES.flatMap((role) =>
      (keys[role] ?? []).map((key) => [role, Buffer.concat([Buffer.from(key)], PADDED_BYTES)] as const),
    );
  }

  /** Undefined for a wrong key. All are padded to one length, so a comparison takes the same time whatever was offered. */
  private find(authorization: string | undefined): Role | undefined {
    if (authorization === undefined) return 'anyone';
    const scheme = /^Bearer +/i.exec(authorization)?.[0];
    if (!scheme) return undefined;
    this.offered.fill(0).write(authorization.slice(scheme.length), 'latin1');
    return this.known.find(([, key]) => timingSafeEqual(key, this.offered))?.[0];
  }

  /** A wrong key is an error even where none is needed, so that a misconfigured caller finds out. */
  roleOf({ headers }: Pick<IncomingMessage, 'headers'>): Role {
    const role = this.find(headers.authorization);
    if (!role)
      throw new ProblemError('unauthorized', 'The key is not known. Send Authorization: Bearer KEY.');
    return role;
  }

  require(needed: Role, role: Role): void {
    if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return;
    if (role === 'anyone')
      throw new ProblemError(
        'unauthorized',
        `This call needs the ${needed} key, as Authorization: Bearer KEY.`,
      );
    throw new ProblemError('forbidden', `This call needs the ${needed} key.`);
  }
}

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    @Inject(Keys) private readonly keys: Keys,
    @Inject(Reflector) private readonly reflector: Reflector,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const places = [context.getHandler(), context.getClass()];
    const needed = this.reflector.getAllAndOverride<Role | undefined>(Access, places) ?? 'admin';
    if (needed !== 'anyone') this.keys.require(needed, this.keys.roleOf(context.switchToHttp().getRequest()));
    return true;
  }
}
