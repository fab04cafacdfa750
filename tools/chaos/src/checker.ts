// Judges a history against the promises, from outside: it knows only the calls, their answers and the events.
import { type Call, groupBy, type History, isClaim, isUnknown, succeeded, within } from './history';
import { type Occupancy, type Tenure, tenuresOf } from './tenures';

export const PROMISES = ['Unique', 'Durable', 'Fresh', 'Honest', 'Retry-safe', 'Complete'] as const;

export interface Violation {
  readonly promise: (typeof PROMISES)[number];
  readonly problem: string;
  readonly call: Call;
}

type Finding = [Violation['promise'], problem: string];

export interface Limits {
  readonly maxStalenessMs: number;
  /** How long a check may still call a freed name taken, while the cluster is healthy. */
  readonly freedWithinMs: number;
}

export function violationsIn(
  { calls, events, outages = [] }: History,
  limits: Limits = { maxStalenessMs: 5000, freedWithinMs: 60_000 },
): Violation[] {
  const writes = calls.filter(({ key }) => key);
  const [writesTo, writesFrom] = [groupBy(writes, ({ name }) => name), groupBy(writes, ({ from }) => from)];
  const tenures = new Map(
    Array.from(writesTo, ([name = '', to]) => [
      name,
      tenuresOf(name, [...to, ...(writesFrom.get(name) ?? [])]),
    ]),
  );
  const repeats = groupBy(writes, ({ key }) => key);
  const erased = new Set(writes.flatMap(({ kind, owner }) => (kind === 'erase' ? owner : [])));
  const eventsOf = groupBy(events, ({ id, username, owner, type }) =>
    type === 'username.erased' ? id.split('-')[0] : `${type === 'username.released'} ${username} ${owner}`,
  );
  const cachedUntil = (freedAt: number): number =>
    (outages.find(({ start, end }) => start <= freedAt && freedAt <= end)?.end ?? freedAt) +
    limits.freedWithinMs;

  function* ofRepeats(call: Call, twins: Call[]): Iterable<Finding> {
    if (twins.some((twin) => twin.end < call.start) && !isUnknown(call) && !succeeded(call))
      yield ['Retry-safe', 'a repeat of a success failed'];
    if (succeeded(call) && twins.some(({ version }) => version !== call.version))
      yield ['Retry-safe', 'a repeat made another version'];
  }

  function* ofEvents(call: Call): Iterable<Finding> {
    const { kind, name, owner = '', nameId = '', version } = call;
    if (kind === 'erase') {
      const id = writesTo.get(name)?.find((other) => other.nameId)?.nameId;
      if (!eventsOf.has(id)) yield ['Complete', 'it has no event'];
    }
    if (version === undefined || kind === 'lock' || kind === 'unlock') return;
    const ids = new Set(eventsOf.get(`${kind === 'release'} ${name} ${owner}`)?.map(({ id }) => id));
    // What the log lost cannot be recovered for an owner who has been erased since.
    if (!ids.has(`${nameId}-${version}`) && !erased.has(owner)) yield ['Complete', 'it has no event'];
    if (ids.size > 1) yield ['Retry-safe', `it has ${ids.size} events`];
  }

  function* ofCall(call: Call): Iterable<Finding> {
    if (call.status >= 500 && call.status !== 503) yield ['Honest', `the answer was ${call.status}`];
    const { sure = [], possible = [] } = tenures.get(call.name) ?? {};
    yield* ofTaken(call, possible, call.kind === 'check' ? cachedUntil : (freedAt) => freedAt);
    if (!call.key) {
      yield* ofRead(call, sure, limits);
      return;
    }

    const tries = repeats.get(call.key) ?? [];
    if (isClaim(call) && succeeded(call)) yield* ofClaim(call, sure, tries[0] === call);
    yield* ofLeaving(call, tenures.get(call.from ?? call.name)?.sure ?? [], tries[0] === call);
    yield* ofRepeats(call, tries.filter(succeeded));
    if (succeeded(call)) yield* ofEvents(call);
  }

  return calls.flatMap((call) =>
    Array.from(ofCall(call), ([promise, problem]) => ({ promise, problem, call })),
  );
}

/** "Taken" needs somebody else who may have had the name at the time. */
function* ofTaken(call: Call, possible: Occupancy[], until: (freedAt: number) => number): Iterable<Finding> {
  const { kind, status, available } = call;
  if (!(available === false || status === 409 || (kind === 'lookUp' && (status === 200 || status === 410))))
    return;
  const fits = ({ owner }: Occupancy): boolean =>
    kind === 'lookUp' ? owner === (call.owner ?? owner) : owner !== call.owner;
  const before = possible.filter((one) => fits(one) && one.start <= call.end);
  if (before.length === 0) yield ['Honest', 'it reads taken, but nobody else was ever given it'];
  else if (before.every(({ end }) => until(end) < call.start)) yield ['Fresh', 'it is stuck as taken'];
}

function* ofRead(call: Call, sure: Tenure[], { maxStalenessMs }: Limits): Iterable<Finding> {
  const holder = sure.find((tenure) => within(call, tenure));
  if (!holder || isUnknown(call)) return;
  if (call.available && call.start > holder.start + maxStalenessMs)
    yield ['Fresh', `it had been taken for ${Math.round(call.start - holder.start)} ms`];
  if (call.kind !== 'lookUp') return;
  if (call.status === 404 || (within(call, holder.active) && call.owner !== holder.owner))
    yield ['Durable', `${holder.owner ?? ''} was given it, and has not left it`];
  if (call.start > holder.erasedAt && call.owner !== undefined) yield ['Durable', 'its owner was erased'];
}

/** A repeat gives the first answer again, whoever has the name by now. */
function* ofClaim(call: Call, sure: Tenure[], isFirstTry: boolean): Iterable<Finding> {
  const own = sure.find(({ owner }) => owner === call.owner);
  const rival = sure.find(
    (other) =>
      own &&
      other !== own &&
      ((isFirstTry && within(call, other)) ||
        Math.max(own.start, other.start) < Math.min(own.end, other.end)),
  );
  if (rival) yield ['Unique', `${rival.owner ?? ''} had it at the time`];
}

function* ofLeaving(call: Call, sure: Tenure[], isFirstTry: boolean): Iterable<Finding> {
  const own = sure.find(({ owner }) => owner === (call.giver ?? call.owner));
  if (!own || call.kind === 'cancel') return;
  if ((call.status === 403 || call.status === 404) && within(call, own) && within(call, own.active))
    yield ['Durable', 'its owner was turned away'];
  if (call.kind === 'release' && isFirstTry && succeeded(call) && within(call, own.locked))
    yield ['Durable', 'it was locked'];
}
