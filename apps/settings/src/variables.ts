import { KEY_LENGTH_MAX } from '@dibs/contract';
import { DEFAULT_SYNTAX, KEY_KINDS, NAME_LENGTH_MAX, SCRIPTS } from '@dibs/names';
import { hasUnencodedPassword, keepPasswordsSecret, keepSecret, SetupError } from '@dibs/runtime';
import { z } from 'zod';

const text = z.string({ error: 'is not set' });
const integer = (min: number, max: number): z.ZodType<number> =>
  z.coerce
    .number({ error: `must be a whole number from ${min} to ${max}` })
    .int()
    .min(min)
    .max(max);
const url = (protocol: RegExp, example: string): z.ZodType<string, string> =>
  text
    .refine(
      (value) => !hasUnencodedPassword(value),
      'must have any / ? # or @ in its password or query percent-encoded',
    )
    .pipe(z.url({ protocol, hostname: /./, error: `must be a URL such as ${example}` }));
/** A comma before a quote is inside JSON, as in a shard URL's `?ssl={"a":1,"b":2}`. */
const LIST_COMMA = /,(?!\s*(?:"|%22)\w+(?:"|%22)\s*(?::|%3A))/i;
const list = (item: z.ZodType<string, string>): z.ZodType<string[]> =>
  text.transform((all) => all.split(LIST_COMMA).map((one) => one.trim())).pipe(z.array(item));
const period = text.regex(/^(\d{1,7}[sm]|\d{1,4}[hd])$/, 'must be a period such as 90s, 10m, 48h or 14d');
const hold = text.refine(
  (value) => value === 'forever' || period.safeParse(value).success,
  'must be a period such as 0s, 48h or 14d, or forever',
);
const keys = list(
  text
    .regex(/^[!-~]+$/, 'must be printable ASCII without spaces')
    .max(KEY_LENGTH_MAX, `must have at most ${KEY_LENGTH_MAX} characters`),
);
const redisUrl = url(/^rediss?$/, 'redis://host:6379');
const shardUrl = url(/^mysql$/, 'mysql://user:password@host:3306/dibs').refine(
  (value) => /^[^/]*\/\/[^/]+\/\w+(\?|$)/.test(value),
  'must end in a database name of letters, digits and _',
);

