// An entry of its own, so that a command without queues does not load BullMQ.
export * from './jobs';
export * from './presence';
