import { readFileSync } from 'node:fs';

const { paths } = JSON.parse(
  readFileSync(new URL('tsconfig.base.json', import.meta.url), 'utf8'),
).compilerOptions;

const NEEDS_SERVERS = '**/*.servers.test.ts';
const NEEDS_SERVICES = '**/*.cluster.test.ts';

const common = {
  roots: ['apps', 'libs', 'tools', 'e2e'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([alias, [path]]) => [`^${alias}$`, `<rootDir>/${path}`]),
  ),
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2022',
          parser: { syntax: 'typescript', decorators: true },
          experimental: { keepImportAttributes: true },
        },
      },
    ],
  },
  // Jest's own clean-up of globals recurses without end on the drivers' objects.
  testEnvironmentOptions: { globalsCleanup: 'off' },
};

export default {
  projects: [
    {
      ...common,
      displayName: 'alone',
      testMatch: ['**/*.test.ts', `!${NEEDS_SERVERS}`, `!${NEEDS_SERVICES}`],
    },
    { ...common, displayName: 'servers', testMatch: [NEEDS_SERVERS] },
    { ...common, displayName: 'cluster', testMatch: [NEEDS_SERVICES] },
  ],
  // Tests share one cluster, and some of them stop its parts.
  maxWorkers: 1,
  testTimeout: 180_000,
};