/** Every environment variable that dibs reads. docs/configuration.md describes them. */
export const SETTINGS = {
  DIBS_URL: url(/^https?$/, 'http://127.0.0.1:7300')
    .refine(
      (value) => !value.includes('@'),
      'must hold no user or password: the keys have their own settings',
    )
    .default('http://127.0.0.1:7300'),
  DIBS_HOST: text.default('127.0.0.1'),
  DIBS_PORT: integer(0, 65_535).default(7300),
  DIBS_SERVICE_KEY: keys,
  DIBS_ADMIN_KEY: keys,
  DIBS_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  // Below 2 s a healthy log would go stale between heartbeats; above 10 s a freed name could stay cached for a minute.
  DIBS_MAX_STALENESS_MS: integer(2000, 10_000).default(5000),
  DIBS_CHALLENGE_AFTER: integer(0, 1e9).default(180),
  DIBS_LIMIT_AFTER: integer(1, 1e9).default(600),
  DIBS_TRUSTED_PROXIES: list(
    z.union(
      [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()],
      'must list addresses, or ranges such as 10.0.0.0/8',
    ),
  ).optional(),
  DIBS_CORS_ORIGINS: list(
    text.regex(/^(\*|https?:\/\/[^/]+)$/, 'must list origins such as https://example.com, or be *'),
  ).optional(),
  DIBS_NAME_KEY: z.enum(KEY_KINDS, 'must be exact or strict').optional(),
  DIBS_NAME_MIN_LENGTH: integer(1, NAME_LENGTH_MAX).default(DEFAULT_SYNTAX.minLength),
  DIBS_NAME_MIN_LENGTH_CJK: integer(1, NAME_LENGTH_MAX).default(DEFAULT_SYNTAX.minLengthCjk),
  DIBS_NAME_MAX_LENGTH: integer(1, NAME_LENGTH_MAX).default(DEFAULT_SYNTAX.maxLength),
  DIBS_NAME_SEPARATORS: text
    .regex(/^([_.-]+|none)$/, 'must be some of _.- or none')
    .default(DEFAULT_SYNTAX.separators),
  DIBS_NAME_SCRIPTS: list(
    z.enum(['ASCII', ...SCRIPTS], `must list some of ASCII, ${SCRIPTS.join(', ')}`),
  ).optional(),
  DIBS_RESERVATION_TTL: period.default('10m'),
  DIBS_RESERVATION_TTL_MAX: period.default('48h'),
  DIBS_RENAME_HOLD: hold.default('14d'),
  DIBS_RELEASE_HOLD: hold.default('90d'),
  DIBS_RENAME_LIMIT: integer(1, 100).default(2),
  DIBS_RENAME_WINDOW: period.default('14d'),
  DIBS_NAMESPACE: text.regex(/^[a-z][a-z0-9-]{0,39}$/, 'must be up to 40 of a-z, 0-9 and -').default('dibs'),
  DIBS_EVENT_TOPIC_PREFIX: text
    .regex(/^[\w.-]{1,200}$/, 'must be up to 200 of A-Z, a-z, 0-9 and . _ -')
    .optional(),
  DIBS_SHARD_URLS: list(shardUrl),
  DIBS_REDIS_URL: list(redisUrl),
  DIBS_JOBS_REDIS_URL: redisUrl,
  DIBS_KAFKA_BROKERS: list(text.regex(/^[\w.-]+:\d{1,5}$/, 'must list host:port pairs')),
  DIBS_KAFKA_TLS: z.stringbool('must be true or false').default(false),
  DIBS_KAFKA_SASL: text
    .regex(
      /^(plain|scram-sha-256|scram-sha-512):[^:]+:.+$/,
      'must be MECHANISM:USER:PASSWORD, with plain, scram-sha-256 or scram-sha-512',
    )
    .optional(),
  DIBS_CONNECT_URL: url(/^https?$/, 'http://host:8083'),
  DIBS_S3_BUCKET: text.default('dibs-snapshots'),
  DIBS_S3_ENDPOINT: url(/^https?$/, 'http://host:9000').optional(),
  DIBS_S3_REGION: text.default('us-east-1'),
  DIBS_S3_PATH_STYLE: z.stringbool('must be true or false').optional(),
  DIBS_S3_CREDENTIALS: text.regex(/^(sdk|[^:]+:.+)$/, 'must be ACCESS_KEY_ID:SECRET, or sdk'),
  DIBS_SNAPSHOT_INTERVAL_SECONDS: integer(1, 86_400).default(300),
  DIBS_FULL_REBUILD_INTERVAL_HOURS: integer(1, 8760).optional(),
  DIBS_SNAPSHOTS_KEPT: integer(2, 100).default(3),
  DIBS_FILTER_MIN_CAPACITY: integer(1000, 100e9).default(1_000_000),
  DIBS_FILTER_MAX_CAPACITY: integer(1000, 100e9).optional(),
};

/** The secret part of each setting that has one, besides the passwords in URLs. */
const SECRETS: Partial<Record<SettingName, RegExp>> = {
  DIBS_SERVICE_KEY: /[^,\s]+/g,
  DIBS_ADMIN_KEY: /[^,\s]+/g,
  DIBS_KAFKA_SASL: /(?<=^[^:]*:[^:]*:).+/g,
  DIBS_S3_CREDENTIALS: /(?<=^[^:]*:).+/g,
};

export type SettingName = keyof typeof SETTINGS;

export type Overrides = Partial<Record<SettingName, string | undefined>>;
export type Get = <Name extends SettingName>(name: Name) => z.output<(typeof SETTINGS)[Name]>;

/** Gives each reader a way to get checked variables. One error names all the bad ones, and never their values. */
export function readWith<T>(readers: readonly ((get: Get) => T)[], overrides: Overrides = {}): T[] {
  const faults = new Set<string>();
  const get: Get = (name) => {
    const value = overrides[name] ?? rawSetting(name);
    keepPasswordsSecret(value ?? '');
    for (const secret of (SECRETS[name] && value?.match(SECRETS[name])) ?? []) keepSecret(secret);
    const { data, error } = SETTINGS[name].safeParse(value);
    if (error) faults.add(`${name}: ${error.issues[0]?.message ?? 'is invalid'}`);
    return data as never;
  };
  const values = readers.map((read) => {
    try {
      return read(get);
    } catch (error) {
      // A reader may trip over a bad variable, which has been noted.
      if (faults.size === 0) throw error;
    }
  });
  if (faults.size > 0) throw new SetupError([...faults].join('\n'));
  return values as T[];
}

export function readSetting<Name extends SettingName>(
  name: Name,
  overrides?: Overrides,
): z.output<(typeof SETTINGS)[Name]> {
  return readWith([(get) => get(name)], overrides)[0] as never;
}

/** An empty variable counts as unset. */
export function rawSetting(name: SettingName): string | undefined {
  return process.env[name] || undefined;
}
