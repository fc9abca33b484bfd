import { Temporal } from 'temporal-polyfill';
import { MINUTE, parseDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { quoted } from '../../utils/text.js';

function instantOf(text: string): number | undefined {
  try {
    return Temporal.Instant.from(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00Z` : text).epochMilliseconds;
  } catch {
    return undefined;
  }
}

/** The time of `--booted-before`. */
export function parseCutoff(text: string, now: number): number {
  const ago = parseDuration(text);
  const cutoff = ago === undefined ? instantOf(text.trim()) : now - ago;
  if (cutoff === undefined) {
    throw new UserError(
      `--booted-before: ${quoted(text)} is not a time. Use 2026-03-01T09:00:00Z, a date (in UTC) or a duration such as 72h.`,
    );
  }
  // No reboot could ever satisfy it, so each repetition of the command would reboot every node again.
  if (cutoff > now + MINUTE) throw new UserError(`--booted-before: ${text} is in the future. Check its time zone.`);
  return cutoff;
}
