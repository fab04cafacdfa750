// What the calls about one name say of who had it when. A call takes effect at some time between its start and its end.
import { type Call, groupBy, isClaim, isUnknown, type Span, succeeded } from './history';

/** When an owner surely had the name: from the first acknowledgement of a claim until they first tried to give it up. */
export interface Tenure extends Span {
  readonly owner: string | undefined;
  /** When it was more than a reservation, and not yet erased. An erased name stays blocked, so the tenure goes on. */
  readonly active: Span;
  readonly locked: Span;
  /** When an erase was first acknowledged. */
  readonly erasedAt: number;
}

/** When an owner may have had the name. Outside all of these, it was surely free. */
export interface Occupancy extends Span {
  readonly owner: string | undefined;
}

const mayHaveActed = (call: Call): boolean => succeeded(call) || isUnknown(call);
const firstStart = (calls: Call[]): number =>
  Math.min(...calls.filter(mayHaveActed).map(({ start }) => start));
const firstAnswer = (calls: Call[]): number => Math.min(...calls.filter(succeeded).map(({ end }) => end));
const only = (calls: Call[], ...kinds: Call['kind'][]): Call[] =>
  calls.filter(({ kind }) => kinds.includes(kind));

/** `writes` are those that name it in any way. */
export function tenuresOf(name: string, writes: readonly Call[]): { sure: Tenure[]; possible: Occupancy[] } {
  const sure: Tenure[] = [];
  const possible: Occupancy[] = [];
  for (const [owner, own] of groupBy(writes, (call) => call.owner)) {
    const claims = own.filter((call) => isClaim(call) && call.name === name);
    // A rename's old name is held, so that is not among these.
    const ends = [...only(own, 'release', 'cancel'), ...writes.filter(({ giver }) => giver === owner)];
    // A claim that got no answer may arrive at any later time. Only an Idempotency-Key that was used makes it harmless.
    const mayArriveLate = claims.some(
      (call) =>
        isUnknown(call) &&
        (call.kind === 'set' || !claims.some((twin) => twin.key === call.key && succeeded(twin))),
    );
    possible.push({ owner, start: firstStart(claims), end: mayArriveLate ? Infinity : firstAnswer(ends) });
    // A rename that fails in the end has had its target for a moment.
    for (const { start, end } of only(claims, 'rename', 'set')) possible.push({ owner, start, end });

    if (!claims.some(succeeded)) continue;
    sure.push({
      owner,
      start: firstAnswer(claims),
      end: firstStart([...ends, ...own.filter(({ from }) => from === name)]),
      active: {
        start: firstAnswer(claims.filter(({ kind }) => kind !== 'reserve' && kind !== 'grant')),
        end: firstStart(only(own, 'erase')),
      },
      locked: { start: firstAnswer(only(own, 'lock')), end: firstStart(only(own, 'unlock')) },
      erasedAt: firstAnswer(only(own, 'erase')),
    });
  }
  return { sure, possible };
}
