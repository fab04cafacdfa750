// `npm test`: starts the real servers, runs Jest with the given arguments, and stops the servers.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL_HINT, ROOT } from '@dibs/stack';
import { execa } from 'execa';
import { BACKENDS } from './backends';
import { temporaryFolder } from './processes';

const args = process.argv.slice(2);
const totals = { passed: 0, failed: 0 };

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

async function passWithServers(files: readonly string[]): Promise<boolean> {
  const name = (await usableBackend()) ?? '';
  const backend = BACKENDS.get(name);
  if (!backend) {
    const list = files.map((file) => `  ${file.replace(ROOT, '')}\n`).join('');
    process.once('exit', () =>
      console.error(
        `\nNOT RUN, for want of MySQL, Redis, Kafka and S3:\n${list}To run them, ${INSTALL_HINT}.`,
      ),
    );
    return !process.env.CI;
  }

  // Ctrl-C ends Jest, and this process then stops the servers.
  process.on('SIGINT', () => undefined);
  try {
    console.error(`starting the servers (${name})`);
    const env = { ...(await backend.up()), DIBS_TEST_BACKEND: name };
    return await pass(['--selectProjects', 'cluster'], env);
  } finally {
    await backend.down();
  }
}

const { stdout: listed = '' } = await jest(['--listTests', '--selectProjects', 'cluster'], {}, 'pipe');
const clusterTests = listed.split('\n').filter((line) => line.endsWith('.ts'));
// The others run while the servers start.
const results = await Promise.all(
  clusterTests.length === 0
    ? [pass([])]
    : [pass(['--passWithNoTests', '--selectProjects', 'alone']), passWithServers(clusterTests)],
);
process.exitCode = results.every(Boolean) ? 0 : 1;
process.once('exit', () => console.log(`${totals.passed} passed, ${totals.failed} failed`));
