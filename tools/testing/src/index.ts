export * from './cluster';
export * from './processes';
export * from './redis-cluster';
export * from './mysql-server';
export * from './postgres-server';
