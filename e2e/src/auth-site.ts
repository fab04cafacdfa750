// A site on better-auth and PostgreSQL, in which any statement or call to dibs can be made to fail.
import { DibsClient } from '@dibs/client';
import { betterAuth } from 'better-auth';
import { getMigrations } from 'better-auth/db/migration';
import { admin } from 'better-auth/plugins';
import pg from 'pg';
import type { TestDibs } from './package';
import { dibsUsernames } from '../../libs/better-auth/src';

const ORIGIN = 'http://127.0.0.1:3000';
export const PASSWORD = 'long enough to pass';

export interface Fault {
  step: number;
  side: 'before' | 'after';
  /** Everything fails from that step on, as if the process had died. */
  lasts: boolean;
}

export async function authSite(databaseUrl: string, dibs: TestDibs, { generateId, ...options }: any = {}) {
  const trouble = { fault: undefined as Fault | undefined, steps: 0, only: /./ };
  async function step<T>(what: string, work: () => Promise<T>) {
    const { fault, only } = trouble;
    if (!fault || !only.test(what)) return work();
    const at = ++trouble.steps;
    if (at < fault.step || (at > fault.step && !fault.lasts)) return work();
    if (at === fault.step && fault.side === 'after') await work().catch(() => undefined);
    throw new Error(`injected at ${what}`);
  }

  const pool = new pg.Pool({ connectionString: databaseUrl });
  pool.on('connect', (connection) => {
    const query = connection.query.bind(connection) as (...args: unknown[]) => Promise<unknown>;
    // A connection that is lost ends its transaction, so a rollback always happens.
    connection.query = ((sql: string, ...rest: unknown[]) =>
      typeof sql !== 'string' || /^(begin|rollback)/i.test(sql)
        ? query(sql, ...rest)
        : step(`sql ${sql}`, () => query(sql, ...rest))) as any;
  });
  const client = new Proxy(new DibsClient(dibs.url, dibs.serviceKey), {
    get:
      (target: any, method: string) =>
      (...args: unknown[]) =>
        step(`dibs ${method}`, () => target[method](...args)),
  });

  const settings = () => ({
    baseURL: ORIGIN,
    secret: 'a secret that is long enough for the tests',
    telemetry: { enabled: false },
    logger: { disabled: true },
    database: pool,
    advanced: { database: { generateId } },
    emailAndPassword: {
      enabled: true,
      password: {
        hash: async (text: string) => text,
        verify: async ({ hash, password }: any) => hash === password,
      },
    },
    user: { deleteUser: { enabled: true } },
    socialProviders: {
      // Its token is the profile itself, so no provider is asked.
      google: {
        clientId: 'site',
        clientSecret: 'unused',
        verifyIdToken: async () => true,
        getUserInfo: async ({ idToken }: any) => ({
          user: { emailVerified: true, ...JSON.parse(idToken) },
          data: { sub: JSON.parse(idToken).email },
        }),
      },
    },
    plugins: [admin(), dibsUsernames({ client, syncEveryMs: 0, ...options })],
  });
  await (await getMigrations(settings() as any)).runMigrations();
  let auth: any = betterAuth(settings() as any);

  async function post(path: string, body: object, headers: Record<string, string> = {}) {
    const request = new Request(`${ORIGIN}/api/auth/${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', origin: ORIGIN, ...headers },
      body: JSON.stringify(body),
    });
    const response: Response = await auth.handler(request).catch(() => new Response(null, { status: 500 }));
    const cookie = response.headers
      .getSetCookie()
      .map((one) => one.split(';')[0])
      .join('; ');
    return { status: response.status, body: (await response.json().catch(() => undefined)) as any, cookie };
  }

  const sql = async (text: string) => (await pool.query({ text })).rows;
  return {
    trouble,
    post,
    sql,
    signUp: (email: string, username?: unknown) =>
      post('sign-up/email', { email, username, name: 'Ann Lee', password: PASSWORD }),
    signInWith: (profile: object) =>
      post('sign-in/social', { provider: 'google', idToken: { token: JSON.stringify(profile) } }),
    sync: () => auth.api.syncUsernames(),
    /** Forgets all that was only in memory. */
    async restart() {
      auth = betterAuth(settings() as any);
      await auth.api.ok();
    },
    stop: () => pool.end(),
  };
}
