import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { type Call, isUnknown, succeeded } from './history';

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT';
  readonly path: string;
  readonly body?: object;
  readonly key?: string | undefined;
}

export interface Answer {
  readonly status: number;
  readonly body?: {
    available?: boolean;
    nameId?: string;
    version?: number;
    ownerId?: string;
    grant?: string;
  };
}

/** Rejects if no answer comes. */
export type Send = (request: Request) => Promise<Answer>;

/** So many names are fought over at a time. The window moves on as they are taken. */
const WINDOW = 60;
const REPEATS_KEPT = 500;
const DESK = '/v1/admin/usernames';
const SIGNED = { actor: 'chaos', reason: 'a trial' };

type Write = Pick<Call, 'kind' | 'name' | 'from' | 'owner' | 'giver'>;

/** A try that got no answer may still arrive, so its owner cannot know what they have, and does nothing more. */
class InDoubt extends Error {}

/** Rivals who check a few names and write to them in every way, and record every call. */
export class Clients {
  readonly calls: Call[] = [];
  private readonly done: (() => Promise<unknown>)[] = [];
  private front = 0;
  private owners = 0;
  private writes = 0;
  private stopping = false;
  private running: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly send: Send,
    private readonly random: () => number,
    private readonly prefix: string,
    /** The first release has no call that sets an owner's name. */
    private readonly canSet = true,
  ) {}

  start(checkers: number, writers: number, writerPauseMs = 0): void {
    const loop = async (act: () => Promise<unknown>, pauseMs: number): Promise<void> => {
      while (!this.stopping) await Promise.all([act(), pauseMs && sleep(pauseMs)]);
    };
    const live = (): Promise<void> =>
      this.live().catch((error: unknown) => {
        if (!(error instanceof InDoubt)) throw error;
      });
    this.running = Promise.all([
      ...Array.from({ length: checkers }, () =>
        loop(() => this.read(this.random() < 0.03 ? 'lookUp' : 'check', this.nameToCheck()), 0),
      ),
      ...Array.from({ length: writers }, () => loop(live, writerPauseMs)),
    ]);
  }

  /** Lets every write come to a known end, and then reads every name once more. */
  async stop(): Promise<void> {
    this.stopping = true;
    await this.running;
    await pMap(this.names, (name) => Promise.all([this.read('lookUp', name), this.read('check', name)]), {
      concurrency: 16,
    });
  }

  /** All that may have been written to so far. */
  get names(): string[] {
    return Array.from({ length: this.front + WINDOW }, (_, number) => this.name(number));
  }

  /** One name's life, with those that it is renamed to. */
  private async live(): Promise<void> {
    let [owner, name] = [this.newOwner(), this.contestedName()];
    if (!(await this.claim(name, owner))) return;

    const to = this.contestedName();
    if (this.random() < 0.3 && to !== name && (await this.rename(name, to, owner))) name = to;
    const release = (): Promise<unknown> =>
      this.write({ kind: 'release', name, owner }, `/v1/usernames/${name}/release`, {
        ownerId: owner,
        hold: false,
      });
    if (this.random() < 0.05) {
      await this.write({ kind: 'lock', name, owner }, `${DESK}/${name}/lock`, SIGNED);
      await release();
      await this.write({ kind: 'unlock', name, owner }, `${DESK}/${name}/unlock`, SIGNED);
    }
    if (this.random() < 0.08) {
      const giver = owner;
      owner = this.newOwner();
      await this.write({ kind: 'transfer', name, owner, giver }, `${DESK}/${name}/transfer`, {
        ...SIGNED,
        from: giver,
        to: owner,
      });
    }
    const ending = this.random();
    if (ending < 0.4) await release();
    else if (ending < 0.45) await this.write({ kind: 'erase', name, owner }, `/v1/owners/${owner}/erase`, {});
    // A retry that was stuck somewhere arrives long after.
    if (this.random() < 0.2) await this.done[Math.floor(this.random() * this.done.length)]?.();
  }

  /** Gives a body if the owner has the name in the end. */
  private async claim(name: string, owner: string): Promise<Answer['body']> {
    const [way, account] = [this.random(), { username: name, ownerId: owner }];
    if (way < 0.08) {
      const kept = await this.write({ kind: 'grant', name, owner }, `${DESK}/${name}/grant`, {
        ...SIGNED,
        ownerId: owner,
      });
      return (
        kept &&
        this.write({ kind: 'confirm', name, owner }, '/v1/usernames', { ...account, grant: kept.grant })
      );
    }
    if (way < 0.2 && this.canSet) return this.set({ name, owner });
    if (way < 0.7) return this.write({ kind: 'register', name, owner }, '/v1/usernames', account);

    const reservation = { username: name, token: owner };
    if (
      !(await this.write({ kind: 'reserve', name, owner }, '/v1/reservations', {
        ...reservation,
        ttlSeconds: 86_400,
      }))
    )
      return undefined;
    if (this.random() < 0.7)
      return this.write({ kind: 'confirm', name, owner }, '/v1/reservations/confirm', {
        ...reservation,
        ...account,
      });
    await this.write({ kind: 'cancel', name, owner }, '/v1/reservations/cancel', reservation);
    return undefined;
  }

  private rename(from: string, name: string, owner: string): Promise<Answer['body']> {
    return this.random() < 0.3 && this.canSet
      ? this.set({ name, from, owner })
      : this.write({ kind: 'rename', name, from, owner }, `/v1/usernames/${from}/rename`, {
          ownerId: owner,
          to: name,
        });
  }

  private set(what: Omit<Write, 'kind'>): Promise<Answer['body']> {
    return this.write({ ...what, kind: 'set' }, `/v1/owners/${what.owner ?? ''}/username`, {
      username: what.name,
    });
  }

  /** Repeats the call until its outcome is known, as the manual says. Gives the body of a success. */
  private async write(what: Write, path: string, body: object): Promise<Answer['body']> {
    const key = `${this.prefix} ${++this.writes}`;
    const hasKey = what.kind !== 'set';
    const request: Request = hasKey ? { method: 'POST', path, body, key } : { method: 'PUT', path, body };
    const attempt = (): Promise<[Call, Answer['body']]> => this.record({ ...what, key }, request);
    let [call, answer] = await attempt();
    const wasUnknown = isUnknown(call);
    while (isUnknown(call)) [call, answer] = await attempt();

    if (!succeeded(call) && this.random() < 0.7) this.front++;
    if (succeeded(call) && hasKey) this.done[this.writes % REPEATS_KEPT] = attempt;
    else if (wasUnknown) throw new InDoubt();
    return succeeded(call) ? answer : undefined;
  }

  private read(kind: 'check' | 'lookUp', name: string): Promise<unknown> {
    return this.record(
      { kind, name },
      { method: 'GET', path: kind === 'check' ? `/v1/check?username=${name}` : `/v1/usernames/${name}` },
    );
  }

  private async record(
    what: Omit<Call, 'start' | 'end' | 'status'>,
    request: Request,
  ): Promise<[Call, Answer['body']]> {
    const start = performance.now();
    const { status, body = {} } = await this.send(request).catch((): Answer => ({ status: 0 }));
    const { available, nameId, version, ownerId } = body;
    const call = {
      ...what,
      owner: what.owner ?? ownerId,
      start,
      end: performance.now(),
      status,
      available,
      nameId,
      version,
    };
    this.calls.push(call);
    if (isUnknown(call)) await sleep(100);
    return [call, body];
  }

  private newOwner(): string {
    return `${this.prefix}-owner-${String(++this.owners).padStart(9, '0')}`;
  }

  /** Names that nobody asks for, names just fought over, and older ones. */
  private nameToCheck(): string {
    const draw = this.random();
    if (draw < 0.4) return this.name(1e9 + Math.floor(this.random() * 1e9));
    return this.name(
      Math.max(0, this.front + WINDOW - Math.floor(this.random() * (draw < 0.9 ? 20 * WINDOW : this.front))),
    );
  }

  private contestedName(): string {
    return this.name(this.front + Math.floor(this.random() * WINDOW));
  }

  private name(number: number): string {
    return `${this.prefix}_${number}`;
  }
}
