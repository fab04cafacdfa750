import {
  canInstall,
  DEFAULT_FIRST_PORT,
  environmentOf,
  newLayout,
  ROOT,
  Stack,
  untilHealthy,
} from '@dibs/stack';
import { execa } from 'execa';
import { createConnection } from 'mysql2/promise';

export type PartAction = 'kill' | 'start' | 'pause' | 'resume';

/** Somewhere to run the real servers for one test run. */
export interface Backend {
  isUsable(): Promise<boolean>;
  /** Starts an empty cluster, and returns its settings. */
  up(): Promise<Record<string, string>>;
  down(): Promise<void>;
  act(action: PartAction, part: string): Promise<void>;
  /** Runs a statement as root on the first MySQL server. */
  administer(sql: string): Promise<void>;
}

/** Its own name and ports, so that a developer's stack is left alone. */
const STACK_NAME = 'test';
const stack = new Stack(STACK_NAME);

const local: Backend = {
  isUsable: canInstall,
  async up() {
    // In so short a life, the JVM's optimising compiler costs more than it saves.
    process.env.JAVA_TOOL_OPTIONS ??= '-XX:TieredStopAtLevel=1';
    await stack.down({ wipe: true });
    await stack.up({ port: DEFAULT_FIRST_PORT + 100 });
    return stack.environment;
  },
  down: () => stack.down({ wipe: true }),
  async act(action, part) {
    if (action !== 'start') return stack[action](part);
    // Inside Jest, a refused connection is no `instanceof Error`, so a start would not be tried again.
    await execa(process.execPath, ['build/stack.js', '--name', STACK_NAME, action, part], { cwd: ROOT });
  },
  async administer(sql) {
    const connection = await createConnection({ socketPath: stack.mysqlSocket(0), user: 'root' });
    await connection.query(sql).finally(() => connection.end());
  },
};

const PROJECT = 'dibs-test';
/** Compose refuses to read its file without the keys, whatever the command. */
const ANY_KEYS = { DIBS_SERVICE_KEY: '-', DIBS_ADMIN_KEY: '-' };
const dockerCompose = async (...args: string[]): Promise<void> => {
  await execa('docker', ['compose', '--project-name', PROJECT, ...args], { cwd: ROOT, env: ANY_KEYS });
};

const compose: Backend = {
  // Testcontainers cannot be loaded on Node 20.
  isUsable: async () =>
    parseInt(process.versions.node) >= 22 &&
    !(await execa('docker', ['info'], { reject: false, timeout: 10_000 })).failed,
  async up() {
    const { DockerComposeEnvironment, Wait } = await import('testcontainers');
    const settings = environmentOf(newLayout(2, DEFAULT_FIRST_PORT));
    await new DockerComposeEnvironment(ROOT, 'docker-compose.yml')
      .withProjectName(PROJECT)
      .withEnvironment(settings)
      .withBuild()
      .withWaitStrategy('init-1', Wait.forOneShotStartup())
      .withWaitStrategy('pod-1', Wait.forSuccessfulCommand('true'))
      .withStartupTimeout(300_000)
      .up();
    await untilHealthy(settings);
    return settings;
  },
  down: () => dockerCompose('down', '--volumes', '--timeout', '0'),
  act: (action, part) =>
    dockerCompose(action === 'resume' ? 'unpause' : action, part === 'minio' ? 's3' : part),
  administer: (sql) => dockerCompose('exec', '-T', 'mysql-0', 'mysql', '-e', sql),
};

/** In order of preference. */
export const BACKENDS = new Map([
  ['local', local],
  ['compose', compose],
]);
