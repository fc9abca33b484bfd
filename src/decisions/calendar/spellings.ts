import { DAY, HOUR, MINUTE, SECOND } from '../../utils/duration.js';

export const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'] as const;

/** 0 for Sunday to 6, from that number or from an English name in full or cut to two or three letters. */
export function parseWeekday(text: string): number | undefined {
  const word = text.trim().toLowerCase();
  const index = WEEKDAYS.findIndex((name, day) => [name, name.slice(0, 3), name.slice(0, 2), `${day}`].includes(word));
  return index < 0 ? undefined : index;
}

/** Milliseconds after midnight on the wall clock, from `22:00`, `22:00:30`, `22` or `10pm`. `24:00` is a whole day. */
export function parseTimeOfDay(text: string): number | undefined {
  const match = /^(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)? ?([ap]m)?$/.exec(text.trim().toLowerCase());
  if (!match) return undefined;
  const [, hours, minutes = '0', seconds = '0', half] = match;
  if (half && Number(hours) > 12) return undefined;
  const hour = half ? (Number(hours) % 12) + (half === 'pm' ? 12 : 0) : Number(hours);
  const time = hour * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
  return time <= DAY ? time : undefined;
}

/** `22:00`, with seconds only if there are any. */
export function formatTimeOfDay(time: number): string {
  const parts = [Math.floor(time / HOUR), Math.floor((time % HOUR) / MINUTE), (time % MINUTE) / SECOND];
  return parts
    .slice(0, time % MINUTE === 0 ? 2 : 3)
    .map((part) => `${part}`.padStart(2, '0'))
    .join(':');
}

/** The wall time at which a date such as `2026-12-20` begins. */
export function parseDate(text: string): number | undefined {
  const date = text.trim();
  const wall = /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(`${date}T00:00:00Z`) : NaN;
  // Date.parse takes 30 February for a day in March.
  return !Number.isNaN(wall) && new Date(wall).toISOString().startsWith(date) ? wall : undefined;
}
