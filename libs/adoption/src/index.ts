export { exportLines } from './export';
export * from './import';
export { restore } from './restore';
export * from './verify';
export type { Job, Show } from './job';
export type { Imported } from './outcomes';
