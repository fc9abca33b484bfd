import type { Calendar, Period } from '../decisions/calendar/calendar.js';
import { toSecondTimestamp, toTimestamp } from '../utils/timestamp.js';

/** The open periods that end after `from`, cut to begin no earlier than it. */
export function periodsFrom(calendar: Calendar, from: number, count: number): Period[] {
  const periods: Period[] = [];
  for (let time = from; periods.length < count && time < Infinity;) {
    const period = calendar.periodAt(time);
    if (period) periods.push({ start: Math.max(period.start, time), end: period.end });
    time = period?.end ?? Infinity;
  }
  return periods;
}

function inUtc(instant: number): string {
  return instant % 1000 === 0 ? toSecondTimestamp(instant) : toTimestamp(instant);
}

/** `end` is null for a period that never ends. */
export function periodData({ start, end }: Period): { start: string; end: string | null } {
  return { start: inUtc(start), end: end === Infinity ? null : inUtc(end) };
}
