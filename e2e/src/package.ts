import { join } from 'node:path';
import { ROOT } from '@dibs/stack';
import type * as testing from '../../apps/embedded/src/testing';

export type { TestDibs } from '../../apps/embedded/src/testing';

/** As it is built, since it starts a thread from the file beside it. */
export const { startDibs }: typeof testing = await import(join(ROOT, 'dist/testing.js'));
