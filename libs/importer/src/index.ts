export { exportLines } from './backups/export';
export { restore } from './backups/restore';
export { type ImportJob, importFrom } from './import';
export type { Job } from './job';
export { exportLinesOf } from './sources/open';
export * from './verify';
