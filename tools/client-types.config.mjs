// Rollup joins the declarations of each of the package's entries into one file.
import { dts } from 'rollup-plugin-dts';

const ENTRIES = {
  'libs/client/src/index.ts': 'dist/client/index.d.ts',
  'libs/better-auth/src/index.ts': 'dist/better-auth.d.ts',
  'apps/embedded/src/testing.ts': 'dist/testing.d.ts',
};

export default Object.entries(ENTRIES).map(([input, file]) => ({
  input,
  output: { file },
  external: ['zod', 'dibs', /^@?better-/],
  plugins: [dts({ tsconfig: 'tsconfig.base.json' })],
}));
