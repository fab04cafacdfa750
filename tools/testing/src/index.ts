export * from './cluster';
export * from './processes';
export * from './redis-servers';
export * from './s3-server';
export * from './mysql-server';
export * from './postgres-server';
