import type { Entry } from './entry';
import { asArgument, type SourceOptions } from './options';

/** What the values of a field look like if it is not the username. */
const NO_NAMES = {
  ids: /^([\d.]+|[\da-f]{24}|[\da-f]{32}|[\da-f-]{36})$/i,
  'e-mail addresses': /.@.+\../,
  "people's full names": /\S\s+\S/,
};
const NAMES_OF_ONE_OWNER_MAX = 2;

/** Watches a source's readable rows for a result that is plainly wrong. A field that a flag names is believed. */
export class Plausibility {
  private rows = 0;
  private undated: string | undefined;
  private dated = 0;
  private readonly unlike = Object.entries(NO_NAMES).map(([what, form]) => ({ what, form, count: 0 }));
  private readonly owners = new Set<string>();

  note({ username, ownerId, created, undated }: Entry): void {
    this.rows++;
    this.undated ??= undated;
    if (created !== undefined) this.dated++;
    if (this.owners.size < 2) this.owners.add(ownerId);
    for (const one of this.unlike) if (one.form.test(username)) one.count++;
  }

  doubts(fields: Record<'username' | 'owner' | 'created', string | null>, options: SourceOptions): string[] {
    const doubt = (role: 'username' | 'owner', problem: string): string[] =>
      options[`${role}Field`] === undefined
        ? [
            `${problem}: give --${role}-field with the right field, or --${role}-field ${asArgument(fields[role] ?? '')} if it is that one`,
          ]
        : [];
    const unlike = this.unlike.find(({ count }) => count > this.rows / 2);
    const isOneOwner = this.owners.size === 1 && this.rows > NAMES_OF_ONE_OWNER_MAX;
    return [
      ...(unlike
        ? doubt('username', `the usernames in field ${fields.username} look like ${unlike.what}`)
        : []),
      ...(isOneOwner ? doubt('owner', `by field ${fields.owner}, one owner has all ${this.rows} names`) : []),
      ...(this.undated && this.dated === 0 && options.createdField === undefined
        ? [
            `in field ${fields.created}, ${this.undated}, nor is any other: give --created-field with another field, or --no-created-field to leave all rows undated`,
          ]
        : []),
    ];
  }
}
