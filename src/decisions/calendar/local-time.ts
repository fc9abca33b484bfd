import { findZone } from './zone.js';

/** `2026-01-05 22:00 Europe/Berlin`, with seconds if it has any. In UTC if there is no such zone. */
export function localTime(instant: number, timeZone = 'UTC'): string {
  // A damaged time in a status must not stop the work that the message is about.
  if (!Number.isFinite(instant)) return 'an unknown time';
  const zone = timeZone === 'UTC' ? undefined : findZone(timeZone);
  const wall = new Date(zone?.wallAt(instant) ?? instant).toISOString();
  return `${wall.replace('T', ' ').replace(/(:00)?\.\d+Z$/, '')} ${zone?.name ?? 'UTC'}`;
}
