// What people really send.
import { existsSync, readFileSync } from 'node:fs';
import { parseName, Policy } from '@dibs/names';
import { fakerEN, fakerZH_CN } from '@faker-js/faker';

export const SCRIPTS = ['ascii', 'chinese'] as const;
export type Script = (typeof SCRIPTS)[number];

/** A stored name is one of these and a number. */
export const STEMS: Record<Script, string> = { ascii: 'member_', chinese: '会员' };

export const ORIGIN = 'https://shop.example';

/** What Chromium sends for the signup field, from a page of another origin. */
export const FIELD_HEADERS = [
  'Connection: keep-alive',
  'sec-ch-ua-platform: "Linux"',
  'User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36',
  'sec-ch-ua: "Not=A?Brand";v="24", "Chromium";v="140"',
  'accept-language: zh',
  'sec-ch-ua-mobile: ?0',
  'Accept: */*',
  `Origin: ${ORIGIN}`,
  'Sec-Fetch-Site: same-site',
  'Sec-Fetch-Mode: cors',
  'Sec-Fetch-Dest: empty',
  `Referer: ${ORIGIN}/`,
  'Accept-Encoding: gzip, deflate, br, zstd',
];

export function fieldChecks(names: readonly string[]): string[] {
  return names.map((username) => `/v1/check?${new URLSearchParams({ username, suggest: '3' }).toString()}`);
}

/** Usernames as people make them, such as Ada.Byron36 or 王芳36, and the same ones every time. */
export function usualNames(count: number, script: Script = 'ascii'): string[] {
  fakerEN.seed(1);
  fakerZH_CN.seed(1);
  const names = Array.from({ length: count }, (_, n) =>
    script === 'ascii'
      ? fakerEN.internet.username()
      : `${fakerZH_CN.person.fullName()}${n % 2 ? n % 997 : ''}`,
  );
  // Through JSON, so that they are flat strings, as a request's are.
  return JSON.parse(JSON.stringify(names)) as string[];
}

/** Usual names that the policy allows and nobody has. */
export function freeNames({ quick }: { quick: boolean }, script?: Script): string[] {
  const policy = new Policy();
  return usualNames(quick ? 2000 : 100_000, script).filter((name) => !policy.refusal(parseName(name)));
}

/** The shares of checks that are of a stored name. */
export const LOADS = { free: 0, taken: 1, mix: 0.2 };
export type Load = keyof typeof LOADS;

/** A stored name's chance is 1 / rank. Draw afresh for each run, so that the caches never meet a replay. */
export function draw(
  count: number,
  load: Load,
  script: Script,
  free: readonly string[],
  stored: number,
): string[] {
  return Array.from({ length: count }, () =>
    Math.random() < LOADS[load]
      ? `${STEMS[script]}${Math.floor((stored + 1) ** Math.random()) - 1}`
      : (free[Math.floor(Math.random() * free.length)] ?? ''),
  );
}

const WORD_LISTS = ['/usr/share/dict/american-english-insane', '/usr/share/dict/ngerman'];

export function dictionaryWords(): string[] {
  if (!WORD_LISTS.every((path) => existsSync(path)))
    throw new Error("install Debian's wamerican-insane and wngerman");
  return WORD_LISTS.flatMap((path) => readFileSync(path, 'utf8').trim().split('\n'));
}
