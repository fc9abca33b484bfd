import type { ScheduleSpec } from '../../api/schedule.js';
import { DAY } from '../../utils/duration.js';
import { printable, quoted } from '../../utils/text.js';
import { parseDate } from './spellings.js';
import { merged, type Period } from './windows.js';
import type { Zone } from './zone.js';

export type FreezeSpec = NonNullable<ScheduleSpec['freezes']>[number];

interface Freeze extends Period {
  /** With their years. */
  readonly dates: FreezeSpec;
}

/** Both days are wall times in `LEAP_YEAR`. */
interface YearlyFreeze {
  readonly from: number;
  readonly until: number;
  readonly reason?: string;
}

export interface Freezes {
  readonly once: readonly Freeze[];
  readonly yearly: readonly YearlyFreeze[];
}

/** Notes a fault of one field. */
export type Report = (field: string, message: string) => void;

const LAST_DATE = Date.UTC(9999, 11, 31);
const LEAP_YEAR = 2000;
/** After this many, dates fall on the same days of the week again. */
const YEARS_AHEAD = 28;
const NONE: Freezes = { once: [], yearly: [] };

const isYearly = (text: string): boolean => /^\d\d-\d\d$/.test(text.trim());
const yearOf = (time: number): number => new Date(time).getUTCFullYear();
const dateOf = (wall: number): string => new Date(wall).toISOString().replace(/T.*/, '');

export function readFreeze(dates: FreezeSpec, zone: Zone | undefined, report: Report): Freezes {
  const [from, until] = (['from', 'until'] as const).map((field) => {
    const text = dates[field];
    const date = parseDate(isYearly(text) ? `${LEAP_YEAR}-${text.trim()}` : text);
    if (date === undefined)
      report(field, `${quoted(text)} is not a date such as "2026-12-20", or "12-20" for each year`);
    return date;
  });
  if (from === undefined || until === undefined) return NONE;
  if (isYearly(dates.from) !== isYearly(dates.until)) {
    report('until', 'give both dates a year, or neither for a freeze that repeats each year');
    return NONE;
  }
  if (isYearly(dates.from)) return { ...NONE, yearly: [{ from, until, reason: dates.reason }] };
  if (until < from) report('until', `${dates.until} is before the freeze begins, on ${dates.from}`);
  if (!zone) return NONE;
  const end = until === LAST_DATE ? Infinity : zone.first(until + DAY);
  return { ...NONE, once: [{ dates, start: zone.first(from), end }] };
}

/** The wall times of the one that begins in this year. It never covers a day in place of a missing 29 February. */
function occurrence(freeze: YearlyFreeze, year: number): Period {
  const [from, until] = [new Date(freeze.from), new Date(freeze.until)];
  const lastYear = until < from ? year + 1 : year;
  const nextMonth = Date.UTC(lastYear, until.getUTCMonth() + 1);
  return {
    start: from.setUTCFullYear(year),
    end: Math.min(until.setUTCFullYear(lastYear) + DAY, nextMonth),
  };
}

/** Those that may contain this time. */
export function yearlyAround(yearly: readonly YearlyFreeze[], zone: Zone, time: number): Freeze[] {
  const wall = zone.wallAt(time);
  return [yearOf(wall) - 1, yearOf(wall)].flatMap((year) =>
    yearly.flatMap((freeze) => {
      const { start, end } = occurrence(freeze, year);
      if (wall < start - DAY || wall > end + DAY) return [];
      const dates = { from: dateOf(start), until: dateOf(end - DAY), reason: freeze.reason };
      return { dates, start: zone.first(start), end: zone.first(end) };
    }),
  );
}

/** The frozen periods from before this time on, in order. The last never ends: what has not opened by then never will. */
export function yearlyFrom(yearly: readonly YearlyFreeze[], zone: Zone, time: number): Iterable<Period> {
  const inOrder = yearly.toSorted((a, b) => a.from - b.from);
  const lastYear = yearOf(time) + YEARS_AHEAD;
  function* walls(): Generator<Period> {
    for (let year = yearOf(time) - 2; year <= lastYear; year++) yield* inOrder.map((each) => occurrence(each, year));
    yield { start: Date.UTC(lastYear + 1, 0), end: Infinity };
  }
  // Merged on the wall clock first, because asking the zone is slow.
  function* instants(): Generator<Period> {
    for (const { start, end } of merged(walls()))
      yield { start: zone.first(start), end: end === Infinity ? end : zone.first(end) };
  }
  return merged(instants());
}

/** `from 2026-12-20 until 2027-01-03 (Year-end close)`. */
export function freezeTerms({ from, until, reason }: FreezeSpec): string {
  const why = printable(reason ?? '');
  return `from ${from} until ${until}${why && ` (${why})`}`;
}
