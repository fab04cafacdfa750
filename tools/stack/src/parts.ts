import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { createConnection } from 'mysql2/promise';
import { redisTlsOptions } from './certificate';
import { kafkaBrokers, kafkaConnect } from './kafka';
import {
  addressOf,
  CERTIFICATE,
  environmentOf,
  HOST,
  type Layout,
  PASSWORD,
  portOf,
  PRIVATE_KEY,
  ROOT,
  type Service,
  SERVICES,
  shardUrl,
  USER,
} from './layout';
import { accepts, answers, deployed, type Part } from './part';
import { installedProgram, program, stackRedis } from './programs';

export const CLI = join(ROOT, 'dist/dibs.js');

/** What `dibs init` needs running. */
export function serversOf(layout: Layout): Part[] {
  return [
    ...Array.from({ length: layout.mysqlServers }, (_, index) => mysql(layout, index)),
    redis(layout, 'redis', 'cache.conf'),
    redis(layout, 'redis-jobs', 'jobs.conf'),
    ...(layout.tls
      ? [redis(layout, 'redis-replica', 'cache.conf'), redis(layout, 'redis-jobs-replica', 'jobs.conf')]
      : []),
    minio(layout),
    ...kafkaBrokers(layout),
    kafkaConnect(layout),
  ];
}

export function servicesOf(layout: Layout): Part[] {
  return [...SERVICES.map((name) => service(layout, name)), gateway(layout)];
}

function mysql(layout: Layout, index: number): Part {
  const { tls } = layout;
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
        ...(tls
          ? [
              `--ssl-cert=${tls}/${CERTIFICATE}`,
              `--ssl-key=${tls}/${PRIVATE_KEY}`,
              '--require-secure-transport',
            ]
          : []),
      ];
      return {
        command: program('mysqld'),
        args: [...common, ...own, `--init-file=${deployed('mysql/users.sql')}`],
      };
    },
    async probe() {
      const ssl = tls ? { ca: readFileSync(join(tls, CERTIFICATE)) } : undefined;
      await (await createConnection({ uri: shardUrl(layout, index, ''), ssl })).end();
    },
  };
}

function redis(layout: Layout, name: `redis${'' | '-jobs'}${'' | '-replica'}`, config: string): Part {
  const port = portOf(layout, name);
  const own = layout.tls
    ? [...redisTlsOptions(layout.tls, port), '--requirepass', PASSWORD, '--masterauth', PASSWORD]
    : ['--port', String(port)];
  return {
    name,
    port,
    prepare: async () => ({
      command: await installedProgram(stackRedis()),
      args: [deployed(`redis/${config}`), '--bind', HOST, ...own],
    }),
    probe: () => accepts(port),
  };
}

export const MINIO_ENVIRONMENT = {
  MINIO_ROOT_USER: USER,
  MINIO_ROOT_PASSWORD: PASSWORD,
  MINIO_UPDATE: 'off',
  MINIO_BROWSER: 'off',
};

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
        layout.tls ?? join(folder, 'certs'),
        '--quiet',
      ],
      env: MINIO_ENVIRONMENT,
    }),
    probe: () => answers(port, '/minio/health/cluster', { tls: layout.tls }),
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
    probe: () => answers(port, '/healthz', { status: 404 }),
  };
}
