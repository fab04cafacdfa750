import type { ReshardStatus } from '@dibs/contract';
import type { SharedDocument } from '@dibs/registry';
import { type Roster, rosterOf } from '../catalog/roster';
import type { Cluster, ClusterShard } from '../cluster';
import { untilLogsKeepUp } from '../log/pace';
import { untilReadersPass } from '../log/passed';
import type { SlotState } from '../slots/fence';
import { slotsIn } from '../slots/slot-map';
import { heal } from './healer';
import { differing, evenLayout, type Layout, type Move, movesBetween } from './layout';
import { empty } from './pages';
import { movePairs } from './pairs';
import { type Progress, progress } from './progress';
import { StampedSlots } from './stamped-slots';
import { bytesOf, layoutOf, namesPerSlot, slotsInStates } from './survey';

export interface RunOptions {
  readonly drain?: readonly number[] | undefined;
  /** Stop when this much of the whole plan is done. */
  readonly percent?: number | undefined;
  /** Rows a second. */
  readonly rate?: number | undefined;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface RunResult {
  readonly slots: number;
  readonly names: number;
  /** How long writes to a group of slots had to wait. */
  readonly pauseMs: { readonly p99: number; readonly max: number };
}

/** Plans and carries out a change of layout. Where it stands is read from the shards, so any run can follow any other. */
export class Reshard {
  private readonly progress: SharedDocument<Progress>;
  private readonly roster: SharedDocument<Roster>;

  constructor(
    private readonly cluster: Cluster,
    private readonly readerWaitMs?: number,
  ) {
    this.progress = cluster.documents.open('reshard', progress);
    this.roster = rosterOf(cluster.documents);
  }

  /** What `run` would move from here. Names are estimated from a few slots of each source. */
  async plan(drain: readonly number[] = []): Promise<(Move & { names: number; bytes: number })[]> {
    const [current, { drained, before }] = [await layoutOf(this.cluster), await this.progress.read()];
    const moves = movesBetween(current, this.wanted(before?.layout ?? current, [...drained, ...drain]));
    return Promise.all(
      moves.map(async (move) => {
        const shard = this.shard(move.from);
        const count = slotsIn(move.slots).length;
        const share = count / current.filter((number) => number === move.from).length;
        return {
          ...move,
          names: Math.round(count * (await namesPerSlot(shard, move.slots))),
          bytes: Math.round(share * (await bytesOf(shard))),
        };
      }),
    );
  }

  async run(options: RunOptions = {}): Promise<RunResult> {
    const { drain = [] } = options;
    this.wanted([], [...(await this.progress.read()).drained, ...drain]);
    const { run, current } = await this.takeOver();
    const { drained, before } = await this.amend(run, (old) => ({
      drained: [...new Set([...(old.before?.returning ? old.before.drained : old.drained), ...drain])],
      before: { layout: [...current], drained: old.drained, ...old.before, returning: false },
    }));
    const start = before?.layout ?? current;
    return this.carryOut(run, start, current, this.wanted(start, drained), options);
  }

  async rollback(options: RunOptions = {}): Promise<RunResult> {
    if (!(await this.progress.read()).before)
      throw new Error('there is nothing to roll back: no reshard has begun since the last finish');
    const { run, current } = await this.takeOver();
    const { before } = await this.amend(run, ({ before, drained }) => ({
      drained: before?.drained ?? drained,
      before: before && { ...before, returning: true },
    }));
    return this.carryOut(run, current, current, before?.layout ?? current, options);
  }

  /** Deletes the old copies, and retires the shards that were drained. Returns their numbers. */
  async finish(onProgress?: RunOptions['onProgress']): Promise<number[]> {
    const remaining = (await this.status())?.remainingSlots ?? 0;
    if (remaining > 0) throw new Error(`${remaining} slots have not moved yet: run or roll back first`);
    const { run, current } = await this.takeOver();
    const { shards } = this.cluster;
    await untilReadersPass(shards, this.readerWaitMs);
    let done = 0;
    const clear = async (shard: ClusterShard): Promise<void> => {
      const states: SlotState[] = ['copying', 'ready', 'moved'];
      const old = new StampedSlots(shard, await slotsInStates(shard, states), run);
      if (old.slots.length > 0) {
        await old.change(states, 'moved');
        await empty(old, 'moved', () => untilLogsKeepUp([shard]));
        await old.change(['moved'], 'absent');
      }
      done++;
      onProgress?.(done, shards.length);
    };
    await Promise.all(shards.map(clear));
    const { drained } = await this.amend(run, ({ drained }) => ({ drained }));
    // The first shard still decides the catalog's changes.
    const retiring = drained.filter((number) => number !== 0 && !current.includes(number));
    return this.roster.change((roster) => [
      retiring,
      { ...roster, retired: [...new Set([...roster.retired, ...retiring])] },
    ]);
  }

