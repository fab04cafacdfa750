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
  'redis-replica': 16,
  'redis-jobs-replica': 17,
  mysql: 20,
  // Two ports for each of a hardened stack's other brokers.
  'more-kafka': 52,
};

/** The names that MinIO looks for. */
export const CERTIFICATE = 'public.crt';
export const PRIVATE_KEY = 'private.key';

export const MYSQL_SERVERS_MAX = 32;
export const USER = 'dibs';
/** Of MinIO, and in a hardened stack of Redis, Kafka and Connect too. */
export const PASSWORD = 'dibs-local';

/** What stays the same from one `up` to the next. */
export interface Layout {
  /** The `dibs` command of another release, for the services and `init`. */
  readonly cli?: string | undefined;
  /** The folder with the server certificate, if the stack is hardened. */
  readonly tls?: string | undefined;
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

export function brokersOf(layout: Layout): { name: string; port: number; controllerPort: number }[] {
  return (layout.tls ? [0, 1, 2] : [0]).map((index) => {
    const port = index === 0 ? portOf(layout, 'kafka') : portOf(layout, 'more-kafka', 2 * (index - 1));
    return { name: index === 0 ? 'kafka' : `kafka-${index}`, port, controllerPort: port + 1 };
  });
}

export function shardUrl(layout: Layout, index: number, database = 'dibs'): string {
  // Without TLS, signing in means trusting the key that the server sends. On loopback that is safe.
  const query = layout.tls
    ? 'ssl={"verifyIdentity":true,"minVersion":"TLSv1.2"}'
    : 'allowPublicKeyRetrieval=true';
  return `mysql://dibs:dibs@${addressOf(layout, 'mysql', index)}/${database}?${query}`;
}

/** All that a service or a client needs to use the stack. */
export function environmentOf(layout: Layout): Record<string, string> {
  const { tls } = layout;
  const s = tls ? 's' : '';
  return {
    DIBS_URL: `http://${addressOf(layout, 'gateway')}`,
    DIBS_CHECK_URL: `http://${addressOf(layout, 'check-api')}`,
    DIBS_REGISTER_URL: `http://${addressOf(layout, 'register-api')}`,
    DIBS_SERVICE_KEY: layout.serviceKey,
    DIBS_ADMIN_KEY: layout.adminKey,
    DIBS_TRUSTED_PROXIES: HOST,
    DIBS_SHARD_URLS: Array.from({ length: layout.shards }, (_, index) => shardUrl(layout, index)).join(),
    DIBS_REDIS_URL: `redis${s}://${tls ? `:${PASSWORD}@` : ''}${addressOf(layout, 'redis')}`,
    DIBS_JOBS_REDIS_URL: `redis${s}://${tls ? `:${PASSWORD}@` : ''}${addressOf(layout, 'redis-jobs')}`,
    DIBS_KAFKA_BROKERS: brokersOf(layout)
      .map(({ port }) => `${HOST}:${port}`)
      .join(),
    DIBS_CONNECT_URL: `http${s}://${tls ? `${USER}:${PASSWORD}@` : ''}${addressOf(layout, 'connect')}`,
    DIBS_S3_ENDPOINT: `http${s}://${addressOf(layout, 'minio')}`,
    DIBS_S3_BUCKET: 'dibs-snapshots',
    DIBS_S3_CREDENTIALS: `${USER}:${PASSWORD}`,
    ...(tls && {
      DIBS_KAFKA_TLS: 'true',
      DIBS_KAFKA_SASL: `scram-sha-512:${USER}:${PASSWORD}`,
      NODE_EXTRA_CA_CERTS: join(tls, CERTIFICATE),
    }),
  };
}
