import { startDibs } from './package';

const DAY = 86_400_000;

test('two registries in one process share nothing, and take no settings from the environment', async () => {
  process.env.DIBS_NAME_MIN_LENGTH = '9';
  const [one, other] = [await startDibs(), await startDibs({ DIBS_NAME_MIN_LENGTH: '6' })];
  delete process.env.DIBS_NAME_MIN_LENGTH;
  await one.client.register('maple', 'ann');
  expect([(await one.client.check('maple')).reason, (await other.client.check('maple')).reason]).toEqual([
    'taken',
    'too_short',
  ]);
  await expect(startDibs({ DIBS_NAME_MINLENGTH: '6' })).rejects.toThrow('not a setting');

  await expect(startDibs({ DIBS_NAME_MIN_LENGTH: 'six' })).rejects.toThrow('DIBS_NAME_MIN_LENGTH: must be');

  const waiting = one.client.events({ after: (await one.client.events()).next, wait: 30 });
  await one.client.status();
  await Promise.all([one.stop(), other.stop()]);
  expect((await waiting).events).toEqual([]);
  await expect(fetch(one.url)).rejects.toThrow();
});

test('its clock ends reservations, holds and cursors', async () => {
  const { client, advanceClock, stop } = await startDibs();
  const beginning = (await client.events()).next;
  await client.reserve('birch', 'a token of some length');
  await client.register('maple', 'ann');
  await client.rename('maple', 'cedar', 'ann');
  const reasons = async () =>
    Promise.all(['birch', 'maple', 'cedar'].map(async (name) => (await client.check(name)).reason));
  expect(await reasons()).toEqual(['taken', 'taken', 'taken']);
  const { events, next } = await client.events();
  await advanceClock(6 * DAY);
  expect((await client.events({ after: beginning })).events).toEqual(events);

  await advanceClock(9 * DAY);
  expect(await reasons()).toEqual([undefined, undefined, 'taken']);
  await expect(client.events({ after: beginning })).rejects.toMatchObject({ code: 'cursor_expired' });
  expect([await client.events(), await client.events({ after: next })]).toEqual([
    { events: [], next },
    { events: [], next },
  ]);
  await stop();
});
