// The paths and bodies are those of better-auth's own username plugin, so its `usernameClient()` works with these.
import { randomUUID } from 'node:crypto';
import type { AuthContext } from 'better-auth';
import {
  APIError,
  createAuthEndpoint,
  formCsrfMiddleware,
  getIP,
  getSessionFromCtx,
  isAPIError,
  signInEmail,
} from 'better-auth/api';
import { z } from 'zod';
import { requireText } from './errors';
import type { User } from './tables';
import { callFor, type Usernames } from './usernames';

/** No stored name is longer, and a much longer one would not fit a URL. */
const NAME_LENGTH_MAX = 512;
const WRONG = { code: 'INVALID_USERNAME_OR_PASSWORD', message: 'Invalid username or password' };

/** The stored spelling needs no call, so it works while dibs is down. */
async function userNamed(usernames: Usernames, typed: string): Promise<User | undefined> {
  const [exact, other] = typed.includes('\0') ? [] : await usernames.tables.usersNamed(typed);
  if (exact && !other) return exact;
  const record = await usernames.dibs
    .lookUp(typed.slice(0, NAME_LENGTH_MAX).toWellFormed())
    .catch((error: unknown) => usernames.fail(error));
  return record?.state === 'active' && record.ownerId
    ? usernames.tables.userIfAny(record.ownerId)
    : undefined;
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- better-auth derives `auth.api` from this type.
export function endpointsOf(usernamesOf: (auth: AuthContext) => Usernames) {
  return {
    signInUsername: createAuthEndpoint(
      '/sign-in/username',
      {
        method: 'POST',
        use: [formCsrfMiddleware],
        cloneRequest: true,
        body: z.object({
          username: z.string(),
          password: z.string(),
          rememberMe: z.boolean().optional(),
          callbackURL: z.string().optional(),
        }),
      },
      async (request) => {
        const { username, ...rest } = request.body;
        const user = await userNamed(usernamesOf(request.context), requireText(username));
        // An unknown name takes the same way, and as long, as a wrong password.
        const body = { ...rest, email: user?.email ?? `${randomUUID()}@example.com` };
        const { headers, response } = await signInEmail()({
          ...request,
          body,
          asResponse: false,
          returnHeaders: true,
          returnStatus: false,
        }).catch((error: unknown) => {
          throw isAPIError(error) && /^INVALID_EMAIL/.test(error.body?.code ?? '')
            ? new APIError('UNAUTHORIZED', WRONG)
            : error;
        });
        for (const [name, value] of headers) request.responseHeaders.append(name, value);
        return response;
      },
    ),

    isUsernameAvailable: createAuthEndpoint(
      '/is-username-available',
      { method: 'POST', body: z.object({ username: z.string() }) },
      async (request) => {
        const usernames = usernamesOf(request.context);
        const ownerId = (await getSessionFromCtx(request))?.user.id;
        const client = (request.request && getIP(request.request, request.context.options)) ?? undefined;
        const { available, yours, reason, message } = await usernames.dibs
          .check(requireText(request.body.username), { ...callFor(request), ownerId, client })
          .catch((error: unknown) => usernames.fail(error));
        return available || yours ? { available: true } : { available: false, reason, message };
      },
    ),

    syncUsernames: createAuthEndpoint.serverOnly({ method: 'POST' }, async (request) => {
      await usernamesOf(request.context).syncAll();
      return { done: true };
    }),
  };
}
