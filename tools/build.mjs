// dist/ is what the package ships. build/ has the tools and examples.
import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const common = { bundle: true, splitting: true, format: 'esm', logLevel: 'warning' };
const node = { ...common, packages: 'external', platform: 'node', target: 'node20.19', sourcemap: true };

for (const folder of ['dist', 'build']) rmSync(folder, { recursive: true, force: true });
await Promise.all([
  build({
    ...node,
    outdir: 'dist',
    // They import the client by the package's name, so that an adopter has one DibsError.
    external: ['dibs'],
    entryPoints: {
      dibs: 'apps/cli/src/main.ts',
      'check-thread': 'apps/check-api/src/thread.ts',
      testing: 'apps/embedded/src/testing.ts',
      'testing-thread': 'apps/embedded/src/testing-thread.ts',
      'better-auth': 'libs/better-auth/src/index.ts',
    },
  }),
  // A package of its own as well, so it shares no chunk with the server.
  build({ ...node, outdir: 'dist/client', entryPoints: ['libs/client/src/index.ts'] }),
  build({
    ...common,
    outdir: 'dist/pages',
    entryPoints: [
      'field.ts',
      'demo.ts',
      'console.ts',
      'style.css',
      'console.css',
      'index.html',
      'console.html',
    ].map((file) => `apps/console/src/${file}`),
    loader: { '.html': 'copy' },
    minify: true,
    target: 'es2022',
  }),
  build({
    ...node,
    outdir: 'build',
    entryPoints: {
      'example-consumer': 'examples/consumer/src/main.ts',
      stack: 'tools/stack/src/main.ts',
      bench: 'tools/bench/src/main.ts',
      baseline: 'tools/bench/src/baseline-server.ts',
      chaos: 'tools/chaos/src/main.ts',
      fuzz: 'tools/chaos/src/fuzz.ts',
      unicode: 'tools/unicode/src/main.ts',
      test: 'tools/testing/src/main.ts',
    },
  }),
]);
chmodSync('dist/dibs.js', 0o755);
copyFileSync('libs/client/package.json', 'dist/client/package.json');
copyFileSync('LICENSE', 'dist/client/LICENSE');
