import type { Period } from '../../decisions/calendar/calendar.js';
import { formatTimeOfDay, parseDate, parseTimeOfDay } from '../../decisions/calendar/spellings.js';
import type { Zone } from '../../decisions/calendar/zone.js';
import { periodData } from '../../insight/windows.js';
import { DAY, formatDuration } from '../../utils/duration.js';
import { UserError } from '../../utils/errors.js';
import { quoted } from '../../utils/text.js';
import { headings, type Line, table } from '../terminal/layout.js';

const TIME = /^(\d{4}-\d\d-\d\d)(?:[t ]([\d:]+)(\.\d{1,9})? ?(z|[+-]\d\d(?::?\d\d)?)?)?$/i;

function offsetOf(text: string): number | undefined {
  const [, sign, hours, minutes = '00'] = /^([+-])(\d\d):?(\d\d)?$/.exec(text) ?? [];
  const size = hours ? parseTimeOfDay(`${hours}:${minutes}`) : 0;
  return size && (sign === '-' ? -size : size);
}

/** The time of `--from`. With no offset it is on the zone's wall clock. */
export function parseStart(text: string, zone: Zone): number {
  const [, dateText = '', timeText = '0', fraction = '0', suffix] = TIME.exec(text.trim()) ?? [];
  const [date, time, offset] = [parseDate(dateText), parseTimeOfDay(timeText), offsetOf(suffix ?? 'Z')];
  if (date === undefined || time === undefined || offset === undefined || date < 0) {
    throw new UserError(
      `--from: ${quoted(text)} is not a time such as 2026-03-01T09:00:00Z or 2026-03-01, from 1970 on.`,
    );
  }
  const wall = date + time + Math.floor(Number(fraction) * 1000);
  return suffix ? wall - offset : zone.first(wall);
}

/** With the offset, which tells the two occurrences of a repeated time apart. */
function onWallClock(instant: number, zone: Zone): string {
  const wall = zone.wallAt(instant);
  const [date, offset] = [new Date(wall), wall - instant];
  const time = formatTimeOfDay(Math.floor(((wall + DAY) % DAY) / 1000) * 1000);
  const day = `${date.toUTCString().slice(0, 3)} ${date.toISOString().replace(/T.*/, '')}`;
  return `${day} ${time} ${offset < 0 ? '-' : '+'}${formatTimeOfDay(Math.abs(offset))}`;
}

export function periodTable(periods: readonly Period[], zone: Zone, isWide: boolean): Line[] {
  if (periods.length === 0) return [['No window ever opens.']];
  const rows = periods.map((period) => {
    const { start, end } = period;
    const ending = end === Infinity ? ['never', '-'] : [onWallClock(end, zone), formatDuration(end - start)];
    const utc = periodData(period);
    return [onWallClock(start, zone), ...ending, ...(isWide ? [utc.start, utc.end ?? 'never'] : [])];
  });
  const header = headings(
    `OPENS (${zone.name})`,
    'CLOSES',
    'LASTS',
    ...(isWide ? ['OPENS (UTC)', 'CLOSES (UTC)'] : []),
  );
  return table([header, ...rows], Infinity);
}
