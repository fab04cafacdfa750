import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { createConnection } from 'mysql2/promise';
import type { Launch } from './daemon';
import {
  addressOf,
  environmentOf,
  HOST,
  type Layout,
  MINIO_PASSWORD,
  MINIO_USER,
  portOf,
  ROOT,
  type Service,
  SERVICES,
  shardUrl,
} from './layout';
import { KAFKA_HOME, program } from './programs';

export interface Part {
  readonly name: string;
  readonly port: number;
  /** Gets its folder ready, and says what to run. */
  prepare(folder: string): Launch | Promise<Launch>;
  /** Rejects until it is ready. */
  probe(): Promise<unknown>;
}

export const CLI = join(ROOT, 'dist/dibs.js');
const KAFKA_CLUSTER_ID = 'ZGlicy1sb2NhbC1zdGFjaw';
const JAVA_OPTIONS = [
  '-Xmx768m',
  '-XX:+UseSerialGC',
  '-Djava.net.preferIPv4Stack=true',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
  '-cp',
  'libs/*',
];

const deployed = (path: string): string => join(ROOT, 'deploy', path);

/** What `dibs init` needs running. */
export function serversOf(layout: Layout): Part[] {
  return [
    ...Array.from({ length: layout.mysqlServers }, (_, index) => mysql(layout, index)),
    redis(layout, 'redis', 'cache.conf'),
    redis(layout, 'redis-jobs', 'jobs.conf'),
    minio(layout),
    kafka(layout),
    kafkaConnect(layout),
  ];
}

export function servicesOf(layout: Layout): Part[] {
  return [...SERVICES.map((name) => service(layout, name)), gateway(layout)];
}

export async function accepts(port: number): Promise<void> {
  const socket = connect(port, HOST);
  await once(socket, 'connect');
  socket.destroy();
}

async function answers(port: number, path: string, status = 200): Promise<void> {
  const response = await fetch(`http://${HOST}:${port}${path}`, { signal: AbortSignal.timeout(5000) });
  await response.body?.cancel();
  if (response.status !== status) throw new Error(`${path} answered ${response.status}`);
}

function mysql(layout: Layout, index: number): Part {
  const port = portOf(layout, 'mysql', index);
  const common = [`--defaults-file=${deployed('mysql/shard.cnf')}`, `--user=${userInfo().username}`];
  return {
    name: `mysql-${index}`,
    port,
    async prepare(folder) {
      const data = join(folder, 'data');
      if (!existsSync(data)) {
        // Renamed when whole, so that an interrupted run leaves no half-made folder.
        rmSync(`${data}.new`, { recursive: true, force: true });
        await execa(program('mysqld'), [
          ...common,
          '--initialize-insecure',
          '--skip-log-bin',
          `--datadir=${data}.new`,
        ]);
        renameSync(`${data}.new`, data);
      }
      // A killed server leaves this behind, and its process id may now be another's.
      rmSync(join(data, 'mysql.sock.lock'), { force: true });
      const own = [
        `--datadir=${data}`,
        '--socket=mysql.sock',
        `--bind-address=${HOST}`,
        `--port=${port}`,
        `--server-id=${index + 1}`,
      ];
      return {
        command: program('mysqld'),
        args: [...common, ...own, `--init-file=${deployed('mysql/users.sql')}`],
      };
    },
    probe: async () => (await createConnection(shardUrl(layout, index, ''))).end(),
  };
}

function redis(layout: Layout, name: 'redis' | 'redis-jobs', config: string): Part {
  const port = portOf(layout, name);
  return {
    name,
    port,
    prepare: () => ({
      command: program('redis-server'),
      args: [deployed(`redis/${config}`), '--bind', HOST, '--port', String(port)],
    }),
    probe: () => accepts(port),
  };
}

