import { setTimeout as sleep } from 'node:timers/promises';
import { cpuUs } from './contest';
import type { Lab } from './lab';

/** The share of a core that each part uses while nobody calls. */
export async function idle({ stack }: Lab, seconds: number): Promise<object> {
  const names = stack.parts.map(({ name }) => name);
  const used = (): number[] => names.map((name) => cpuUs(stack.pidOf(name)));
  const before = used();
  await sleep(seconds * 1000);
  const shares = used().map((us, at) => (us - (before[at] ?? 0)) / seconds / 1e6);
  const rounded = (share = 0): number => Number(share.toFixed(3));
  return {
    total: rounded(shares.reduce((sum, share) => sum + share)),
    ...Object.fromEntries(names.map((name, at) => [name, rounded(shares[at])])),
  };
}
