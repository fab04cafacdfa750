export * from './log';
export * from './runtime';
export * from './settings';
export * from './name-settings';
export * from './periods';
export * from './secrets';
