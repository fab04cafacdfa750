import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** Which library may import which. */
const libraries = {
  names: [],
  filter: ['names'],
  registry: ['names'],
  runtime: ['names', 'registry'],
  client: ['names', 'registry', 'availability'],
  availability: ['names', 'registry', 'filter'],
  shards: ['names', 'registry', 'runtime'],
  changes: ['names', 'registry', 'runtime', 'shards'],
  jobs: ['registry', 'runtime', 'client'],
  marks: ['names', 'registry', 'runtime', 'availability', 'changes', 'jobs', 'limits'],
  events: ['registry', 'runtime', 'changes'],
  snapshots: ['names', 'registry', 'runtime', 'filter', 'shards', 'changes', 'jobs', 'client'],
  reshard: ['names', 'registry', 'runtime', 'shards', 'changes', 'client'],
  sources: ['registry', 'runtime'],
  adoption: ['names', 'registry', 'client', 'sources'],
  limits: ['runtime'],
  status: ['names', 'reshard', 'runtime', 'shards', 'changes', 'jobs', 'marks', 'snapshots', 'client'],
  http: ['names', 'registry', 'runtime', 'availability', 'client', 'limits'],
};

/** The only packages that the core libraries may import: no framework and no driver. */
const core = {
  names: ['the-big-username-blacklist', 'naughty-words'],
  filter: [],
  registry: ['p-map', 'zod'],
};

const depConstraints = [
  ...Object.entries(libraries).map(([sourceTag, onlyDependOnLibsWithTags]) => ({
    sourceTag,
    onlyDependOnLibsWithTags,
    ...(sourceTag in core && { allowedExternalImports: core[sourceTag] }),
  })),
  { sourceTag: 'app', onlyDependOnLibsWithTags: Object.keys(libraries) },
  { sourceTag: 'example', onlyDependOnLibsWithTags: ['client'] },
  { sourceTag: 'tool', onlyDependOnLibsWithTags: ['*'] },
  { sourceTag: 'testing', onlyDependOnLibsWithTags: ['tool', 'runtime'] },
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
    ignores: ['libs/runtime/src/settings.ts', '**/*.test.ts'],
    rules: {
      'no-restricted-properties': ['error', { object: 'process', property: 'env', message: 'Use settings.' }],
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
