import { idOf, idToHex } from '@dibs/names';
import { jest } from '@jest/globals';
import { RedisGate } from './gate';

afterEach(() => jest.useRealTimers());

test.each([0, 4, 5, 9, 10, 14])(
  'a rush at minute %d is listed whole for 5 minutes, and gone after 10',
  (minute) => {
    jest.useFakeTimers({ now: 0 });
    // Counting needs no Redis.
    const gate = new RedisGate(undefined as never);
    const id = idOf('salt', 'maple');
    const afterSeconds = (seconds: number) => {
      for (let second = 0; second < seconds; second++) {
        gate.mostContested();
        jest.advanceTimersByTime(1000);
      }
      return gate.mostContested();
    };
    afterSeconds(minute * 60 + 50);
    for (let attempt = 0; attempt <= 20; attempt++) {
      gate.contested(id);
      afterSeconds(1);
    }
    expect(afterSeconds(5 * 60 - 21)).toEqual([{ nameId: idToHex(id), rivals: 20 }]);
    expect(afterSeconds(5 * 60 + 21)).toEqual([]);
  },
);
