import ipaddr from 'ipaddr.js';

/** Who counts as one caller. An IPv6 customer has a whole /64. Other text is taken as it is; a closed socket has none. */
export function callerOf(address = ''): string {
  if (!address.includes(':') || !ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(':') : parsed.toString();
}
