// Which field is which. Where two would do, it chooses neither.
import { momentOf } from './dates';
import { type HEADERS, means, placesNamed } from './headers';
import { asArgument, type SourceOptions } from './options';
import type { Table } from './table';

type Role = 'username' | 'owner' | 'created' | 'deleted';

export interface Places {
  readonly username: number;
  readonly owner: number;
  readonly created: number | undefined;
  readonly deleted: number | undefined;
  /** Fields that may mark deletions, although no flag says whether they do. */
  readonly markers: readonly number[];
}

const NAMED: Record<Role, string> = {
  username: 'the username',
  owner: "the owner's id",
  created: 'the creation time',
  deleted: 'the mark of a deletion',
};
const FIELDS_SHOWN = 30;
const VALUES_TRIED = 20;
/** A number is a time only by its size, and most numbers are none. */
const SIGNUPS_BEGAN_US = Date.UTC(1995, 0) * 1000;

/** Throws all its doubts at once, each with the flags that settle it. */
export function placesIn(
  { fields, sample }: Pick<Table, 'fields' | 'sample'>,
  options: SourceOptions,
): Places {
  const doubts: string[] = [];
  const nameOf = (at: number): string => fields[at] ?? '';
  const all = [...fields.keys()];
  const where = (kind: keyof typeof HEADERS): number[] => all.filter((at) => means(nameOf(at), kind));
  const listed = (places: readonly number[]): string =>
    places.slice(0, FIELDS_SHOWN).map(nameOf).join(', ').slice(0, 1000);

  function doubt(role: Role, problem: string, places: readonly number[]): undefined {
    const argumentFor = (at: number): string =>
      placesNamed(fields, nameOf(at)).length > 1 ? String(at + 1) : asArgument(nameOf(at));
    const flags = places.length > 0 ? places.slice(0, FIELDS_SHOWN).map(argumentFor) : ['NAME'];
    const none = role === 'created' ? ', or --no-created-field' : '';
    doubts.push(`${problem}: give ${flags.map((name) => `--${role}-field ${name}`).join(' or ')}${none}`);
  }

  function choose(role: Role, candidates: () => number[]): number | undefined {
    const given = options[`${role}Field`];
    if (given === false) return undefined;
    const found = given === undefined ? candidates() : placesNamed(fields, given);
    const [only = -1] = found;
    const inAnyItem = (at: number): string => nameOf(at).replace(/\.\d+(?=\.|$)/g, '.0');
    if (
      inAnyItem(only).includes('.0') &&
      all.some((at) => nameOf(at) !== nameOf(only) && inAnyItem(at) === inAnyItem(only))
    )
      doubts.push(
        `${nameOf(only)} is in one of several items of an array, and the others would be lost: give --rows-in with that array`,
      );
    if (found.length > 1) doubt(role, `${NAMED[role]} could be any of ${listed(found)}`, found);
    else if (found.length === 0 && (given !== undefined || role === 'username' || role === 'owner'))
      doubt(role, `none of the fields ${listed(all)} is ${given ?? `known as ${NAMED[role]}`}`, []);
    return found.length === 1 ? found[0] : undefined;
  }

  /** Not an object, such as `user` in `user.login`. */
  const plainly = (kind: keyof typeof HEADERS): number[] =>
    where(kind).filter((at) => !fields.some((field) => field.startsWith(`${nameOf(at)}.`)));
  const byNumber = options.header === false;
  const areNumbers = (at: number): boolean =>
    sample.every(({ cells }) => /^\d+$/.test(cells[at]?.trim() ?? ''));
  if (
    byNumber &&
    options.usernameField === undefined &&
    options.ownerField === undefined &&
    areNumbers(0) &&
    !areNumbers(1)
  )
    doubts.push(
      'field 1 holds numbers, and so is more likely the owner than the username: give --username-field 2 --owner-field 1',
    );
  const username = choose('username', () =>
    byNumber ? [0] : orElse(plainly('username'), plainly('maybeUsername')),
  );
  // `team.id` is not a rival of the `id` beside the username.
  const beside = (places: number[]): number[] =>
    orElse(
      places.filter((at) => nameOf(username ?? -1).startsWith(nameOf(at).replace(/[^.]*$/, ''))),
      places,
    ).filter((at) => at !== username);
  const owner = choose('owner', () => (byNumber ? all.slice(1, 2) : beside(plainly('owner'))));
  const created = choose('created', () => beside(where('created')));
  const deleted = choose('deleted', () => []);

  if (
    options.createdField === undefined &&
    where('created').length === 0 &&
    username !== undefined &&
    owner !== undefined
  ) {
    const valuesOf = (at: number): string[] => sample.flatMap(({ cells }) => cells[at]?.trim() || []);
    const times = all.filter(
      (at) =>
        ![username, owner, deleted].includes(at) &&
        !/\.\d+\./.test(nameOf(at)) &&
        !means(nameOf(at), 'otherTime') &&
        (means(nameOf(at), 'maybeCreated') || areTimes(valuesOf(at))),
    );
    if (times.length > 0)
      doubt(
        'created',
        `the field ${listed(times)} may be the creation time, which decides collisions`,
        times,
      );
  }
  if (
    username !== undefined &&
    username === owner &&
    (options.usernameField === undefined || options.ownerField === undefined)
  )
    doubt(
      options.ownerField === undefined ? 'owner' : 'username',
      `the field ${nameOf(username)} would be both name and owner`,
      [],
    );

  if (username === undefined || owner === undefined || doubts.length > 0) throw new Error(doubts.join('\n'));
  const markers = options.deletedField === undefined ? [...where('deleted'), ...where('state')] : [];
  return { username, owner, created, deleted, markers };
}

function orElse(places: number[], others: number[]): number[] {
  return places.length > 0 ? places : others;
}

function areTimes(values: readonly string[]): boolean {
  const moments = values.slice(0, VALUES_TRIED).flatMap((text) => momentOf(text) ?? []);
  const times = moments.filter(
    (us) =>
      typeof us === 'object' ||
      (typeof us === 'number' && us > SIGNUPS_BEGAN_US && us < 1000 * Date.now() + 86_400e6),
  );
  return times.length > 0.8 * moments.length;
}
