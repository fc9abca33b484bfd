import type { Fault } from '../../api/fault.js';
import { DAY, formatDuration } from '../../utils/duration.js';
import type { Calendar, Period } from '../calendar/calendar.js';
import { freezeTerms } from '../calendar/freezes.js';
import { localTime } from '../calendar/local-time.js';
import type { CompiledPolicy } from './policy.js';

const LOOK_AHEAD_MS = 366 * DAY;
/** Enough for a year of several windows a day. */
const MAX_PERIODS = 2000;

/** The longest time with no window that begins in the coming year. */
function longestClosure(calendar: Calendar, now: number): Period {
  let longest = { start: now, end: now };
  for (let time = now, periods = 0; time < now + LOOK_AHEAD_MS && periods < MAX_PERIODS; periods++) {
    const { start, end } = calendar.periodAt(time) ?? { start: Infinity, end: Infinity };
    if (start - time > longest.end - longest.start) longest = { start: time, end: start };
    time = end;
  }
  return longest;
}

function describeClosure({ start, end }: Period, calendar: Calendar, timeZone: string): string {
  const until = end === Infinity ? 'on' : `until ${localTime(end, timeZone)}`;
  const days = Math.min(end - start, LOOK_AHEAD_MS) / DAY;
  let freeze = calendar.freezeAt(start);
  for (let day = 1; !freeze && day < days; day++) freeze = calendar.freezeAt(start + day * DAY);
  const cause = freeze ? `, with the freeze ${freezeTerms(freeze)}` : '';
  return `no window is open from ${localTime(Math.floor(start / 1000) * 1000, timeZone)} ${until}${cause}`;
}

function scheduleWarnings({ calendar, spec, ms }: CompiledPolicy, now: number): Fault[] {
  const fields = (['deadline', 'maxUptime'] as const).filter((field) => ms[field] > 0);
  if (!calendar || fields.length === 0) return [];
  const closure = longestClosure(calendar, now);
  return fields
    .filter((field) => closure.end - closure.start >= ms[field])
    .map((field) => ({
      path: `spec.${field}`,
      message: `cannot always be met: ${describeClosure(closure, calendar, spec.schedule.timeZone)}`,
    }));
}

function pauseWarnings({ ms, after }: CompiledPolicy): Fault[] {
  const soakMs = Math.max(0, ...after.map((link) => link.soakMs));
  const pausesMs = soakMs + ms.drainDelay + ms.rebootDelay + ms.stableFor;
  if (ms.deadline === 0 || pausesMs < ms.deadline) return [];
  const pauses = `${soakMs > 0 ? 'the soak, ' : ''}drain.delay, rebootDelay and verify.stableFor`;
  const message = `cannot be met: ${pauses} take ${formatDuration(pausesMs)}`;
  return [{ path: 'spec.deadline', message }];
}

/** Where the policy's own settings keep a node from its `deadline` or `maxUptime`, however few nodes it has. */
export function deadlineWarnings(policy: CompiledPolicy, now: number): Fault[] {
  return [...pauseWarnings(policy), ...scheduleWarnings(policy, now)];
}
