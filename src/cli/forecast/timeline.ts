import type { Outlook, PlannedTurn, PolicyOutlook } from '../../insight/forecast.js';
import { afterText } from '../../insight/stages.js';
import { counted, roughly } from '../../insight/wording.js';
import { SECOND } from '../../utils/duration.js';
import { shortList } from '../../utils/text.js';
import { headings, type Line, paragraph, sections, table } from '../terminal/layout.js';
import { deadlineTables } from './deadline-tables.js';
import { wallClock } from './wall-clock.js';

const MAX_WINDOWS = 4;
const MAX_ROWS = 12;
const BAR = { narrowest: 10, widest: 48 };

interface TimelineOptions {
  readonly now: number;
  readonly width: number;
  readonly all?: boolean;
}

function windowTitle({ window }: PlannedTurn, local: (timestamp: string) => string): string {
  if (!window) return 'Outside the windows';
  if (window.start && window.end) return `Window ${local(window.start)} to ${local(window.end)}`;
  if (window.start) return `From ${local(window.start)}`;
  return window.end ? `Until ${local(window.end)}` : 'At any time';
}

function lastEnd(turns: readonly PlannedTurn[]): string {
  return turns.reduce((latest, { end }) => (end > latest ? end : latest), '');
}

/** Runs of turns that start in the same window. */
function byWindow(turns: readonly PlannedTurn[]): PlannedTurn[][] {
  const runs: PlannedTurn[][] = [];
  for (const turn of turns) {
    const run = runs.at(-1);
    if (run && JSON.stringify(run[0]?.window) === JSON.stringify(turn.window)) run.push(turn);
    else runs.push([turn]);
  }
  return runs;
}

function bars(turns: readonly PlannedTurn[], local: (timestamp: string) => string, width: number): Line[] {
  const nameWidth = turns.reduce((widest, { name }) => Math.max(widest, name.length), 0);
  const besides = `  Mon 22:00    12m30s  ${turns.some(({ maintenance }) => maintenance) ? ' (maintenance)' : ''}`;
  const size = Math.max(BAR.narrowest, Math.min(BAR.widest, width - nameWidth - besides.length));
  const first = Date.parse(turns[0]?.start ?? '');
  const scale = size / Math.max(SECOND, Date.parse(lastEnd(turns)) - first);
  return turns.map(({ name, start, end, inProgress, maintenance }) => {
    const [from, to] = [Date.parse(start), Date.parse(end)];
    const before = Math.min(size - 1, Math.round((from - first) * scale));
    const length = Math.max(1, Math.round((to - first) * scale) - before);
    return [
      `  ${(inProgress ? 'now' : local(start).replace(/ .* /, ' ')).padEnd(9)}  ${name.padEnd(nameWidth)}  `,
      { text: '·'.repeat(before), tone: 'dim' },
      { text: '█'.repeat(length), tone: inProgress ? 'green' : 'yellow' },
      { text: '·'.repeat(size - before - length), tone: 'dim' },
      ` ${roughly(to - from)}${maintenance ? ' (maintenance)' : ''}`,
    ];
  });
}

function stageLines({ after, timeZone }: PolicyOutlook, turns: readonly PlannedTurn[], width: number): Line[] {
  if (!after?.length) return [];
  const [end] = turns.flatMap(({ soakEndsAt }) => soakEndsAt ?? []).sort();
  const soak = end === undefined ? '' : ` The soak ends ${wallClock(timeZone)(end)}.`;
  return paragraph(`After ${afterText(after)}.${soak}`, width);
}

function policyTimeline(policy: PolicyOutlook, outlook: Outlook, { now, width, all }: TimelineOptions): Line[] {
  const turns = outlook.nodes.filter((turn) => turn.policy === policy.name);
  if (turns.length === 0) return [];
  const { name, slots, timeZone, rebootSeconds, samples } = policy;
  const local = wallClock(timeZone);
  const runs = byWindow(turns);
  const shownRuns = all ? runs : runs.slice(0, MAX_WINDOWS);
  const rows = all ? Infinity : Math.max(3, Math.floor((runs.length > 1 ? 2 * MAX_ROWS : MAX_ROWS) / shownRuns.length));
  const blocks = shownRuns.map((run): Line[] => [
    ...run.slice(0, 1).map((turn): Line => [{ text: windowTitle(turn, local), tone: 'cyan' }]),
    ...bars(run.slice(0, rows), local, width),
    ...(run.length > rows ? [[`  and ${run.length - rows} more, until ${local(lastEnd(run))}`]] : []),
  ]);
  const later = runs.slice(shownRuns.length);
  const source = samples > 0 ? `the median of ${samples}` : 'a guess, with no history yet';
  const pace = `A reboot takes ${roughly(rebootSeconds * SECOND)} (${source}). Times are in ${timeZone}.`;
  const end = lastEnd(turns);
  const isWhole = !outlook.blocked.some((node) => node.policy === name);
  return sections(
    [
      [
        {
          text: `${name === '' ? 'No policy' : `Policy ${name}`}: ${counted(turns.length, 'node')}, ${slots} at a time`,
          tone: 'bold',
        },
      ],
      ...paragraph(pace, width),
      ...stageLines(policy, turns, width),
    ],
    ...blocks,
    [
      ...(later.length > 0
        ? [[`Then ${counted(later.flat().length, 'node')} in ${counted(later.length, 'more window')}.`]]
        : []),
      [`${isWhole ? 'Done' : 'These are done'} by ${local(end)}, in ${roughly(Date.parse(end) - now)}.`],
    ],
  );
}

function blockedTable({ blocked }: Outlook, { width, all }: TimelineOptions): Line[] {
  if (blocked.length === 0) return [];
  const title = headings('NO ESTIMATE', 'BECAUSE');
  if (all || blocked.length <= MAX_ROWS) {
    return table([title, ...blocked.map(({ name, reason, message }) => [name, `${reason}: ${message}`])], width);
  }
  const rows = [...new Set(blocked.map(({ reason }) => reason))].map((reason) => {
    const names = blocked.filter((each) => each.reason === reason).map(({ name }) => name);
    return [counted(names.length, 'node'), `${reason}: ${shortList(names)}`];
  });
  return table([title, ...rows], width);
}

export function timeline(outlook: Outlook, options: TimelineOptions): Line[] {
  const timelines = outlook.policies.map((policy) => policyTimeline(policy, outlook, options));
  const lines = sections(...timelines, blockedTable(outlook, options));
  return sections(lines.length > 0 ? lines : [['No node is due.']], deadlineTables(outlook, options));
}
