import type { Fault } from '../../api/fault.js';
import type { ScheduleSpec } from '../../api/schedule.js';
import { DAY } from '../../utils/duration.js';
import { quoted } from '../../utils/text.js';
import { type Freezes, type FreezeSpec, readFreeze, type Report, yearlyAround, yearlyFrom } from './freezes.js';
import { parseTimeOfDay, parseWeekday } from './spellings.js';
import { ALWAYS, merged, type Period, type Window, windowAt } from './windows.js';
import { findZone, type Zone } from './zone.js';

export type { Period };

export interface Calendar {
  /**
   * The open period that contains `now`, or else the next; undefined if none ever comes. Freezes are cut out and
   * touching windows merged. With no beginning in sight `start` is 0, and with no end `end` is Infinity.
   */
  periodAt(now: number): Period | undefined;
  /** The freeze that contains `now`; of several, the one that ends last. A yearly one has its present dates. */
  freezeAt(now: number): FreezeSpec | undefined;
}

/** An answer is not kept for longer, because an end that lay beyond the horizon may have come within it. */
const ANSWER_LIFE = 30 * DAY;

function readWindow(spec: NonNullable<ScheduleSpec['windows']>[number], report: Report): Window {
  const days = spec.days?.map((text, i) => {
    const day = parseWeekday(text);
    if (day === undefined) report(`days[${i}]`, `${quoted(text)} is not a day: list each one, as in [mon, tue]`);
    return day ?? 0;
  });
  spec.weeks?.forEach((week, i) => {
    if (week !== -1 && (week < 1 || week > 5)) report(`weeks[${i}]`, `${week} is not 1 to 5, or -1 for the last`);
  });
  const [start = 0, end = 0] = (['start', 'end'] as const).map((field) => {
    const time = parseTimeOfDay(spec[field]);
    if (time === undefined) report(field, `${quoted(spec[field])} is not a time of day such as "22:00"`);
    return time;
  });
  if (start === DAY) report('start', 'a window cannot start at 24:00: use "00:00" on the next day');
  return {
    days: days && new Set(days),
    weeks: spec.weeks && new Set(spec.weeks),
    start,
    end: end > start ? end : end + DAY,
  };
}

function unfrozenAt(
  openAt: (time: number) => Period | undefined,
  frozen: Iterable<Period>,
  now: number,
): Period | undefined {
  let thaw = ALWAYS.start;
  let open = openAt(now);
  for (const freeze of frozen) {
    if (!open) return undefined;
    const start = Math.max(open.start, thaw);
    if (freeze.start > Math.max(now, start)) return { start, end: Math.min(open.end, freeze.start) };
    if (freeze.end === Infinity) return undefined;
    thaw = freeze.end;
    if (thaw >= open.end) open = openAt(thaw);
  }
  return open && { start: Math.max(open.start, thaw), end: open.end };
}

function createCalendar(zone: Zone, windows: readonly Window[] | undefined, { once, yearly }: Freezes): Calendar {
  const frozen = [...merged(once.toSorted((a, b) => a.start - b.start))];
  const inWindow = (time: number): Period | undefined => (windows ? windowAt(windows, zone, time) : ALWAYS);
  const openAt = (time: number): Period | undefined =>
    yearly.length > 0 ? unfrozenAt(inWindow, yearlyFrom(yearly, zone, time), time) : inWindow(time);
  let known: (Period & { readonly answer: Period | undefined }) | undefined;
  return {
    periodAt(now) {
      if (!known || now < known.start || now >= known.end) {
        const answer = unfrozenAt(openAt, frozen, now);
        const { start, end } = answer ?? { start: now, end: Infinity };
        known = {
          answer,
          start: Math.max(Math.min(start, now), now - ANSWER_LIFE),
          end: Math.min(end, now + ANSWER_LIFE),
        };
      }
      return known.answer;
    },
    freezeAt: (now) =>
      [...once, ...(yearly.length > 0 ? yearlyAround(yearly, zone, now) : [])]
        .filter(({ start, end }) => start <= now && now < end)
        .sort((a, b) => Number(a.end < b.end) - Number(a.end > b.end))[0]?.dates,
  };
}

/** A schedule with any fault gives no calendar: what cannot be evaluated allows nothing. */
export function compileSchedule(spec: ScheduleSpec): { calendar?: Calendar; faults: Fault[] } {
  const faults: Fault[] = [];
  const reportUnder =
    (parent: string): Report =>
    (field, message) =>
      faults.push({ path: `spec.schedule.${parent}${field}`, message });
  const zone = findZone(spec.timeZone);
  if (!zone) reportUnder('')('timeZone', `${quoted(spec.timeZone)} is not a time zone such as Europe/Berlin or UTC`);
  const windows = spec.windows?.map((window, i) => readWindow(window, reportUnder(`windows[${i}].`)));
  const read = (spec.freezes ?? []).map((dates, i) => readFreeze(dates, zone, reportUnder(`freezes[${i}].`)));
  const freezes = { once: read.flatMap(({ once }) => once), yearly: read.flatMap(({ yearly }) => yearly) };
  return zone && faults.length === 0 ? { calendar: createCalendar(zone, windows, freezes), faults } : { faults };
}
