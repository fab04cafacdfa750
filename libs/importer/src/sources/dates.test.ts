import { momentOf } from './dates';

test.each([
  '2024-03-25T14:05:00Z',
  '2024-03-25 22:05:00+08:00',
  '2024-03-25 16:05:00+02',
  '2024/3/25 14:05',
  '25.03.2024 14:05:00',
  '2024年3月25日 下午2:05',
  'Mar 25, 2024 2:05 PM',
  'Mon, 25 Mar 2024 14:05:00 GMT',
  '20240325140500',
  '1711375500',
  '1711375500000',
  '45376.5868055556',
])('%s is the same moment', (text) => expect(momentOf(text)).toBe(Date.UTC(2024, 2, 25, 14, 5) * 1000));

test('a date that could be either has both readings, and one that is none has none', () => {
  expect(momentOf('01/02/2024')).toMatchObject({
    dmy: Date.UTC(2024, 1, 1) * 1000,
    mdy: Date.UTC(2024, 0, 2) * 1000,
  });
  expect(momentOf('3/25/24')).toMatchObject({ dmy: undefined, mdy: Date.UTC(2024, 2, 25) * 1000 });
  expect(momentOf('25 March 2024')).toBe(Date.UTC(2024, 2, 25) * 1000);
  expect(['2024-02-30', '13/13/2024', 'March 25', '12'].map(momentOf)).toEqual(Array(4).fill('unreadable'));
});

test('a zone is never guessed from its name, and microseconds are kept', () => {
  expect(['2024-03-25 14:05:00 CST', 'Mon Mar 25 14:05:00 CST 2024'].map(momentOf)).toEqual([
    'unreadable',
    'unreadable',
  ]);
  expect(momentOf('2024-03-25 09:05:00.250123-05')).toBe(Date.UTC(2024, 2, 25, 14, 5) * 1000 + 250_123);
});
