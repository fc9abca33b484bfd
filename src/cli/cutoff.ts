import { Temporal } from 'temporal-polyfill';
import { MINUTE, parseDuration } from '../utils/duration.js';
import { UserError } from '../utils/errors.js';
import { quoted } from '../utils/text.js';

function instantOf(text: string): number | undefined {
  try {
    return Temporal.Instant.from(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00Z` : text).epochMilliseconds;
  } catch {
    return undefined;
  }
}

/** The time in the past that a flag such as `--booted-before` names. */
export function parseCutoff(flag: string, text: string, now: number): number {
  const ago = parseDuration(text);
  const cutoff = ago === undefined ? instantOf(text.trim()) : now - ago;
  if (cutoff === undefined) {
    throw new UserError(
      `${flag}: ${quoted(text)} is not a time. Use 2026-03-01T09:00:00Z, a date (in UTC) or a duration such as 72h.`,
    );
  }
  // No reboot could ever satisfy it, so each repetition of `reboot` would reboot every node again.
  if (cutoff > now + MINUTE) throw new UserError(`${flag}: ${text} is in the future. Check its time zone.`);
  return cutoff;
}
