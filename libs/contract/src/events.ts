import type { NameRecord } from './records';

export const EVENT_TOPICS = [
  'username.registered',
  'username.renamed',
  'username.released',
  'username.transferred',
  'username.erased',
] as const;
export type EventTopic = (typeof EVENT_TOPICS)[number];

/** Rises only when a consumer that ignores unknown fields could misread an event. */
export const DATA_VERSION = 1;

/** A structured CloudEvents 1.0 object. docs/asyncapi.yaml describes it for other languages. */
export interface NameEvent {
  readonly specversion: '1.0';
  readonly id: string;
  readonly source: string;
  readonly type: EventTopic;
  readonly subject: string;
  readonly time: string;
  readonly datacontenttype: 'application/json';
  readonly dataversion: number;
  readonly data: NameRecord & {
    readonly from?: Pick<NameRecord, 'nameId' | 'username' | 'ownerId' | 'version'>;
  };
}
