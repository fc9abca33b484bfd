import { Temporal } from 'temporal-polyfill';
import { DAY } from '../../utils/duration.js';

/**
 * Turns wall times into instants. A wall time is what the zone's clocks show, as milliseconds counted as if the zone
 * were UTC. One that the clocks skip gives the moment of the jump; one that they repeat has two instants.
 */
export interface Zone {
  /** In the tz database's own letter case. */
  readonly name: string;
  first(wall: number): number;
  last(wall: number): number;
  wallAt(instant: number): number;
}

// The runtime also knows abbreviations that the tz database does not, and takes BST for Bangladesh.
const THREE_LETTER_ZONES = /^(CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|UTC|WET)$/i;

function zoned(instant: number, name: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(name);
}

function offsetAt(instant: number, name: string): number {
  return zoned(Math.floor(instant), name).offsetNanoseconds / 1e6;
}

function instantsOf(wall: number, name: string): readonly [first: number, last: number] {
  const offset = offsetAt(wall - DAY, name);
  // Nearly always no clock change is near, and this is several times quicker.
  if (offset === offsetAt(wall + DAY, name)) return [wall - offset, wall - offset];
  const plain = zoned(wall, 'UTC').toPlainDateTime();
  const earlier = plain.toZonedDateTime(name, { disambiguation: 'earlier' });
  if (!earlier.toPlainDateTime().equals(plain)) {
    const jump = (earlier.getTimeZoneTransition('next') ?? earlier).epochMilliseconds;
    return [jump, jump];
  }
  return [earlier.epochMilliseconds, plain.toZonedDateTime(name, { disambiguation: 'later' }).epochMilliseconds];
}

function knownName(text: string): string | undefined {
  if (!/^[a-z][\w+/-]{1,63}$/i.test(text) || (text.length === 3 && !THREE_LETTER_ZONES.test(text))) return undefined;
  try {
    return zoned(0, text).timeZoneId;
  } catch {
    return undefined;
  }
}

/** Undefined unless the text is a name in the tz database. */
export function findZone(text: string): Zone | undefined {
  const name = knownName(text.trim());
  if (name === undefined) return undefined;
  return {
    name,
    first: (wall) => instantsOf(wall, name)[0],
    last: (wall) => instantsOf(wall, name)[1],
    wallAt: (instant) => instant + offsetAt(instant, name),
  };
}
