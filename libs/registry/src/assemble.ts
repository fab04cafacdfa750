import type { Syntax } from '@dibs/contract';
import { Audit } from './audit';
import { Exporter } from './backups/exporter';
import { Restore } from './backups/restore';
import { Feed } from './feed';
import { Ledger, type WriteListener } from './ledger';
import { Migration } from './migration/migration';
import { NamedKeys } from './named-keys';
import { Owners } from './owners';
import type { RegistryParts } from './parts';
import { Registry } from './registry';
import { Resolver } from './resolver';
import { RuleLists } from './rule-lists';
import type { Storage } from './storage';
import { WordRules } from './word-rules';

export interface UseCases {
  readonly registry: Registry;
  readonly owners: Owners;
  readonly resolver: Resolver;
  readonly feed: Feed;
  readonly wordRules: WordRules;
  readonly ruleLists: RuleLists;
  readonly namedKeys: NamedKeys;
  readonly audit: Audit;
  readonly migration: Migration;
  readonly exporter: Exporter;
  readonly restore: Restore;
}

export interface UseCaseOptions extends Pick<RegistryParts, 'periods' | 'gate'> {
  readonly syntax: Syntax;
  readonly onWrite: WriteListener;
}

export function ledgerOn({ store, phase }: Storage, onWrite: WriteListener): Ledger {
  return new Ledger(store, onWrite, () => phase.current.mode);
}

/** All that a registry can be asked to do, the same embedded and in a cluster. */
export function useCasesOn(storage: Storage, { syntax, periods, gate, onWrite }: UseCaseOptions): UseCases {
  const ledger = ledgerOn(storage, onWrite);
  const wordRules = new WordRules(storage, syntax);
  const { salt, keyVersion } = storage;
  const forgetOwner = (ownerId: string): Promise<void> => wordRules.forgetOwner(ownerId);
  const parts = { ledger, salt, keyVersion, policy: wordRules.policy, periods, gate, forgetOwner };
  const registry = new Registry(parts);
  const namedKeys = new NamedKeys(storage);
  return {
    registry,
    owners: new Owners(parts, registry),
    resolver: new Resolver(parts),
    feed: new Feed(storage.feed, storage.store, storage.registryId),
    wordRules,
    ruleLists: new RuleLists(storage),
    namedKeys,
    audit: new Audit(storage.audit),
    migration: new Migration(storage, parts),
    exporter: new Exporter(storage, ledger),
    restore: new Restore(storage, ledger, wordRules, namedKeys),
  };
}
