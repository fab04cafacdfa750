import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** Which library may import which. */
const libraries = {
  contract: [],
  runtime: [],
  names: ['contract'],
  client: ['contract'],
  'better-auth': ['client'],
  filter: ['names'],
  registry: ['contract', 'names'],
  store: ['contract', 'names', 'registry', 'runtime'],
  changes: ['contract', 'names', 'registry', 'runtime', 'store'],
  check: ['contract', 'names', 'filter', 'registry', 'runtime', 'changes'],
  snapshots: ['contract', 'names', 'filter', 'registry', 'runtime', 'store', 'changes'],
  importer: ['contract', 'names', 'registry', 'runtime', 'client'],
  server: ['contract', 'names', 'registry', 'runtime', 'store', 'check', 'snapshots'],
};

/** The only packages that these may import: no framework and no driver. */
const lean = {
  contract: ['zod'],
  client: ['dataloader', 'p-retry'],
  names: ['the-big-username-blacklist', 'naughty-words', 'any-ascii', 'pinyin-pro'],
  'better-auth': ['better-auth*', 'zod'],
  filter: [],
  registry: ['p-map'],
};

/** The only libraries that may import these. The importer's databases are its sources and scratch files, never shards. */
const drivers = {
  'mysql2*': ['store', 'importer'],
  libsql: ['store', 'importer'],
  'pg*': ['importer'],
  kafkajs: ['changes'],
  '@aws-sdk/*': ['snapshots'],
  '@nestjs/*': ['server', 'changes'],
};

const depConstraints = [
  ...Object.entries(libraries).map(([sourceTag, onlyDependOnLibsWithTags]) => ({
    sourceTag,
    onlyDependOnLibsWithTags,
    bannedExternalImports: Object.keys(drivers).filter((name) => !drivers[name].includes(sourceTag)),
    ...(sourceTag in lean && { allowedExternalImports: lean[sourceTag] }),
  })),
  { sourceTag: 'settings', onlyDependOnLibsWithTags: ['contract', 'names', 'registry', 'runtime'] },
  { sourceTag: 'app', onlyDependOnLibsWithTags: [...Object.keys(libraries), 'settings'] },
  { sourceTag: 'example', onlyDependOnLibsWithTags: ['client'] },
  { sourceTag: 'tool', onlyDependOnLibsWithTags: ['*'] },
  { sourceTag: 'testing', onlyDependOnLibsWithTags: ['tool', 'runtime', 'store'] },
];

const boundaries = (options) => ({
  '@nx/enforce-module-boundaries': ['error', { depConstraints, ...options }],
});

export default defineConfig(
  { ignores: ['dist', 'build', '.nx', '.stack'] },
  js.configs.recommended,
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: { process: 'readonly', URL: 'readonly' } } },
  {
    files: ['**/*.ts'],
    extends: [ts.configs.strictTypeChecked],
    plugins: { '@nx': nx },
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      ...boundaries(),
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      // Names are searched for control characters on purpose.
      'no-control-regex': 'off',
      // Nest declares its option bags as classes.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['{apps,libs}/**/*.ts'],
    ignores: ['apps/settings/src/variables.ts', '**/*.test.ts'],
    rules: {
      'no-restricted-properties': ['error', { object: 'process', property: 'env', message: 'Use settings.' }],
    },
  },
  {
    files: ['{apps,libs}/**/*.ts'],
    ignores: ['libs/store/**', '**/*.{test,suite}.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "MemberExpression[object.property.name='db'][property.name=/^(query|run|allOrNothing)$/]:not([object.object.type='ThisExpression'])",
          message: 'SQL on shards belongs in libs/store.',
        },
        {
          selector:
            "CallExpression[callee.object.name='db'][callee.property.name!=/^(requireRoom|advanceClock)$/]",
          message: 'SQL on shards belongs in libs/store.',
        },
      ],
    },
  },
  {
    // The CLI launches the other apps, and loads lazily so that client commands start quickly.
    files: ['apps/cli/**/*.ts'],
    rules: boundaries({
      allow: [
        '@dibs/check-api',
        '@dibs/register-api',
        '@dibs/sync-worker',
        '@dibs/bloom-builder',
        '@dibs/embedded',
        '../../../package.json',
      ],
    }),
  },
  {
    files: ['**/*.{test,suite}.ts', 'e2e/**/*.ts'],
    extends: [ts.configs.disableTypeChecked],
    rules: {
      '@nx/enforce-module-boundaries': 'off',
      '@typescript-eslint/explicit-function-return-type': 'off',
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
);