  /** Undefined unless a reshard has begun and has not been finished. */
  async status(): Promise<ReshardStatus | undefined> {
    const { before, drained } = await this.progress.read();
    if (!before) return undefined;
    const current = await layoutOf(this.cluster);
    const wanted = before.returning ? before.layout : this.wanted(before.layout, drained);
    return {
      direction: before.returning ? 'rollback' : 'forward',
      movedSlots: differing(before.layout, current),
      remainingSlots: differing(current, wanted),
      slotsByShard: Object.fromEntries(
        this.cluster.shards.map(({ number }) => [number, current.filter((one) => one === number).length]),
      ),
    };
  }

  private async carryOut(
    run: number,
    start: Layout,
    current: Layout,
    wanted: Layout,
    { percent = 100, rate, onProgress }: RunOptions,
  ): Promise<RunResult> {
    const remaining = differing(current, wanted);
    const total = Math.max(0, remaining - Math.floor(differing(start, wanted) * (1 - percent / 100)));
    const moves = movesBetween(current, wanted);
    await untilReadersPass(await this.overwrittenBy(moves), this.readerWaitMs);
    let [left, done] = [total, 0];
    const pairs = moves.flatMap(({ from, to, ...move }) => {
      const slots = slotsIn(move.slots).slice(0, left);
      left -= slots.length;
      return slots.length > 0 ? { from: this.shard(from), to: this.shard(to), slots } : [];
    });
    const onMoved = (slots: number): void => {
      done += slots;
      onProgress?.(done, total);
    };
    const groups = await movePairs(pairs, run, {
      rate,
      beforeCommit: await this.guardAgainstRestores(),
      onMoved,
    });
    const pauses = groups.map(({ pauseMs }) => Math.round(pauseMs)).sort((a, b) => a - b);
    return {
      slots: done,
      names: groups.reduce((sum, { names }) => sum + names, 0),
      pauseMs: { p99: pauses[Math.ceil(0.99 * pauses.length) - 1] ?? 0, max: pauses.at(-1) ?? 0 },
    };
  }

  /** A restored row keeps its old version, so a mover would not see that it is new. The function throws once a restore has begun. */
  private async guardAgainstRestores(): Promise<() => Promise<void>> {
    const before = await this.cluster.phase.read();
    const guard = async (): Promise<void> => {
      const { mode, exportId, sinceUs } = await this.cluster.phase.read();
      if (mode === 'restoring' || (exportId !== undefined && sinceUs !== before.sinceUs))
        throw new Error('slots cannot move during a restore: run this again when that has ended');
    };
    await guard();
    return guard;
  }

  /** The shards that get slots back, and so lose the old copies that they kept of those. */
  private async overwrittenBy(moves: readonly Move[]): Promise<ClusterShard[]> {
    const shards = new Set<ClusterShard>();
    for (const { to, slots } of moves) {
      const kept = new Set(slotsIn(await slotsInStates(this.shard(to), ['moved'])));
      if (slotsIn(slots).some((slot) => kept.has(slot))) shards.add(this.shard(to));
    }
    return [...shards];
  }

  /** After this no earlier run can change anything, and every slot is open somewhere. */
  private async takeOver(): Promise<{ run: number; current: Layout }> {
    const run = await this.progress.change((old) => [old.run + 1, { ...old, run: old.run + 1 }]);
    const { shards } = this.cluster;
    await Promise.all(shards.map((shard) => StampedSlots.stamp(shard, run)));
    for (const shard of shards) await heal(this.cluster, shard, 0);
    const current = await layoutOf(this.cluster);
    if (current.includes(NaN)) throw new Error(`no shard has slot ${current.findIndex(Number.isNaN)}`);
    return { run, current };
  }

  private amend(run: number, edit: (old: Progress) => Omit<Progress, 'run'>): Promise<Progress> {
    return this.progress.change((old) => {
      if (old.run !== run) throw new Error('another run has taken over');
      const next = { run, ...edit(old) };
      return [next, next];
    });
  }

  private wanted(start: Layout, drained: readonly number[]): Layout {
    const numbers = this.cluster.shards.map(({ number }) => number);
    const { retired } = this.roster.current;
    for (const number of drained) if (!retired.includes(number)) this.shard(number);
    const kept = numbers.filter((number) => !drained.includes(number));
    if (kept.length === 0) throw new Error('at least one shard must not be drained');
    return evenLayout(start, kept);
  }

  private shard(number: number): ClusterShard {
    const shard = this.cluster.shards.find((one) => one.number === number);
    if (!shard) throw new Error(`there is no shard ${number}`);
    return shard;
  }
}
