import type { Failed, NodeStatus, Status } from '@dibs/contract';
import { messageOf } from '@dibs/runtime';
import type { Rebuilds } from '@dibs/snapshots';
import pTimeout from 'p-timeout';

/** Well within what a gateway and a person will wait. */
const PART_TIMEOUT_MS = 3500;

/** All that a status says, before it is judged. */
export type Facts = Omit<Status, 'problems'>;
/** The part of it that is cheap enough to read every few seconds. */
export type Pulse = Pick<Facts, 'shards' | 'nodes' | 'lostNodes'>;

/** What a deployment can say of its own parts. */
export interface Monitor {
  pulse(): Promise<Pulse>;
  facts(): Promise<Omit<Facts, 'migration'>>;
  /** An embedded registry has no snapshots. */
  readonly rebuilds?: Rebuilds;
}

export const MONITOR = Symbol('Monitor');

/** A part that does not answer is reported as its error, so that the rest can still be shown. */
export function orError<T>(report: Promise<T>): Promise<T | Failed> {
  const bounded = pTimeout(report, {
    milliseconds: PART_TIMEOUT_MS,
    message: `no answer within ${PART_TIMEOUT_MS} ms`,
  });
  return bounded.catch((error: unknown) => ({ error: messageOf(error) }));
}

export function isFailed(part: unknown): part is Failed {
  return typeof part === 'object' && part !== null && 'error' in part;
}

export function nodesIn({ nodes = [] }: Pulse): readonly NodeStatus[] {
  return isFailed(nodes) ? [] : nodes;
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
