export { type Batch, type Hole, advance } from './batch';
export * from './beat-clock';
export * from './change-log';
export * from './connector';
export * from './durable-reader';
export * from './event-sink';
export { Follower, presentOf } from './follower';
export { kafkaConfig } from './kafka';
export * from './supervisor';
