// `npm test`: starts the real servers, runs Jest with the given arguments, and stops the servers.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL_HINT, ROOT, SERVICES } from '@dibs/stack';
import { execa } from 'execa';
import { BACKENDS } from './backends';
import { temporaryFolder } from './processes';

const args = process.argv.slice(2);
const totals = { passed: 0, failed: 0 };
let isInterrupted = false;

type JestReport = Record<'numPassedTests' | 'numFailedTests' | 'numRuntimeErrorTestSuites', number>;

function jest(
  options: string[],
  env: Record<string, string> = {},
  stdout: 'inherit' | 'pipe' = 'inherit',
): Promise<{ stdout?: string; failed: boolean }> {
  const flags = ['--experimental-vm-modules', '--no-warnings', 'node_modules/jest/bin/jest.js'];
  return execa(process.execPath, [...flags, ...args, ...options], {
    cwd: ROOT,
    env,
    stdout,
    stderr: 'inherit',
    reject: false,
  });
}

async function pass(options: string[], env?: Record<string, string>): Promise<boolean> {
  const folder = temporaryFolder();
  const file = join(folder.path, 'report.json');
  const { failed } = await jest([...options, '--json', `--outputFile=${file}`], env);
  const report = existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as JestReport) : undefined;
  folder.remove();
  totals.passed += report?.numPassedTests ?? 0;
  // A file that cannot be loaded counts as one failure, and so does a run that dies without a report.
  totals.failed += report ? report.numFailedTests + report.numRuntimeErrorTestSuites : Number(failed);
  return !failed;
}

async function usableBackend(): Promise<string | undefined> {
  const wanted = process.env.DIBS_TEST_BACKEND;
  for (const [name, backend] of BACKENDS)
    if ((wanted ?? name) === name && (await backend.isUsable())) return name;
  return undefined;
}

async function filesOf(project: string): Promise<string[]> {
  const { stdout = '' } = await jest(['--listTests', '--selectProjects', project], {}, 'pipe');
  return stdout.split('\n').filter((line) => line.endsWith('.ts'));
}

async function passWithServers(serverTests: string[], clusterTests: string[]): Promise<boolean> {
  const name = (await usableBackend()) ?? '';
  const backend = BACKENDS.get(name);
  if (!backend) {
    const list = [...serverTests, ...clusterTests].map((file) => `  ${file.replace(ROOT, '')}\n`).join('');
    process.once('exit', () =>
      console.error(
        `\nNOT RUN, for want of MySQL, Redis, Kafka and S3:\n${list}To run them, ${INSTALL_HINT}.`,
      ),
    );
    return !process.env.CI;
  }

  // Ctrl-C ends Jest, and this process then stops the servers.
  process.on('SIGINT', () => (isInterrupted = true));
  try {
    console.error(`starting the servers (${name})`);
    const env = { ...(await backend.up()), DIBS_TEST_BACKEND: name };
    const passed = clusterTests.length === 0 || (await pass(['--selectProjects', 'cluster'], env));
    if (isInterrupted) return false;
    if (serverTests.length === 0) return passed;
    // Their heartbeats keep half a core busy, even when nobody calls.
    for (const service of SERVICES) await backend.act('kill', service);
    return (await pass(['--selectProjects', 'servers'], env)) && passed;
  } finally {
    await backend.down();
  }
}

const [serverTests, clusterTests] = await Promise.all([filesOf('servers'), filesOf('cluster')]);
// The others run while the servers start.
const results = await Promise.all(
  serverTests.length + clusterTests.length === 0
    ? [pass([])]
    : [pass(['--passWithNoTests', '--selectProjects', 'alone']), passWithServers(serverTests, clusterTests)],
);
process.exitCode = results.every(Boolean) ? 0 : 1;
process.once('exit', () => console.log(`${totals.passed} passed, ${totals.failed} failed`));
