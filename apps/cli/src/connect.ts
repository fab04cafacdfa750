import { type ClientOptions, DibsAdmin } from '@dibs/client';
import { rawSetting, readSetting } from '@dibs/settings';

/** A client with the least key that will do. The admin key stands in for a missing service key. */
export function connect(role: 'service' | 'admin', options?: ClientOptions): DibsAdmin {
  const useAdmin = role === 'admin' || (!rawSetting('DIBS_SERVICE_KEY') && rawSetting('DIBS_ADMIN_KEY'));
  const key = useAdmin ? 'DIBS_ADMIN_KEY' : 'DIBS_SERVICE_KEY';
  return new DibsAdmin(readSetting('DIBS_URL'), readSetting(key)[0], options);
}

/** Undefined if there is a key. */
export function connectAnonymously(): DibsAdmin | undefined {
  if (rawSetting('DIBS_SERVICE_KEY') ?? rawSetting('DIBS_ADMIN_KEY')) return undefined;
  return new DibsAdmin(readSetting('DIBS_URL'));
}