function minio(layout: Layout): Part {
  const port = portOf(layout, 'minio');
  return {
    name: 'minio',
    port,
    prepare: (folder) => ({
      command: program('minio'),
      args: [
        'server',
        join(folder, 'data'),
        '--address',
        `${HOST}:${port}`,
        '--certs-dir',
        join(folder, 'certs'),
        '--quiet',
      ],
      env: {
        MINIO_ROOT_USER: MINIO_USER,
        MINIO_ROOT_PASSWORD: MINIO_PASSWORD,
        MINIO_UPDATE: 'off',
        MINIO_BROWSER: 'off',
      },
    }),
    probe: () => answers(port, '/minio/health/cluster'),
  };
}

function kafka(layout: Layout): Part {
  const port = portOf(layout, 'kafka');
  const clients = `CLIENTS://${HOST}:${port}`;
  const controller = addressOf(layout, 'kafka-controller');
  const config = deployed('kafka/broker.properties');
  return {
    name: 'kafka',
    port,
    async prepare(folder) {
      const data = join(folder, 'data');
      const env = {
        BROKER_LISTENERS: `${clients},CONTROLLER://${controller}`,
        BROKER_ADVERTISED_LISTENERS: clients,
        BROKER_CONTROLLER: controller,
        BROKER_DATA: data,
      };
      if (!existsSync(join(data, 'meta.properties'))) {
        const format = [
          'kafka.tools.StorageTool',
          'format',
          '--cluster-id',
          KAFKA_CLUSTER_ID,
          '--config',
          config,
        ];
        await execa(program('java'), [...JAVA_OPTIONS, ...format], { cwd: KAFKA_HOME, env });
      }
      return {
        command: program('java'),
        args: [...JAVA_OPTIONS, 'kafka.Kafka', config],
        cwd: KAFKA_HOME,
        env,
      };
    },
    // The broker binds its port only when it has recovered its logs.
    probe: () => accepts(port),
  };
}

function kafkaConnect(layout: Layout): Part {
  const port = portOf(layout, 'connect');
  return {
    name: 'connect',
    port,
    prepare: () => ({
      command: program('java'),
      args: [
        ...JAVA_OPTIONS,
        'org.apache.kafka.connect.cli.ConnectDistributed',
        deployed('kafka/connect.properties'),
      ],
      cwd: KAFKA_HOME,
      env: { WORKER_BROKERS: addressOf(layout, 'kafka'), WORKER_LISTENERS: `http://${HOST}:${port}` },
    }),
    probe: () => answers(port, '/health'),
  };
}

function service(layout: Layout, name: Service): Part {
  const port = portOf(layout, name);
  return {
    name,
    port,
    prepare: () => ({
      command: program('node'),
      args: ['--enable-source-maps', layout.cli ?? CLI, 'serve', name],
      env: { ...environmentOf(layout), DIBS_HOST: HOST, DIBS_PORT: String(port) },
    }),
    probe: () => answers(port, '/readyz'),
  };
}

function gateway(layout: Layout): Part {
  const port = portOf(layout, 'gateway');
  const values = new Map([
    ['GATEWAY_LISTEN', addressOf(layout, 'gateway')],
    ['CHECK_API', addressOf(layout, 'check-api')],
    ['REGISTER_API', addressOf(layout, 'register-api')],
    ['RUN_DIR', '.'],
  ]);
  return {
    name: 'gateway',
    port,
    prepare(folder) {
      const config = join(folder, 'nginx.conf');
      const template = readFileSync(deployed('nginx/nginx.conf.template'), 'utf8');
      writeFileSync(
        config,
        template.replace(/\$\{(\w+)\}/g, (all, name: string) => values.get(name) ?? all),
      );
      // Under root, nginx would switch to a group that not every system has.
      const globals = userInfo().uid === 0 ? 'daemon off; user root;' : 'daemon off;';
      return { command: program('nginx'), args: ['-p', folder, '-e', 'stderr', '-c', config, '-g', globals] };
    },
    // nginx answers this itself, whether or not the services are up.
    probe: () => answers(port, '/healthz', 404),
  };
}
