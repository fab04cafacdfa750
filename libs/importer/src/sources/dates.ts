import { en } from 'chrono-node';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** Microseconds. A date such as 01/02/2024 has a reading for each order in which it is a date at all. */
export type Moment = number | ({ readonly text: string } & Partial<Record<DateOrder, number>>);

const NO_TIME = /^(|null|n\/?a|none|-|0|0000-00-00.*)$/i;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(?:\.(\d+))? ?(Z|UTC|[+-]\d\d:\d\d)?)?$/;
const YEAR_FIRST = /^(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)[日일.]?[T,]? ?(.*)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d),? ?(.*)$/;
const COMPACT = /^((?:19|20)\d\d)([01]\d)([0-3]\d)(?:T?([0-2]\d)([0-5]\d)([0-5]\d)Z?)?$/;
const SPREADSHEET_DAYS_BEFORE_1970 = 25_569;
const DAY_US = 86_400e6;

/** A time without a zone is taken as UTC. Undefined if the text says that there is none. */
export function momentOf(text: string): Moment | undefined | 'unreadable' {
  if (NO_TIME.test(text)) return undefined;
  const moment = read(text.normalize('NFKC'));
  const readings = typeof moment === 'object' ? [moment.dmy, moment.mdy] : [moment];
  return readings.some((us) => Number.isSafeInteger(us)) ? moment : 'unreadable';
}

function read(text: string): Moment | undefined {
  const iso = ISO.exec(text);
  if (iso) {
    const [, date = '', time = '00:00:00', fraction = '', zone = 'Z'] = iso;
    // Date.parse would read 30 February as March.
    if (new Date(date).getUTCDate() !== Number(date.slice(8))) return undefined;
    return (
      Date.parse(`${date}T${time}${zone.replace('UTC', 'Z')}`) * 1000 +
      Number(fraction.slice(0, 6).padEnd(6, '0'))
    );
  }
  const [, ...compact] = COMPACT.exec(text) ?? [];
  if (compact.length > 0) return on(compact.slice(0, 3), compact[3] ? compact.slice(3).join(':') : '');
  if (/^\d+([.,]\d+)?$/.test(text)) return counted(Number(text.replace(',', '.')));

  const [, ...yearFirst] = YEAR_FIRST.exec(text) ?? [];
  if (yearFirst.length > 0) return on(yearFirst.slice(0, 3), yearFirst[3]);
  const [, a = '', separator, b = '', shortYear = '', time] = YEAR_LAST.exec(text) ?? [];
  if (!separator) return spelled(text);
  const year = shortYear.length === 4 ? shortYear : `${Number(shortYear) < 70 ? 20 : 19}${shortYear}`;
  const [dmy, mdy] = [on([year, b, a], time), on([year, a, b], time)];
  // Nobody who writes dots puts the month first.
  return separator === '.' || dmy === mdy ? dmy : { text, dmy, mdy };
}

function on([year = '', month = '', day = '']: (string | undefined)[], time = ''): number | undefined {
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  const clock = time.replace(
    /^(上午|下午) ?(.*)/,
    (_, half, rest) => `${String(rest)} ${half === '上午' ? 'AM' : 'PM'}`,
  );
  const whole = `${date} ${clock.replace(/^\d:/, '0$&').replace(/^\d\d:\d\d$/, '$&:00')}`.trim();
  const us = ISO.test(whole) ? (read(whole) as number | undefined) : spelled(whole);
  return Number.isNaN(us) ? undefined : us;
}

/** Days as spreadsheets count them, or seconds, milliseconds or microseconds since 1970: their ranges do not meet. */
function counted(count: number): number | undefined {
  if (count > SPREADSHEET_DAYS_BEFORE_1970 && count < 1e5)
    return Math.round(((count - SPREADSHEET_DAYS_BEFORE_1970) * DAY_US) / 1e6) * 1e6;
  const scale = [1e6, 1e3, 1].find((factor) => count * factor >= 1e14 && count * factor < 5e15);
  return scale && Math.round(count * scale);
}

function spelled(text: string): number | undefined {
  const [found] = en.strict.parse(text, { timezone: 0 });
  if (found?.text.length !== text.length || !found.start.isCertain('year') || !found.start.isCertain('day'))
    return undefined;
  // chrono would put a date without a time at noon.
  return (found.start.date().getTime() - (found.start.isCertain('hour') ? 0 : 12 * 3_600_000)) * 1000;
}
