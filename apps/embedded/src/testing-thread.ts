// The thread behind startDibs(). Its environment is the settings that it was given.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { createLog, Runtime } from '@dibs/runtime';
import { readConfig, readSetting } from '@dibs/settings';
import { ScratchDatabase } from '@dibs/store';
import { createBirpc } from 'birpc';
import { EMBEDDED_CONFIG, serveOn } from './registry';

const runtime = new Runtime(createLog('dibs', readSetting('DIBS_LOG_LEVEL')));
const db = await ScratchDatabase.open();
const calls = {
  start: () => serveOn(runtime, db, { ...readConfig([...EMBEDDED_CONFIG, 'keys']), drainMs: 0 }),
  advanceClock: (ms: number) => db.advanceClock(ms),
  stop: () => runtime.stop(),
};
export type ThreadCalls = typeof calls;

const port = parentPort as MessagePort;
createBirpc(calls, {
  post: (message) => port.postMessage(message),
  on: (receive) => port.on('message', receive),
});
