import { randomUUID } from 'node:crypto';
import type { AuthContext, GenericEndpointContext } from 'better-auth';
import { APIError } from 'better-auth/api';
import type { CallOptions, DibsClient, DibsError } from 'dibs';
import { apiErrorOf, isRefusal, requireText } from './errors';
import type { DibsUsernamesOptions } from './options';
import { Reservations } from './reservations';
import { Sync, TO_GENERATE } from './sync';
import { Tables, type User } from './tables';

const DAY_SECONDS = 86_400;
/** On these, a name comes from another site's profile, and nobody is there to choose again. */
const FROM_A_PROVIDER = /callback|^\/(sign-in|link-social|one-tap|sso)/;

type Request = GenericEndpointContext | null | undefined;
type Fields = Pick<User, 'username' | 'usernameToken'>;

const UNTOUCHED: Fields = { username: undefined, usernameToken: undefined };

export const callFor = (request: Request): CallOptions => ({
  language: request?.headers?.get('accept-language') ?? undefined,
});

/** What happens to a name as better-auth creates, changes and deletes its user. */
export class Usernames {
  readonly tables: Tables;
  private readonly sync: Sync;
  private readonly reservations: Reservations;
  /** Whether a user may still be waiting for a confirmation that failed. */
  private isBehind = true;
  private readonly written = new WeakMap<object, User>();

  constructor(
    readonly dibs: DibsClient,
    private readonly auth: Pick<AuthContext, 'adapter' | 'secret' | 'logger'>,
    options: DibsUsernamesOptions,
  ) {
    this.tables = new Tables(auth.adapter);
    this.sync = new Sync(dibs, this.tables, options);
    this.reservations = new Reservations(
      dibs,
      this.tables,
      auth.secret,
      options.reserveSeconds ?? DAY_SECONDS,
    );
  }

  /** Before better-auth looks at the address. Otherwise a taken name would tell whether that has an account. */
  async vetSignUp(username: unknown, email: unknown, request: Request): Promise<void> {
    const options = { ...callFor(request), token: this.reservations.tokenFor(String(email)) };
    const answer = await this.dibs
      .check(requireText(username), options)
      .catch((error: unknown) => this.fail(error));
    if (!answer.available && !answer.yours)
      throw new APIError('UNPROCESSABLE_ENTITY', { code: answer.reason, message: answer.message });
  }

  async beforeCreate({ username, email }: Record<string, unknown>, request: Request): Promise<Fields> {
    if (username === undefined || username === null) return { username: null, usernameToken: TO_GENERATE };
    const typed = requireText(username);
    const usernameToken = this.reservations.tokenFor(typeof email === 'string' ? email : randomUUID());
    try {
      return {
        username: await this.reservations.reserve(typed, usernameToken, request?.context, callFor(request)),
        usernameToken,
      };
    } catch (error) {
      if (!FROM_A_PROVIDER.test(request?.path ?? '')) this.fail(error);
      return {
        username: null,
        usernameToken: TO_GENERATE + typed.slice(0, 50).toWellFormed().replaceAll('\0', ''),
      };
    }
  }

  async beforeUpdate({ username }: Record<string, unknown>, request: Request): Promise<Fields> {
    // Nobody sets the token but this plugin, and a provider's profile does not rename a user at each sign-in.
    if (username === undefined || FROM_A_PROVIDER.test(request?.path ?? '')) return UNTOUCHED;
    const ownerId = userIdOf(request);
    // An edit form sends every field, and can then be saved while dibs is down.
    if (
      ownerId !== undefined &&
      username !== null &&
      (await this.tables.user(ownerId))?.username === username
    )
      return UNTOUCHED;
    const usernameToken = this.reservations.tokenFor(ownerId ?? randomUUID());
    const reserving = this.reservations.reserve(requireText(username), usernameToken, request?.context, {
      ...callFor(request),
      ownerId,
    });
    return { username: await reserving.catch((error: unknown) => this.fail(error)), usernameToken };
  }

  /** The user is stored, so an outage no longer fails the request. Gives dibs's refusal, if any, and puts the outcome in `user`. */
  async afterWrite(user: User, request: Request): Promise<DibsError | undefined> {
    if (!user.usernameToken) return undefined;
    this.reservations.handOver(user.usernameToken, request?.context);
    const result = await this.orLater(this.sync.confirm({ ...user }, callFor(request)));
    if (result) Object.assign(user, { username: result.username, usernameToken: null });
    if (request) this.written.set(request.context, user);
    return result?.refusal;
  }

  async afterDelete(userId: string): Promise<void> {
    await this.orLater(this.sync.finishDeletion(userId));
  }

  async afterRequest(request: { readonly returned?: unknown }): Promise<void> {
    // A signup's answer is made before its transaction ends, and so before its name is.
    const [answered, written] = [
      (request.returned as { user?: User } | null | undefined)?.user,
      this.written.get(request),
    ];
    if (answered && answered.id === written?.id) answered.username = written.username;
    await this.orLater(this.reservations.cancelUnused(request));
  }

  /** A name whose confirmation failed goes ahead of a newcomer who wants it. */
  async catchUp(): Promise<void> {
    if (!this.isBehind) return;
    this.isBehind = false;
    await this.orLater(this.sync.confirmAll());
  }

  /** Finishes all that is left over. One step that fails does not stop the others. */
  async syncAll(): Promise<void> {
    const { sync, reservations } = this;
    const failures: unknown[] = [];
    for (const step of [
      () => sync.confirmAll(),
      () => sync.finishDeletions(),
      () => reservations.cancelUnused(),
      () => sync.followEvents(),
    ])
      await step().catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  fail(error: unknown): never {
    if (!isRefusal(error)) this.auth.logger.error('A call to dibs failed', error);
    throw apiErrorOf(error);
  }

  private orLater<T>(work: Promise<T>): Promise<T | undefined> {
    return work.catch((error: unknown) => {
      this.isBehind = true;
      this.auth.logger.warn('A username is not yet in step with dibs, and will be tried again', error);
      return undefined;
    });
  }
}

/** better-auth does not tell a hook whom it updates. An admin's session is not that user. */
function userIdOf(request: Request): string | undefined {
  if (request?.path === '/update-user') return request.context.session?.user.id;
  return request?.path === '/admin/update-user'
    ? String((request.body as { userId: unknown }).userId)
    : undefined;
}
