import { existsSync } from 'node:fs';
import { execa } from 'execa';

export type Tool = 'kcat' | 'wrk' | 'faketime';

export const FAKETIME_LIBRARY = ['x86_64', 'aarch64']
  .map((machine) => `/usr/lib/${machine}-linux-gnu/faketime/libfaketimeMT.so.1`)
  .find((path) => existsSync(path));

/** So that a run does not fail for want of one after many minutes. */
export async function requireTools(tools: readonly Tool[]): Promise<void> {
  const missing: Tool[] = [];
  for (const tool of tools) {
    const isThere =
      tool === 'faketime'
        ? FAKETIME_LIBRARY
        : (await execa(tool, ['-h'], { reject: false })).code !== 'ENOENT';
    if (!isThere) missing.push(tool);
  }
  if (missing.length > 0) throw new Error(`install Debian's ${missing.join(' and ')}`);
}
