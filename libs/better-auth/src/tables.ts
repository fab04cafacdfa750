// What the plugin keeps in the site's own database.
import { type AuthContext, type BetterAuthPlugin, getCurrentAdapter } from 'better-auth';

export const SCHEMA = {
  user: {
    fields: {
      // Not unique: dibs decides that, and a database's collation would refuse names that dibs keeps apart.
      username: { type: 'string', required: false, sortable: true, index: true },
      usernameToken: { type: 'string', required: false, input: false, returned: false, index: true },
    },
  },
  usernameSync: {
    fields: {
      kind: { type: 'string', required: true },
      value: { type: 'string', required: true },
      createdAt: { type: 'date', required: true },
    },
  },
} as const satisfies BetterAuthPlugin['schema'];

export interface User {
  readonly id: string;
  readonly name?: string;
  readonly email?: string;
  username?: string | null;
  /** Set while dibs has yet to hear of `username`. It is written with it, so neither can be without the other. */
  usernameToken?: string | null;
}

export interface Deletion {
  /** The user's id. */
  readonly value: string;
  readonly createdAt: Date;
}

export const PAGE = 100;

const is = (field: string, value: string | null | undefined): { field: string; value: string | null } => ({
  field,
  value: value ?? null,
});

export class Tables {
  constructor(private readonly adapter: AuthContext['adapter']) {}

  async user(id: string): Promise<User | undefined> {
    return (
      (await (
        await getCurrentAdapter(this.adapter)
      ).findOne<User>({ model: 'user', where: [is('id', id)] })) ?? undefined
    );
  }

  /** For an owner id of any form. PostgreSQL fails on one that does not fit a column of numbers or UUIDs. */
  userIfAny(id: string): Promise<User | undefined> {
    return this.user(id).catch((error: unknown) => {
      if (String((error as { code?: unknown }).code).startsWith('22')) return undefined;
      throw error;
    });
  }

  /** Exactly so spelled, whatever the database's collation. */
  async usersNamed(username: string): Promise<User[]> {
    const users = await this.adapter.findMany<User>({
      model: 'user',
      where: [is('username', username)],
      limit: PAGE,
    });
    return users.filter((user) => user.username === username);
  }

  unconfirmed(token?: string): Promise<User[]> {
    const where = token
      ? is('usernameToken', token)
      : { field: 'usernameToken', operator: 'gt' as const, value: '' };
    return this.adapter.findMany<User>({ model: 'user', where: [where], limit: PAGE });
  }

  /** Stores the name that dibs has for this user. False if the user has changed since they were read. */
  async agree(user: User, username: string | null): Promise<boolean> {
    const where = [is('id', user.id), is('username', user.username), is('usernameToken', user.usernameToken)];
    return (
      (await this.adapter.updateMany({ model: 'user', where, update: { username, usernameToken: null } })) > 0
    );
  }

  /** In the deletion's own transaction, where the database has them. */
  async noteDeletion(userId: string): Promise<void> {
    const data = { kind: 'deletion', value: userId, createdAt: new Date() };
    await (await getCurrentAdapter(this.adapter)).create({ model: 'usernameSync', data });
  }

  deletions(): Promise<Deletion[]> {
    return this.adapter.findMany<Deletion>({
      model: 'usernameSync',
      where: [is('kind', 'deletion')],
      limit: PAGE,
    });
  }

  async forgetDeletion(userId: string): Promise<void> {
    await this.adapter.deleteMany({
      model: 'usernameSync',
      where: [is('kind', 'deletion'), is('value', userId)],
    });
  }

  async cursor(): Promise<string | undefined> {
    return (
      await this.adapter.findOne<{ value: string }>({ model: 'usernameSync', where: [is('kind', 'cursor')] })
    )?.value;
  }

  async saveCursor(value: string): Promise<void> {
    const model = 'usernameSync';
    if ((await this.cursor()) === undefined)
      await this.adapter.create({ model, data: { kind: 'cursor', value, createdAt: new Date() } });
    else await this.adapter.updateMany({ model, where: [is('kind', 'cursor')], update: { value } });
  }
}
