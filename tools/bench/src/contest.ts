// dibs against the peer, in turns, on the same names.
import { readFileSync } from 'node:fs';
import { connectCache, Marks } from '@dibs/check';
import { Redis } from 'ioredis';
import type { Lab } from './lab';
import { alternate, spreadOf } from './rounds';
import { storeRows } from './rows';
import { ORIGIN, SCRIPTS, STEMS } from './traffic';

/** The limiter counts every check as usual, but all of them come from one address. */
export const FOR_THE_FIELD = {
  DIBS_CORS_ORIGINS: ORIGIN,
  DIBS_CHALLENGE_AFTER: '1000000000',
  DIBS_LIMIT_AFTER: '1000000000',
};

const PAGE = 2000;
const TICK_US = 10_000;

export interface Contender {
  readonly url: string;
  /** The processes whose CPU time counts. */
  readonly pids: readonly number[];
}

/** Gives dibs and the peer `stored` names of each script. */
export async function contenders(lab: Lab, stored: number): Promise<Record<'dibs' | 'peer', Contender>> {
  for (const script of SCRIPTS) await storeRows(lab, stored, STEMS[script]);
  await fillRedis(lab, stored * SCRIPTS.length);
  await lab.restart('check-api', FOR_THE_FIELD);
  const [peer, redis] = [await lab.baseline(), lab.stack.pidOf('redis')];
  return {
    dibs: { url: lab.setting('DIBS_CHECK_URL'), pids: [lab.stack.pidOf('check-api'), redis] },
    peer: { url: peer.url, pids: [peer.pid, redis] },
  };
}

/** The rows were loaded past the log, so they lack the marks that a registration leaves. */
async function fillRedis(lab: Lab, rows: number): Promise<void> {
  const peers = new Redis(lab.peerRedisUrl);
  lab.runtime.onStop(() => peers.disconnect());
  const ours = await connectCache(lab.runtime, [lab.setting('DIBS_REDIS_URL')]);
  if (Math.min(await ours.dbsize(), await peers.dbsize()) >= rows) return;
  const marks = await Marks.start(lab.runtime, ours, 5000);
  const { store } = await lab.join();
  for (let page = await store.list({ limit: PAGE }); page.length > 0;) {
    const next = store.list({ limit: PAGE, after: page.at(-1)?.row.id });
    await Promise.all(page.map(({ row }) => marks.noteChange(row, performance.now())));
    await peers.mset(page.flatMap(({ row }) => [row.username?.toLowerCase() ?? '', 1]));
    page = await next;
  }
}

/** User and system time of a process and its children. Linux only. */
export function cpuUs(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11) ?? [];
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return children.reduce(
    (sum, child) => sum + cpuUs(Number(child)),
    (Number(user) + Number(system)) * TICK_US,
  );
}

/** `load` works for `lab.seconds`, and returns its rate. */
export async function contest(
  lab: Lab,
  sides: Record<'dibs' | 'peer', Contender>,
  load: (url: string, side: 'dibs' | 'peer') => Promise<number>,
): Promise<object> {
  const spent = { dibs: [] as number[], peer: [] as number[] };
  const turn = (side: 'dibs' | 'peer') => async (): Promise<number> => {
    const { url, pids } = sides[side];
    const used = (): number => pids.reduce((sum, pid) => sum + cpuUs(pid), 0);
    const before = used();
    const rate = await load(url, side);
    spent[side].push((used() - before) / (rate * lab.seconds));
    return rate;
  };
  const rates = await alternate(lab.rounds, { peer: turn('peer'), dibs: turn('dibs') });
  const median = (values: number[]): number => spreadOf(values.slice(-Math.max(1, lab.rounds))).median;
  return {
    toPeer: rates.ratio('dibs', 'peer'),
    perSecond: { dibs: rates.perSecond.dibs.median, peer: rates.perSecond.peer.median },
    cpuUsEach: { dibs: median(spent.dibs), peer: median(spent.peer) },
  };
}
