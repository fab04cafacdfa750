export { batches } from './checks';
export * from './lab';
export * from './rounds';
export * from './rows';
export { freeNames } from './traffic';
export * from './wrk';
