import { findZone } from './zone.js';

/** `2026-01-05 22:00 Europe/Berlin`, with seconds if it has any. In UTC if there is no such zone. */
export function localTime(instant: number, timeZone = 'UTC'): string {
  const zone = findZone(timeZone);
  const wall = new Date(zone?.wallAt(instant) ?? instant).toISOString();
  return `${wall.replace('T', ' ').replace(/(:00)?\.\d+Z$/, '')} ${zone?.name ?? 'UTC'}`;
}
