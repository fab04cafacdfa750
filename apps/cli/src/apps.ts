/** A cluster's services. Each is loaded only when it runs. */
export const APPS = {
  'check-api': () => import('@dibs/check-api'),
  'register-api': () => import('@dibs/register-api'),
  'sync-worker': () => import('@dibs/sync-worker'),
  'bloom-builder': () => import('@dibs/bloom-builder'),
};
