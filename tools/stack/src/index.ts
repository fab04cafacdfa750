export * from './certificate';
export * from './healthy';
export { CERTIFICATE, DEFAULT_FIRST_PORT, environmentOf, ROOT, SERVICES } from './layout';
export { CLI, MINIO_ENVIRONMENT } from './parts';
export {
  canInstall,
  condaEnvironment,
  INSTALL_HINT,
  installedProgram,
  program,
  type RedisProgram,
} from './programs';
export * from './stack';
