import type { Failed, NodeStatus, Status } from '@dibs/contract';
import { messageOf } from '@dibs/runtime';
import type { Rebuilds } from '@dibs/snapshots';

/** What a deployment can say of its own parts. */
export interface Monitor {
  status(): Promise<Omit<Status, 'migration'>>;
  /** An embedded registry has no snapshots. */
  readonly rebuilds?: Rebuilds;
}

export const MONITOR = Symbol('Monitor');

/** A part that does not answer is reported as its error, so that the rest can still be shown. */
export function orError<T>(report: Promise<T>): Promise<T | Failed> {
  return report.catch((error: unknown) => ({ error: messageOf(error) }));
}

/** Each setting that two nodes announce differently, with every value and the nodes that have it. */
export function disagreementsAmong(nodes: readonly NodeStatus[]): string[] {
  const names = new Set(nodes.flatMap(({ settings = {} }) => Object.keys(settings)));
  return [...names].flatMap((setting) => {
    const values = [...new Set(nodes.flatMap(({ settings }) => settings?.[setting] ?? []))];
    const holders = (value: string): string[] =>
      nodes.flatMap(({ service, name, settings }) =>
        settings?.[setting] === value ? `${service} ${name}` : [],
      );
    if (values.length < 2) return [];
    return `${setting} is ${values.map((value) => `${value} on ${holders(value).join(', ')}`).join(', but ')}`;
  });
}
