import {
  type Adoption,
  type Restoring,
  type Gate,
  type Mode,
  Registry,
  type RegistryParts,
} from '@dibs/registry';
import { readPeriods } from '@dibs/runtime';
import { DOCUMENT_POLL_MS } from './documents';
import { Restore } from './restore';
import { RuleBook } from './rule-book';
import type { Storage } from './storage';
import { VerificationLog } from './verifications';

export interface Hooks {
  readonly onWrite: RegistryParts['onWrite'];
  readonly gate?: Gate;
  readonly pace?: () => Promise<void>;
  /** No other process follows the catalog. */
  readonly alone?: boolean;
}

/** The registry and all that its routes need, the same embedded and in a cluster. */
export function registryOn(
  storage: Storage,
  { onWrite, gate, pace = () => Promise.resolve(), alone }: Hooks,
): Assembly {
  const { catalog, store, mode } = storage;
  const rules = new RuleBook(storage.documents);
  const { salt } = catalog;
  return {
    rules,
    registry: new Registry({
      salt,
      policy: rules.policy,
      periods: readPeriods(),
      mode: () => mode.current.mode,
      store,
      gate,
      onWrite,
    }),
    restoring: new Restore(storage),
    adoption: {
      pace,
      verifications: new VerificationLog(storage.first),
      mode: {
        read: () => mode.read(),
        set: (from, to) =>
          mode.change<Mode>((now, sinceUs) => (now.mode === from ? [to, { mode: to, sinceUs }] : [now.mode])),
        followedAfterMs: alone ? 0 : 2.5 * DOCUMENT_POLL_MS,
      },
    },
  };
}

interface Assembly {
  readonly rules: RuleBook;
  readonly registry: Registry;
  readonly restoring: Restoring;
  readonly adoption: Adoption;
}
