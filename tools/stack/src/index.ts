export * from './healthy';
export { DEFAULT_FIRST_PORT, environmentOf, ROOT, SERVICES } from './layout';
export { CLI } from './parts';
export { canInstall, condaEnvironment, INSTALL_HINT, installedProgram, program } from './programs';
export * from './stack';
