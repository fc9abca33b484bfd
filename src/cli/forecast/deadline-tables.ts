import type { Outlook } from '../../insight/forecast.js';
import { counted, roughly } from '../../insight/wording.js';
import { type Cell, headings, type Line, sections, table } from '../terminal/layout.js';
import { wallClock } from './wall-clock.js';

const MAX_ROWS = 8;

interface Options {
  readonly now: number;
  readonly width: number;
  readonly all?: boolean;
}

function firstRows<T>(items: readonly T[], title: Cell[], row: (item: T) => Cell[], { width, all }: Options): Line[] {
  if (items.length === 0) return [];
  const shown = all ? items : items.slice(0, MAX_ROWS);
  const hidden = items.length - shown.length;
  return [
    ...table([title, ...shown.map(row)], width),
    ...(hidden > 0 ? [[`and ${counted(hidden, 'more node')}`]] : []),
  ];
}

function withoutEstimate(deadline: number, now: number): Cell {
  if (deadline > now) return { text: 'unless it is freed', tone: 'yellow' };
  return { text: `by ${roughly(now - deadline)} so far`, tone: 'red' };
}

/** Who will be due for their uptime, and who will be late. Times are in the zone of each node's policy. */
export function deadlineTables({ policies, upcoming = [], late = [] }: Outlook, options: Options): Line[] {
  const clocks = new Map(policies.map(({ name, timeZone }) => [name, { timeZone, local: wallClock(timeZone) }]));
  const utc = { timeZone: 'UTC', local: wallClock('UTC') };
  const local = (policy: string, time: string): string => (clocks.get(policy) ?? utc).local(time);
  const zoned = (policy: string, time: string): string =>
    `${local(policy, time)} ${(clocks.get(policy) ?? utc).timeZone}`;
  return sections(
    firstRows(
      upcoming,
      headings('NOT DUE YET', 'REACHES maxUptime', 'ITS TURN'),
      ({ name, policy, dueAt, start }) => [name, zoned(policy, dueAt), start ? local(policy, start) : 'no estimate'],
      options,
    ),
    firstRows(
      late,
      headings('LATE', 'DEADLINE', 'MISSES IT'),
      ({ name, policy, deadline, end }) => [
        name,
        zoned(policy, deadline),
        end
          ? { text: `by ${roughly(Date.parse(end) - Date.parse(deadline))}`, tone: 'red' }
          : withoutEstimate(Date.parse(deadline), options.now),
      ],
      options,
    ),
  );
}
