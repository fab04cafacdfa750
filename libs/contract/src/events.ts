import { z } from 'zod';
import { calls } from './call';
import { cursorOf, model, named, type Shape, text, time, wholeNumber } from './fields';
import { nameRecord } from './records';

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
const WAIT_SECONDS_MAX = 30;

const formerName = model(
  'FormerName',
  nameRecord.pick({ nameId: true, username: true, ownerId: true, version: true }).shape,
);
const nameEvent = model('NameEvent', {
  specversion: z.literal('1.0'),
  id: text,
  source: text,
  type: named('EventType', z.enum(EVENT_TOPICS)),
  subject: text,
  time,
  datacontenttype: z.literal('application/json'),
  dataversion: z.int(),
  data: model('EventData', { ...nameRecord.shape, from: formerName.optional() }),
});
/** A structured CloudEvents 1.0 object. docs/asyncapi.yaml describes it for Kafka's consumers. */
export type NameEvent = Shape<typeof nameEvent>;

const eventPage = model('EventPage', {
  events: z.array(nameEvent),
  next: text.describe('Pass it as `after`, also if there were no events.'),
});
export type EventPage = Shape<typeof eventPage>;

export const EVENT_CALLS = calls('register-api', 'service', {
  'GET /v1/events': {
    summary: 'Follow the events',
    query: z.object({
      after: cursorOf(/^[0-9a-f]{8}-\d{1,15}$/).optional(),
      wait: wholeNumber(WAIT_SECONDS_MAX)
        .optional()
        .describe('How many seconds to wait, if there is no event yet.'),
    }),
    answer: eventPage,
    problems: ['cursor_expired'],
  },
});
