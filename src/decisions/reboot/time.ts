import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';

type Time = number | string | undefined;

/** `time` plus `laterMs`. An unset time never comes. */
export function timeOf(time: Time, laterMs = 0): number {
  return (typeof time === 'number' ? time : (parseTimestamp(time) ?? Infinity)) + laterMs;
}

/** Whether `time` plus `laterMs` has come. Whatever a decision asks here must be listed in `wake.ts` too. */
export function hasCome(time: Time, now: number, laterMs = 0): boolean {
  return timeOf(time, laterMs) <= now;
}

/** The deadline of a limit that starts now. A limit of 0 is none. */
export function deadlineAfter(limitMs: number, now: number): string | undefined {
  return limitMs > 0 ? toTimestamp(now + limitMs) : undefined;
}
