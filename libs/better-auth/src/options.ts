import type { DibsClient } from 'dibs';

export type DibsUsernamesOptions = (
  { readonly client: DibsClient } | { readonly url: string; readonly serviceKey: string | undefined }
) & {
  /** Whether the names that dibs makes for people who choose none are ASCII. The default is false. */
  readonly ascii?: boolean;
  /** What becomes of a deleted user's name. The default is `release`, which holds it for a while before it is free. */
  readonly onDelete?: 'release' | 'free' | 'erase';
  /** How long a name waits for its confirmation, if dibs fails after the user was stored. The default is a day. */
  readonly reserveSeconds?: number;
  /** How often what is left over is finished. The default is 5000. With 0, call `auth.api.syncUsernames()` yourself. */
  readonly syncEveryMs?: number;
};
