// Rollup joins the client's declarations and the contract's into one file.
import { dts } from 'rollup-plugin-dts';

export default {
  input: 'libs/client/src/index.ts',
  output: { file: 'dist/client/index.d.ts' },
  external: ['zod'],
  plugins: [dts({ tsconfig: 'tsconfig.base.json' })],
};
