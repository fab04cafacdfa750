import type { z } from 'zod';
import type { ProblemCode } from './problems';

/** Those that a key can have. */
export const KEY_ROLES = ['service', 'viewer', 'support', 'admin'] as const;
export type Role = 'anyone' | (typeof KEY_ROLES)[number];

/** Whose calls each role may make. */
const INCLUDES: Record<Role, readonly Role[]> = {
  anyone: ['anyone'],
  service: ['anyone', 'service'],
  viewer: ['anyone', 'viewer'],
  support: ['anyone', 'viewer', 'support'],
  admin: ['anyone', ...KEY_ROLES],
};

export type Access = Pick<Endpoint, 'role' | 'orStaff'>;

export function mayCall(role: Role, access: Access): boolean {
  return INCLUDES[role].includes(access.role) || INCLUDES[role].includes(access.orStaff ?? access.role);
}

export const KEY_LENGTH_MAX = 255;

/** All that is said of one call, besides its method and path. */
export interface Endpoint {
  readonly summary: string;
  /** The least role that may call it. */
  readonly role: Role;
  /** For a backend's call: the least role of staff that may make it too. */
  readonly orStaff?: 'viewer' | 'support';
  /** Query fields that need more than the call does. */
  readonly accessFor?: Readonly<Record<string, Access>>;
  /** Where a gateway must send it. */
  readonly service: 'check-api' | 'register-api';
  /** It takes an Idempotency-Key. */
  readonly keyed?: true;
  /** Its body has an actor and a reason, and the write has support's powers. */
  readonly signed?: true;
  /** Pages of other origins may call it. */
  readonly crossOrigin?: true;
  readonly query?: z.ZodObject;
  readonly body?: z.ZodType;
  readonly answer?: z.ZodType;
  /** The first is the usual one. The default is 200. */
  readonly statuses?: readonly number[];
  /** Beyond those that any call can meet. */
  readonly problems?: readonly ProblemCode[];
}

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

type Endpoints<Each> = Record<`${Method} /v1/${string}`, Each>;

/** Calls that one service serves, and that need this role unless they name another. */
export function calls<const Calls extends Endpoints<Omit<Endpoint, 'service' | 'role'> & { role?: Role }>>(
  service: Endpoint['service'],
  role: Role,
  entries: Calls,
): { [Route in keyof Calls]: Calls[Route] & Pick<Endpoint, 'service' | 'role'> } {
  const all = Object.entries(entries).map(([route, entry]) => [route, { service, role, ...entry }]);
  return Object.fromEntries(all) as never;
}
