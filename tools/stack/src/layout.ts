import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The checkout, found from the built program in `build`, or from this file under Jest. */
export const ROOT = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../../..' : '..', import.meta.url),
);
export const STACK_HOME = join(ROOT, '.stack');
export const HOST = '127.0.0.1';

/** docker-compose.yml uses the same ports. */
export const DEFAULT_FIRST_PORT = 7400;

export const SERVICES = ['check-api', 'register-api', 'sync-worker', 'bloom-builder'] as const;
export type Service = (typeof SERVICES)[number];

const OFFSETS = {
  gateway: 0,
  'check-api': 1,
  'register-api': 2,
  'sync-worker': 3,
  'bloom-builder': 4,
  redis: 10,
  'redis-jobs': 11,
  kafka: 12,
  'kafka-controller': 13,
  connect: 14,
  minio: 15,
  mysql: 20,
};

export const MYSQL_SERVERS_MAX = 32;
export const MINIO_USER = 'dibs';
export const MINIO_PASSWORD = 'dibs-local';

/** What stays the same from one `up` to the next. */
export interface Layout {
  /** The `dibs` command of another release, for the services and `init`. */
  readonly cli?: string | undefined;
  readonly firstPort: number;
  readonly shards: number;
  /** The shards, and then those from `add-shard`. */
  readonly mysqlServers: number;
  readonly serviceKey: string;
  readonly adminKey: string;
}

export function portOf({ firstPort }: Layout, name: keyof typeof OFFSETS, index = 0): number {
  return firstPort + OFFSETS[name] + index;
}

export function addressOf(layout: Layout, name: keyof typeof OFFSETS, index = 0): string {
  return `${HOST}:${portOf(layout, name, index)}`;
}

/** Without TLS, signing in means trusting the key that the server sends. On loopback that is safe. */
export function shardUrl(layout: Layout, index: number, database = 'dibs'): string {
  return `mysql://dibs:dibs@${addressOf(layout, 'mysql', index)}/${database}?allowPublicKeyRetrieval=true`;
}

/** All that a service or a client needs to use the stack. */
export function environmentOf(layout: Layout): Record<string, string> {
  return {
    DIBS_URL: `http://${addressOf(layout, 'gateway')}`,
    DIBS_CHECK_URL: `http://${addressOf(layout, 'check-api')}`,
    DIBS_REGISTER_URL: `http://${addressOf(layout, 'register-api')}`,
    DIBS_SERVICE_KEY: layout.serviceKey,
    DIBS_ADMIN_KEY: layout.adminKey,
    DIBS_TRUSTED_PROXIES: HOST,
    DIBS_SHARD_URLS: Array.from({ length: layout.shards }, (_, index) => shardUrl(layout, index)).join(),
    DIBS_REDIS_URL: `redis://${addressOf(layout, 'redis')}`,
    DIBS_JOBS_REDIS_URL: `redis://${addressOf(layout, 'redis-jobs')}`,
    DIBS_KAFKA_BROKERS: addressOf(layout, 'kafka'),
    DIBS_CONNECT_URL: `http://${addressOf(layout, 'connect')}`,
    DIBS_S3_ENDPOINT: `http://${addressOf(layout, 'minio')}`,
    DIBS_S3_BUCKET: 'dibs-snapshots',
    DIBS_S3_CREDENTIALS: `${MINIO_USER}:${MINIO_PASSWORD}`,
  };
}
