// The site's database and dibs cannot share a transaction. So each change is first stored there with a mark, then made in
// dibs, and only then loses its mark. Whatever stops halfway is finished from the marks, by any of the site's processes.
import { type CallOptions, type DibsClient, DibsError, type NameEvent } from 'dibs';
import { isRefusal } from './errors';
import type { DibsUsernamesOptions } from './options';
import { PAGE, type Tables, type User } from './tables';

/** The token of a user who has chosen no name. A wish that was refused may follow it, as a hint. */
export const TO_GENERATE = 'generate:';
const HINT_LENGTH_MAX = 200;
const ROUNDS_MAX = 5;
/** A deletion whose user is still there after this long has failed. */
const DELETION_MS = 600_000;
const EVENT_PAGES_MAX = 20;

export class Sync {
  constructor(
    private readonly dibs: DibsClient,
    private readonly tables: Tables,
    private readonly options: DibsUsernamesOptions,
  ) {}

  /** Makes dibs and the user's row agree. If dibs refuses the name after all, the row gets the one that dibs has. */
  async confirm(
    first: User,
    call?: CallOptions,
  ): Promise<{ username: string | null; refusal?: DibsError | undefined }> {
    let user: User | undefined = first;
    for (let round = 0; user && round < ROUNDS_MAX; round++) {
      const result = await this.tell(user, call);
      if (await this.tables.agree(user, result.username)) return result;
      // This call may have overtaken a newer one, so dibs is told again.
      user = await this.tables.user(first.id);
      if (user?.username === result.username && !user.usernameToken) return result;
    }
    if (user) throw new Error(`the name of user ${first.id} kept changing`);
    await this.letGo(first.id);
    return { username: null };
  }

  async confirmAll(): Promise<void> {
    for (let more = true; more;) {
      const users = await this.tables.unconfirmed();
      const failures: unknown[] = [];
      for (const { id } of users) {
        const user = await this.tables.user(id);
        // One user's fault must not hold up the rest, but an outage would fail them all.
        await (user?.usernameToken ? this.confirm(user) : Promise.resolve()).catch((error: unknown) => {
          if (!(error instanceof DibsError) || error.problem.status >= 500) throw error;
          failures.push(error);
        });
      }
      if (failures.length > 0) throw failures[0];
      more = users.length === PAGE;
    }
  }

  async finishDeletion(userId: string): Promise<void> {
    await this.letGo(userId);
    await this.tables.forgetDeletion(userId);
  }

  async finishDeletions(): Promise<void> {
    for (const { value: userId, createdAt } of await this.tables.deletions()) {
      if (!(await this.tables.user(userId))) await this.finishDeletion(userId);
      else if (createdAt.getTime() < Date.now() - DELETION_MS) await this.tables.forgetDeletion(userId);
    }
  }

  /** Copies what others did in dibs, such as the support desk. */
  async followEvents(): Promise<void> {
    let after = await this.tables.cursor();
    for (let pages = 0; pages < EVENT_PAGES_MAX; pages++) {
      const { events, next } = await this.dibs.events({ after }).catch((error: unknown) => {
        if (error instanceof DibsError && error.code === 'cursor_expired') return this.dibs.events();
        throw error;
      });
      if (next === after) return;
      await this.copyNames(await this.usersIn(events));
      await this.tables.saveCursor((after = next));
    }
  }

  private async tell(
    { id, name, email, username, usernameToken }: User,
    call?: CallOptions,
  ): ReturnType<Sync['confirm']> {
    const wish = usernameToken?.startsWith(TO_GENERATE) ? usernameToken.slice(TO_GENERATE.length) : undefined;
    const token = wish === undefined ? (usernameToken ?? undefined) : undefined;
    let refusal: DibsError | undefined;
    if (username) {
      try {
        return { username: (await this.dibs.setUsername(id, username, { ...call, token })).username };
      } catch (error) {
        if (!isRefusal(error)) throw error;
        refusal = error;
        if (token) await this.dibs.cancel(username, token);
      }
    }
    const hints = [username ?? wish, name, email].flatMap((hint) =>
      hint ? hint.slice(0, HINT_LENGTH_MAX) : [],
    );
    // For an owner who has a name, this gives that one.
    return {
      username: (await this.dibs.generateUsername(id, hints, { ascii: this.options.ascii })).username,
      refusal,
    };
  }

  private async letGo(userId: string): Promise<void> {
    const { onDelete = 'release' } = this.options;
    // A name that support has locked stays as it is, and one that has just changed hands is not this user's.
    const unlessRefused = (error: unknown): void => {
      if (!(error instanceof DibsError && ['locked', 'not_owner', 'not_found'].includes(error.code)))
        throw error;
    };
    if (onDelete === 'erase') return this.dibs.erase(userId).then(() => undefined, unlessRefused);
    for (const { username, state } of await this.dibs.namesOf(userId))
      if (username !== null && (state !== 'held' || onDelete === 'free'))
        await this.dibs.release(username, userId, { hold: onDelete === 'release' }).catch(unlessRefused);
  }

  private async usersIn(events: readonly NameEvent[]): Promise<User[]> {
    const users = new Map<string, User | undefined>();
    for (const { type, data } of events) {
      if (data.ownerId !== null && !users.has(data.ownerId))
        users.set(data.ownerId, await this.tables.userIfAny(data.ownerId));
      // A transfer does not say who lost the name.
      if (type === 'username.transferred' && data.username !== null)
        for (const user of await this.tables.usersNamed(data.username)) users.set(user.id, user);
    }
    return [...users.values()].flatMap((user) => (user && !user.usernameToken ? user : []));
  }

  /** The rows are read before dibs is, so one that changes in between is left alone. */
  private async copyNames(all: readonly User[]): Promise<void> {
    for (let from = 0; from < all.length; from += PAGE) {
      const users = all.slice(from, from + PAGE);
      const { owners } = await this.dibs.resolve({ ownerIds: users.map(({ id }) => id) });
      for (const [at, user] of users.entries()) {
        const { records, error } = owners[at] ?? {};
        if (error === 'unavailable') throw new Error('dibs cannot say which names these users have');
        const names = records?.map(({ username }) => username);
        if (names && !names.includes(user.username ?? null)) await this.tables.agree(user, names[0] ?? null);
      }
    }
  }
}
