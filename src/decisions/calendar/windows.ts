import { DAY } from '../../utils/duration.js';
import type { Zone } from './zone.js';

/** From `start` up to, but not including, `end`. */
export interface Period {
  readonly start: number;
  readonly end: number;
}

export interface Window {
  /** 0 is Sunday. Unset: all. */
  readonly days?: ReadonlySet<number>;
  /** 1 to 5, or -1 for the last. Unset: all. */
  readonly weeks?: ReadonlySet<number>;
  /** Both count from the midnight before the start, so `end` may exceed a day. */
  readonly start: number;
  readonly end: number;
}

export const ALWAYS: Period = { start: 0, end: Infinity };

/** How far we look, each way, for the ends of a period. Every window recurs well within it. */
const HORIZON_DAYS = 400;
const USUAL_DAYS_BACK = 8;
/** A wall time and its instant are less than a day apart. */
const MARGIN = 2 * DAY;

/** Joins periods that touch or overlap. They must come in the order of their starts. */
export function* merged(periods: Iterable<Period>): Generator<Period> {
  let run: Period | undefined;
  for (const period of periods) {
    if (run && period.start <= run.end) {
      run = { start: run.start, end: Math.max(run.end, period.end) };
    } else if (period.end > period.start) {
      if (run) yield run;
      run = period;
    }
  }
  if (run) yield run;
}

function startsOn({ days, weeks }: Window, date: Date): boolean {
  if (days && !days.has(date.getUTCDay())) return false;
  if (!weeks || weeks.has(Math.ceil(date.getUTCDate() / 7))) return true;
  return weeks.has(-1) && new Date(date.getTime() + 7 * DAY).getUTCMonth() !== date.getUTCMonth();
}

function* occurrences(windows: readonly Window[], { start, end }: Period): Generator<Period> {
  const inOrder = windows.toSorted((a, b) => a.start - b.start);
  for (let midnight = start; midnight < end; midnight += DAY) {
    const date = new Date(midnight);
    for (const window of inOrder) {
      if (startsOn(window, date)) yield { start: midnight + window.start, end: midnight + window.end };
    }
  }
}

function runAt(windows: readonly Window[], zone: Zone, now: number, daysBack: number): Period | undefined {
  const today = Math.floor(now / DAY) * DAY;
  const horizon = { start: today - daysBack * DAY, end: today + HORIZON_DAYS * DAY };
  // Merged on the wall clock first, because asking the zone is slow; then again, because a clock change can close a gap.
  function* instants(): Generator<Period> {
    for (const { start, end } of merged(occurrences(windows, horizon))) {
      if (end < now - MARGIN) continue;
      yield {
        start: start < horizon.start + MARGIN ? ALWAYS.start : zone.first(start),
        end: end > horizon.end - MARGIN ? ALWAYS.end : zone.last(end),
      };
    }
  }
  for (const period of merged(instants())) if (period.end > now) return period;
  return undefined;
}

/** The run of windows that contains `now`, or else the next. Beyond the horizon its ends are those of `ALWAYS`. */
export function windowAt(windows: readonly Window[], zone: Zone, now: number): Period | undefined {
  const run = runAt(windows, zone, now, USUAL_DAYS_BACK);
  return run?.start === ALWAYS.start ? runAt(windows, zone, now, HORIZON_DAYS) : run;
}
