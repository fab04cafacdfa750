// The package's `dibs/better-auth`.
import { setTimeout as sleep } from 'node:timers/promises';
import type { AuthContext, BetterAuthOptions, BetterAuthPlugin } from 'better-auth';
import { createAuthMiddleware } from 'better-auth/api';
import { DibsClient } from 'dibs';
import { endpointsOf } from './endpoints';
import type { DibsUsernamesOptions } from './options';
import { SCHEMA } from './tables';
import { Usernames } from './usernames';

export type { DibsUsernamesOptions };

const SYNC_EVERY_MS = 5000;
const WRITES_A_NAME = /^\/(sign-up\/email|update-user|admin\/(create|update)-user)$/;

interface DibsUsernamesPlugin extends Pick<BetterAuthPlugin, 'init' | 'hooks'> {
  id: 'dibs-usernames';
  schema: typeof SCHEMA;
  endpoints: ReturnType<typeof endpointsOf>;
}

/** Gives each of better-auth's users one username, which dibs decides. Use it in place of better-auth's `username()`. */
export function dibsUsernames(options: DibsUsernamesOptions): DibsUsernamesPlugin {
  const { client, url, serviceKey }: { client?: DibsClient; url?: string; serviceKey?: string | undefined } =
    options;
  const dibs = client ?? (url && serviceKey ? new DibsClient(url, serviceKey, { retries: 1 }) : undefined);
  if (!dibs) throw new Error("dibsUsernames needs dibs's url and serviceKey, or a client");
  const started = new WeakMap<object, Usernames>();
  const usernamesOf = ({ adapter }: AuthContext): Usernames => started.get(adapter) as Usernames;

  return {
    id: 'dibs-usernames',
    schema: SCHEMA,
    endpoints: endpointsOf(usernamesOf),
    init(auth) {
      if (auth.options.plugins?.some(({ id }) => id === 'username'))
        throw new Error("dibsUsernames takes the place of better-auth's username plugin: remove that");
      const usernames = new Usernames(dibs, auth, options);
      started.set(auth.adapter, usernames);
      void keepInStep(usernames, auth, options.syncEveryMs ?? SYNC_EVERY_MS);
      return { options: { databaseHooks: databaseHooksOf(usernames) } };
    },
    hooks: {
      before: [
        {
          matcher: ({ path = '' }) => WRITES_A_NAME.test(path),
          handler: createAuthMiddleware(async (request) => {
            const usernames = usernamesOf(request.context);
            const { username, email } = (request.body ?? {}) as Record<string, unknown>;
            const isSignUp = request.path === '/sign-up/email';
            if (username !== undefined || request.path !== '/update-user') await usernames.catchUp();
            if (isSignUp && username !== undefined && username !== null)
              await usernames.vetSignUp(username, email, request);
          }),
        },
      ],
      after: [
        {
          matcher: () => true,
          handler: createAuthMiddleware(({ context }) => usernamesOf(context).afterRequest(context)),
        },
      ],
    },
  };
}

function databaseHooksOf(usernames: Usernames): BetterAuthOptions['databaseHooks'] {
  return {
    user: {
      create: {
        before: async (user, request) => ({ data: await usernames.beforeCreate(user, request) }),
        // The account exists, so a name that was lost at the last moment gives way to one like it.
        after: (user, request) => usernames.afterWrite(user, request).then(() => undefined),
      },
      update: {
        before: async (changes, request) => ({ data: await usernames.beforeUpdate(changes, request) }),
        async after(user, request) {
          const refusal = await usernames.afterWrite(user, request);
          if (refusal) usernames.fail(refusal);
        },
      },
      delete: {
        before: ({ id }) => usernames.tables.noteDeletion(id),
        after: ({ id }) => usernames.afterDelete(id),
      },
    },
  };
}

/** It keeps no process alive, and logs an outage once. */
async function keepInStep(usernames: Usernames, { logger }: AuthContext, everyMs: number): Promise<void> {
  for (let isFailing = false; everyMs > 0;) {
    await sleep(everyMs, undefined, { ref: false });
    try {
      await usernames.syncAll();
      isFailing = false;
    } catch (error) {
      if (!isFailing) logger.warn('Usernames cannot be brought in step with dibs just now', error);
      isFailing = true;
    }
  }
}
