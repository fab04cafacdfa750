export { exportLines } from './backups/export';
export { restore } from './backups/restore';
export { type ImportJob, importFrom } from './import';
export type { Job } from './job';
export type { Reading } from './readings';
export { exportLinesOf, openSource } from './sources/open';
export * from './verify';
export { readRuleFile } from './rule-file';
