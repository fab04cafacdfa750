import { LRUCache } from 'lru-cache';
import { DateTime, type TokenParser } from 'luxon';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** Microseconds. A date such as 01/02/2024 has a reading for each order in which it is a date at all. */
export type Moment = number | ({ readonly text: string } & Partial<Record<DateOrder, number>>);

const NO_TIME = /^(|null|n\/?a|nat|none|-|0|0000-00-00.*|0001-01-01.*)$/i;
const TEXT_LENGTH_MAX = 80;
const SPREADSHEET_DAYS_BEFORE_1970 = 25_569;
const DAY_US = 86_400e6;
const UTC = { zone: 'utc', locale: 'en-US' };

/** In Luxon's tokens, where `yy` is a year of two digits or four. Nobody who writes dots puts the month first. */
const DAYS = {
  any: 'yyyy-M-d|yyyy/M/d|yyyy.M.d|yyyy. M. d.|yyyy年M月d日|yyyy년 M월 d일|d.M.yy|d-MMM-yy|d MMM yy|d MMMM yyyy|MMM d yyyy|MMMM d yyyy|EEE d MMM yyyy|EEE MMM d yyyy|EEEE MMMM d yyyy',
  dmy: 'd/M/yy|d-M-yy',
  mdy: 'M/d/yy|M-d-yy',
};
const CLOCKS = [
  'H:mm',
  'H:mm:ss',
  'H:mm:ss.u',
  'h:mm a',
  'h:mma',
  'h:mm:ss a',
  'h:mm:ss.u a',
  'h.mm.ss a',
  'h.mm.ss.u a',
];
const TIMES = ['', ...CLOCKS.flatMap((clock) => ['', ' ZZZ', ' ZZ'].map((zone) => ` ${clock}${zone}`))];
const OTHERS = ['EEE MMM d H:mm:ss ZZZ yyyy', 'EEE MMM d H:mm:ss yyyy'];

type Format = readonly [order: keyof typeof DAYS, TokenParser];
let formats: Format[] | undefined;

/** There are hundreds of formats, so those that fit are remembered for each pattern of digits. */
const formatsFor = new LRUCache<string, Format[], string>({
  max: 10_000,
  memoMethod(_, __, { context: text }) {
    formats ??= Object.entries(DAYS).flatMap(([order, days]) =>
      [
        ...days.split('|').flatMap((day) => TIMES.map((time) => day + time)),
        ...(order === 'any' ? OTHERS : []),
      ].map((format) => [order, DateTime.buildFormatParser(format, UTC)] as Format),
    );
    return formats.filter(
      ([, parser]) => DateTime.fromFormatParser(text, parser, UTC).invalidReason !== 'unparsable',
    );
  },
});

/** A time without a zone is taken as UTC. Undefined if the text says that there is none. */
export function momentOf(text: string): Moment | undefined | 'unreadable' {
  if (NO_TIME.test(text)) return undefined;
  const moment = text.length <= TEXT_LENGTH_MAX ? read(text.normalize('NFKC')) : undefined;
  const readings = typeof moment === 'object' ? [moment.dmy, moment.mdy] : [moment];
  return readings.some((us) => Number.isSafeInteger(us)) ? moment : 'unreadable';
}

function read(text: string): Moment | undefined {
  const [, dotNetMs] = /^\/Date\((\d+)([+-]\d{4})?\)\/$/.exec(text) ?? [];
  if (dotNetMs) return Number(dotNetMs) * 1000;
  const compact = /^((?:19|20)\d{6})T?(\d{6}Z?)?$/.exec(text);
  if (compact) return usOf(DateTime.fromISO(`${compact[1]}T${compact[2] ?? '00'}`, UTC), '');
  if (/^\d+([.,]\d+)?$/.test(text)) return counted(Number(text.replace(',', '.')));

  const tidy = text
    // A zone's name, such as CST, means different things in different countries. It can go only if an offset says the same.
    .replace(/(?<=[+-]\d{4}) (\(.*\)|[A-Z+-]\w+)$/, '')
    .replace(/ ?\b(GMT|UTC)(?=[+-]| |$)/, ' ')
    .replace(/(上午|下午) ?(\S+)/, (_, half, clock) => ` ${String(clock)} ${half === '上午' ? 'AM' : 'PM'}`)
    .replace(/,? +/g, ' ')
    .trim();
  const iso = /^\d{4}-\d\d-\d\d/.test(tidy) && DateTime.fromISO(tidy.replace(' ', 'T').replace(' ', ''), UTC);
  if (iso && iso.isValid) return usOf(iso, tidy);
  if (!/\d.*\d\d/.test(tidy)) return undefined;

  const fitting = formatsFor.memo(tidy.replace(/\d/g, '0'), { context: tidy });
  const [any, dmy, mdy] = (['any', 'dmy', 'mdy'] as const).map((wanted) => {
    const parser = fitting.find(([order]) => order === wanted)?.[1];
    return parser && usOf(DateTime.fromFormatParser(tidy, parser, UTC), tidy);
  });
  return any ?? (dmy === mdy ? dmy : { text, dmy, mdy });
}

/** Luxon stops at milliseconds. */
function usOf(time: DateTime, text: string): number | undefined {
  const rest = /:\d\d\.\d{3}(\d{1,3})/.exec(text)?.[1] ?? '';
  return time.isValid ? time.toMillis() * 1000 + Number(rest.padEnd(3, '0')) : undefined;
}

/** Days as spreadsheets count them, or seconds down to nanoseconds since 1970: their ranges do not meet. */
function counted(count: number): number | undefined {
  if (count > SPREADSHEET_DAYS_BEFORE_1970 && count < 1e5)
    return Math.round(((count - SPREADSHEET_DAYS_BEFORE_1970) * DAY_US) / 1e6) * 1e6;
  const scale = [1e6, 1e3, 1, 1e-3].find((factor) => count * factor >= 1e14 && count * factor < 5e15);
  return scale && Math.round(count * scale);
}
