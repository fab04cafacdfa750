import type { IncomingMessage } from 'node:http';
import { callerOf } from '@dibs/check';
import type { Role } from '@dibs/contract';
import { LRUCache } from 'lru-cache';
import proxyAddress from 'proxy-addr';

const CLIENT_LENGTH_MAX = 128;
const ADDRESSES_KEPT = 256;

/** Whom a check counts against, or undefined if it is not limited. */
export type CallerFinder = (request: IncomingMessage, role: Role) => string | undefined;

/** Anyone can send X-Forwarded-For, so it is believed only as far as it was added by these proxies. */
export function callerFinder(trustedProxies: readonly string[] = []): CallerFinder {
  const matches = proxyAddress.compile([...trustedProxies]);
  // Parsing an address takes longer than a check.
  const known = new LRUCache<string, boolean>({
    max: ADDRESSES_KEPT,
    memoMethod: (address) => matches(address, 0),
  });
  const isTrusted = (address = ''): boolean => known.memo(address);
  return (request, role) => {
    if (role === 'anyone') return callerOf(proxyAddress(request, isTrusted));
    const client = request.headers['dibs-client'];
    return client ? callerOf(String(client).slice(0, CLIENT_LENGTH_MAX)) : undefined;
  };
}
