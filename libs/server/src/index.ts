export type { CheckParts } from './checks/checker';
export type { Probes } from './controllers/probes.controller';
export * from './listen';
export * from './status/cluster-status';
export type { Monitor } from './status/monitor';
export { monitorEmbedded } from './status/embedded-status';
