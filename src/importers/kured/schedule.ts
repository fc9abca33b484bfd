import { formatTimeOfDay, parseTimeOfDay, parseWeekday, WEEKDAYS } from '../../decisions/calendar/spellings.js';
import { findZone } from '../../decisions/calendar/zone.js';
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from '../../utils/duration.js';
import { quoted } from '../../utils/text.js';
import { listAt, textAt } from './fields.js';
import type { ImportContext, Installation } from './installation.js';
import type { Settings } from './settings.js';
import { askFor } from './variables.js';

interface ImportedSchedule {
  readonly schedule: object;
  /** kured was given no day at all. */
  readonly never: boolean;
  /** How long each listed day is open. */
  readonly openMs: number;
}

const TIME_ZONE = 'a time zone such as Europe/Berlin';
const TIME_OF_DAY = 'a time of day such as 22:00 or 10pm';

/** `Local` is the container's zone, which only `TZ` or a mount changes. */
function localZone(settings: Settings, { container }: Installation, context: ImportContext): string | undefined {
  const variable = settings.environment.get('TZ');
  const isMounted = listAt(container, 'volumeMounts').some((mount) => textAt(mount, 'mountPath') === '/etc/localtime');
  const given = variable?.text ?? context.variables.get('TZ');
  const unknown = variable?.unknown ?? (isMounted && given === undefined ? ['TZ'] : []);
  askFor(unknown, "the time zone Local, which is the container's", context);
  if (unknown.length > 0) return 'UTC';
  const name = findZone(given?.replace(/^:/, '') || 'UTC')?.name;
  if (name) settings.warn('time-zone', `Local is the zone of kured's container, not of the host. Here that is ${name}`);
  return name;
}

function readDays(settings: Settings): number[] | undefined {
  const days = settings.commaList('reboot-days')?.flatMap((text) => {
    const day = parseWeekday(text);
    if (day === undefined) settings.fail('reboot-days', `${quoted(text)} is not a day such as mon`);
    return day ?? [];
  });
  return days && [1, 2, 3, 4, 5, 6, 0].filter((day) => days.includes(day));
}

/** kured's end counts through its second. After a whole minute that second is not worth an end such as 04:00:01. */
function excludedEnd(start: number, end: number): number {
  return end % MINUTE === 0 && end !== start ? end : Math.min(DAY, end + SECOND);
}

function warnOfSurprises(settings: Settings, start: number, end: number, isDaily: boolean): void {
  const [from, until] = [formatTimeOfDay(start), formatTimeOfDay(end)];
  if (start === end)
    settings.warn('end-time', 'equals the start, which kured takes for one second, not for a whole day');
  if (start <= end) return;
  if (!isDaily) {
    settings.warn(
      'reboot-days',
      `on each listed day, kured is open until ${until} and again from ${from}, but not the morning after. ` +
        'The policy does the same with two windows. For whole nights, join them into one',
    );
  }
  if (start === 12 * HOUR) {
    settings.warn(
      'start-time',
      `12:00 is noon, so the window lasts ${formatDuration(DAY - start + end)}. Midnight is 00:00`,
    );
  }
}

export function importSchedule(
  settings: Settings,
  installation: Installation,
  context: ImportContext,
): ImportedSchedule {
  const zoneOf = (text: string): string | undefined =>
    text === 'Local' ? localZone(settings, installation, context) : findZone(text || 'UTC')?.name;
  const timeZone = settings.parsed('time-zone', zoneOf, TIME_ZONE) ?? 'UTC';
  const start = (settings.parsed('start-time', parseTimeOfDay, TIME_OF_DAY) ?? 0) % DAY;
  const end = settings.parsed('end-time', parseTimeOfDay, TIME_OF_DAY) ?? DAY - SECOND;
  const listed = readDays(settings);
  const never = listed?.length === 0;
  if (never) settings.warn('reboot-days', 'names no day, so kured never rebooted. The policy is paused');
  const days = listed && !never && listed.length < 7 ? listed.map((day) => WEEKDAYS[day]?.slice(0, 3)) : undefined;
  warnOfSurprises(settings, start, end, !days);

  const until = excludedEnd(start, end);
  // In kured a window that wraps stays within the listed day. Ours would run on into the next.
  const pieces = (
    start <= end
      ? [{ from: start, to: until }]
      : [
          { from: 0, to: until },
          { from: start, to: DAY },
        ]
  ).filter(({ from, to }) => to > from);
  const openMs = pieces.reduce((sum, { from, to }) => sum + to - from, 0);
  const windows = pieces.map(({ from, to }) => ({
    ...(days && { days }),
    start: formatTimeOfDay(from),
    end: formatTimeOfDay(to),
  }));
  return { schedule: { timeZone, ...((days ?? openMs < DAY) && { windows }), onClose: 'Finish' }, never, openMs };
}
