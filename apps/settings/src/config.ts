// Turns the variables into the options that the libraries take. No library reads the environment itself.
import type { Syntax } from '@dibs/contract';
import { DEFAULT_SYNTAX, type KeyKind, keyKindOf } from '@dibs/names';
import type { Periods } from '@dibs/registry';
import { SetupError } from '@dibs/runtime';
import ms, { type StringValue } from 'ms';
import { type Get, type Overrides, readWith } from './variables';

const us = (period: string): number => ms(period as StringValue) * 1000;
const holdUs = (period: string): number | null => (period === 'forever' ? null : us(period));

/** Alibaba's and Tencent's S3 refuse a bucket's name in the path, which one's own server usually needs. */
const BUCKET_IN_HOST = /\.(aliyuncs|myqcloud)\.com$/;

const GROUPS = {
  listen: (get) => ({ host: get('DIBS_HOST'), port: get('DIBS_PORT') }),
  keys(get) {
    const [service, admin] = [get('DIBS_SERVICE_KEY'), get('DIBS_ADMIN_KEY')];
    if (service.some((key) => admin.includes(key)))
      throw new SetupError('DIBS_ADMIN_KEY: must differ from DIBS_SERVICE_KEY');
    return { service, admin };
  },
  callers: (get) => ({
    challengeAfter: get('DIBS_CHALLENGE_AFTER'),
    limitAfter: get('DIBS_LIMIT_AFTER'),
    trustedProxies: get('DIBS_TRUSTED_PROXIES') ?? [],
    corsOrigins: get('DIBS_CORS_ORIGINS') ?? [],
  }),
  syntax(get): Syntax {
    const [minLength, minLengthCjk] = [get('DIBS_NAME_MIN_LENGTH'), get('DIBS_NAME_MIN_LENGTH_CJK')];
    const [maxLength, signs] = [get('DIBS_NAME_MAX_LENGTH'), get('DIBS_NAME_SEPARATORS')];
    const scripts = get('DIBS_NAME_SCRIPTS') ?? DEFAULT_SYNTAX.scripts;
    if (maxLength < Math.max(minLength, minLengthCjk))
      throw new SetupError('DIBS_NAME_MAX_LENGTH: must not be below either minimum');
    const separators = DEFAULT_SYNTAX.separators.replace(/./g, (sign) => (signs.includes(sign) ? sign : ''));
    return { minLength, minLengthCjk, maxLength, separators, scripts };
  },
  nameKey: (get) => get('DIBS_NAME_KEY'),
  periods(get): Periods {
    const periods = {
      reservationUs: us(get('DIBS_RESERVATION_TTL')),
      reservationMaxUs: us(get('DIBS_RESERVATION_TTL_MAX')),
      renameHoldUs: holdUs(get('DIBS_RENAME_HOLD')),
      releaseHoldUs: holdUs(get('DIBS_RELEASE_HOLD')),
      renamesMax: get('DIBS_RENAME_LIMIT'),
      renameWindowUs: us(get('DIBS_RENAME_WINDOW')),
    };
    if (periods.reservationUs > 0 && periods.reservationUs <= periods.reservationMaxUs) return periods;
    throw new SetupError('DIBS_RESERVATION_TTL: must be above 0s, and at most DIBS_RESERVATION_TTL_MAX');
  },
  maxStalenessMs: (get) => get('DIBS_MAX_STALENESS_MS'),
  sizing: (get) => ({ min: get('DIBS_FILTER_MIN_CAPACITY'), max: get('DIBS_FILTER_MAX_CAPACITY') }),
  shardUrls: (get) => get('DIBS_SHARD_URLS'),
  cacheUrls: (get) => get('DIBS_REDIS_URL'),
  jobs: (get) => ({ url: get('DIBS_JOBS_REDIS_URL'), namespace: get('DIBS_NAMESPACE') }),
  kafka(get) {
    const [mechanism, username = '', ...password] = get('DIBS_KAFKA_SASL')?.split(':') ?? [];
    return {
      brokers: get('DIBS_KAFKA_BROKERS'),
      ssl: get('DIBS_KAFKA_TLS'),
      sasl: mechanism
        ? { mechanism: mechanism as 'plain', username, password: password.join(':') }
        : undefined,
      namespace: get('DIBS_NAMESPACE'),
      eventTopicPrefix: get('DIBS_EVENT_TOPIC_PREFIX') ?? '',
    };
  },
  connectUrl: (get) => get('DIBS_CONNECT_URL'),
  bucket(get) {
    const endpoint = get('DIBS_S3_ENDPOINT');
    const place = {
      name: get('DIBS_S3_BUCKET'),
      endpoint,
      isPathStyle:
        get('DIBS_S3_PATH_STYLE') ??
        (endpoint !== undefined && !BUCKET_IN_HOST.test(new URL(endpoint).hostname)),
      region: get('DIBS_S3_REGION'),
    };
    const [accessKeyId = '', ...secret] = get('DIBS_S3_CREDENTIALS').split(':');
    const credentials =
      secret.length > 0 ? { accessKeyId, secretAccessKey: secret.join(':') } : ('sdk' as const);
    return { ...place, credentials };
  },
  schedule: (get) => ({
    intervalMs: get('DIBS_SNAPSHOT_INTERVAL_SECONDS') * 1000,
    fullIntervalMs: (get('DIBS_FULL_REBUILD_INTERVAL_HOURS') ?? 0) * 3_600_000 || undefined,
    kept: get('DIBS_SNAPSHOTS_KEPT'),
  }),
} satisfies Record<string, (get: Get) => unknown>;

type Group = keyof typeof GROUPS;

/** Services that differ in these would give different answers about one name. */
const MUST_MATCH = /^DIBS_(NAME(?!_KEY)|RESERVATION|RENAME|RELEASE|MAX_STALENESS)_/;

export type Config<Name extends Group> = { readonly [N in Name]: ReturnType<(typeof GROUPS)[N]> } & {
  /** The variables that every service must have alike, for this one to announce. */
  readonly mustMatch: Record<string, string>;
};

export function readConfig<Name extends Group>(groups: readonly Name[], overrides?: Overrides): Config<Name> {
  const mustMatch: Record<string, string> = {};
  const readers = groups.map((group) => (get: Get): [Name, unknown] => {
    const noting: Get = (name) => {
      if (MUST_MATCH.test(name)) mustMatch[name] = get(name)?.toString() ?? 'unset';
      return get(name);
    };
    return [group, GROUPS[group](noting)];
  });
  return { ...Object.fromEntries(readWith(readers, overrides)), mustMatch } as Config<Name>;
}

/** What to tell an operator who asks a registry for another key than the one that it was made with. */
export function unusedKeyNote(asked: KeyKind | undefined, keyVersion: number): string | undefined {
  const kind = keyKindOf(keyVersion);
  return asked && asked !== kind
    ? `DIBS_NAME_KEY=${asked} has no effect: this registry was made with the ${kind} key, and keeps it`
    : undefined;
}
