export type { CheckParts } from './checks/check.routes';
export type { Probes } from './controllers/probes.controller';
export * from './listen';
export * from './status/cluster-status';
export type { Monitor } from './status/monitor';
