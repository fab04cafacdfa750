import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ROOT, STACK_HOME } from './layout';

const PROGRAMS = join(STACK_HOME, 'programs');
const POM = join(ROOT, 'tools/stack/pom.xml');

/** From conda-forge. MySQL 8.4 and Node 24 need different versions of ICU, so they cannot share a folder. */
const ENVIRONMENTS = {
  mysql: ['mysql-server=8.4.2', 'mysql-client=8.4.2'],
  servers: [
    'redis-server=8.8.0',
    'minio-server=2025.01.20.14.49.07',
    'nginx=1.30.0',
    'openjdk=21.0.10',
    'maven=3.9.16',
    'nodejs=24.16.0',
  ],
};

/** Only tests use these, so each is fetched when it is first wanted. */
const OTHERS = {
  'valkey-server': ['valkey', 'valkey-server=9.1.0'],
  'oldest-redis-server': ['redis-6', 'redis-server=6.2.6'],
  weed: ['seaweedfs', 'seaweedfs=4.18'],
} as const;

/** conda's Java brings a trust store of its own, which lacks what the machine trusts, such as a company proxy. */
const SYSTEM_TRUST_STORES = ['/etc/ssl/certs/java/cacerts', '/etc/pki/java/cacerts'];

export const KAFKA_HOME = join(PROGRAMS, 'kafka');
export const INSTALL_HINT = 'install micromamba (https://mamba.readthedocs.io), which fetches the servers';

type Program =
  'mysqld' | 'redis-server' | 'minio' | 'nginx' | 'java' | 'mvn' | 'node' | 'openssl' | 'keytool';
export type RedisProgram = `${'redis' | 'valkey' | 'oldest-redis'}-server`;

export function program(name: Program): string {
  return join(PROGRAMS, name === 'mysqld' ? 'mysql' : 'servers', 'bin', name);
}

/** For tests that start a server of their own, whichever way the stack runs. */
export async function installedProgram(name: Program | keyof typeof OTHERS): Promise<string> {
  if (name in OTHERS) {
    const [folder, pinned] = OTHERS[name as keyof typeof OTHERS];
    return join(await condaEnvironment(folder, [pinned]), 'bin', name.replace('oldest-', ''));
  }
  const environment = name === 'mysqld' ? 'mysql' : 'servers';
  return join(await condaEnvironment(environment, ENVIRONMENTS[environment]), 'bin', name);
}

export function stackRedis(): RedisProgram {
  return process.env.DIBS_STACK_REDIS === 'valkey' ? 'valkey-server' : 'redis-server';
}

export async function canInstall(): Promise<boolean> {
  return !(await execa('micromamba', ['--version'], { reject: false })).failed;
}

/** Fetches whatever is missing, or pinned to another version. */
export async function installPrograms(): Promise<void> {
  for (const [name, packages] of Object.entries(ENVIRONMENTS)) await condaEnvironment(name, packages);
  await installedProgram(stackRedis());
  await install('kafka', readFileSync(POM, 'utf8'), async (into) => {
    const trust = SYSTEM_TRUST_STORES.filter((path) => existsSync(path)).map(
      (path) => `-Djavax.net.ssl.trustStore=${path}`,
    );
    await execa(program('mvn'), ['--batch-mode', '--quiet', '--file', POM, `-Dinto=${into}`], {
      env: {
        JAVA_HOME: join(PROGRAMS, 'servers/lib/jvm'),
        MAVEN_OPTS: [...trust, process.env.MAVEN_OPTS ?? ''].join(' '),
      },
    });
  });
}

/** Installs packages from conda-forge into a folder of this name, and returns it. */
export function condaEnvironment(name: string, packages: readonly string[]): Promise<string> {
  return install(name, packages.join(' '), async (into) => {
    if (!(await canInstall())) throw new Error(INSTALL_HINT);
    await execa('micromamba', [
      'create',
      '--yes',
      '--prefix',
      into,
      '--override-channels',
      '--channel',
      'conda-forge',
      ...packages,
    ]);
  });
}

async function install(
  name: string,
  recipe: string,
  fetch: (into: string) => Promise<void>,
): Promise<string> {
  const into = join(PROGRAMS, name);
  const receipt = `${into}.installed`;
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === recipe) return into;
  console.error(`fetching ${name}`);
  for (const path of [receipt, into]) rmSync(path, { recursive: true, force: true });
  await fetch(into);
  writeFileSync(receipt, recipe);
  return into;
}
