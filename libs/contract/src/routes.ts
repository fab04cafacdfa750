import { z } from 'zod';
import type { Endpoint, Method } from './call';
import { AUDIT_CALLS } from './calls/audit';
import { BACKUP_CALLS } from './calls/backups';
import { CHECK_CALLS } from './calls/checks';
import { KEY_CALLS } from './calls/keys';
import { MIGRATION_CALLS } from './calls/migration';
import { NAME_CALLS } from './calls/names';
import { OWNER_CALLS } from './calls/owners';
import { SNAPSHOT_CALLS } from './calls/snapshots';
import { STATUS_CALLS } from './calls/status';
import { SUPPORT_CALLS } from './calls/support';
import { listName, ruleKind, WORD_RULE_CALLS } from './calls/word-rules';
import { EVENT_CALLS } from './events';
import { idempotencyKey, ownerId, type Sent, type Shape, text } from './fields';
import { COMMON_PROBLEMS, type ProblemCode } from './problems';

/** Every call of the API, by its method and path. Validation, access, OpenAPI and the client's types come from here. */
export const CALLS = {
  ...CHECK_CALLS,
  ...NAME_CALLS,
  ...OWNER_CALLS,
  ...EVENT_CALLS,
  ...SUPPORT_CALLS,
  ...WORD_RULE_CALLS,
  ...MIGRATION_CALLS,
  ...BACKUP_CALLS,
  ...SNAPSHOT_CALLS,
  ...STATUS_CALLS,
  ...KEY_CALLS,
  ...AUDIT_CALLS,
};
export type Route = keyof typeof CALLS;
export const ROUTES = Object.keys(CALLS) as Route[];

/** Whatever can stand in braces in a path. */
const pathParameters = z.object({
  name: text,
  ownerId,
  id: text,
  kind: ruleKind,
  pattern: text,
  list: listName,
});

export interface Described extends Endpoint {
  readonly method: Method;
  readonly path: string;
  readonly params: z.ZodObject;
  readonly headers: z.ZodObject;
  readonly statuses: readonly number[];
  readonly problems: readonly ProblemCode[];
}

/** A call with everything spelled out that its entry leaves to a default. */
export function describeCall(route: Route): Described {
  const endpoint: Endpoint = CALLS[route];
  const [method, path] = route.split(' ') as [Described['method'], string];
  const { keyed, problems = [] } = endpoint;
  return {
    statuses: [200],
    ...endpoint,
    method,
    path,
    params: z.object(
      Object.fromEntries(Object.entries(pathParameters.shape).filter(([name]) => path.includes(`{${name}}`))),
    ),
    headers: z.object(keyed && { 'idempotency-key': idempotencyKey.optional() }),
    problems: [...COMMON_PROBLEMS, ...problems, ...(keyed ? (['idempotency_key_reused'] as const) : [])],
  };
}

type NamesIn<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | NamesIn<Rest> : never;
type Params<R> = Pick<Shape<typeof pathParameters>, NamesIn<R> & keyof typeof pathParameters.shape>;
type Part<R extends Route, Name extends string> =
  (typeof CALLS)[R] extends Record<Name, infer Schema> ? Schema : z.ZodUndefined;
type IfAny<Name extends string, Value> = [Value] extends [undefined] ? unknown : Record<Name, Value>;

export type BodyOf<R extends Route> = Sent<Part<R, 'body'>>;

/** What a client sends. */
export type RequestOf<R extends Route> = ([NamesIn<R>] extends [never] ? unknown : { params: Params<R> }) &
  IfAny<'query', Shape<Part<R, 'query'>>> &
  IfAny<'body', BodyOf<R>>;

/** What a handler is given: the request, checked and with its defaults. */
export interface InputOf<R extends Route> {
  readonly params: Params<R>;
  readonly query: Shape<Part<R, 'query'>>;
  readonly body: Shape<Part<R, 'body'>>;
  readonly headers: { readonly 'idempotency-key'?: string };
}

export type AnswerOf<R extends Route> = Shape<Part<R, 'answer'>>;
