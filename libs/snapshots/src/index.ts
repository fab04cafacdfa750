export { Bucket } from './bucket';
export { Builder, scanPack } from './builder';
export * from './filter-metrics';
export * from './live-filter';
export type { Manifest } from './manifest';
export { packsFor } from './pack';
export { REBUILD_QUEUE, Rebuilds } from './rebuilds';
export { Schedule } from './schedule';
export * from './snapshot-store';
