import { RECORD_TYPES } from '../../../api/record-terms.js';
import type { Disruption } from '../../../insight/report/disruptions.js';
import type { NodeStanding } from '../../../insight/report/standing.js';
import { DAY, HOUR, MINUTE } from '../../../utils/duration.js';
import { parseTimestamp, toTimestamp } from '../../../utils/timestamp.js';
import { Markup, markup } from './markup.js';

// The drawing of a timeline. Positions are percentages, so it fits any width with no script.

export interface Scale {
  readonly from: number;
  readonly to: number;
}

const MAX_TICKS = 7;
const TICK_STEPS = [
  ...[1, 2, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 28].map((count) => count * DAY),
];
/** In percent. Anything shorter would lie under its mark. */
const SHORTEST_LINE = 0.5;

/** To a tenth of a percent, which is about a pixel. */
function position({ from, to }: Scale, time: number): number {
  return Math.round(1000 * Math.min(1, Math.max(0, (time - from) / (to - from)))) / 10;
}

export function axis(scale: Scale): Markup {
  const least = (scale.to - scale.from) / MAX_TICKS;
  const step = TICK_STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const ticks: Markup[] = [];
  for (let time = Math.ceil(scale.from / step) * step; time <= scale.to; time += step) {
    const [x, text] = [position(scale, time), toTimestamp(time)];
    const label = time % DAY === 0 ? text.slice(0, 10) : text.slice(11, 16);
    ticks.push(markup`<text x="${x}%" y="16">${label}</text><line x1="${x}%" x2="${x}%" y1="20" y2="26"/>`);
  }
  return markup`<div class="axis"><svg aria-hidden="true">${ticks}</svg></div>\n`;
}

type LineKind = 'wait' | 'past' | 'work';

function line(kind: LineKind, x1: number, x2: number): Markup {
  return markup`<line class="${kind}" x1="${x1}%" x2="${x2}%" y1="13" y2="13"/>`;
}

/** A record's words become classes, so only plain ones get through. */
export function classOf(word: string): string {
  return /^[A-Z][A-Za-z]*$/.test(word) ? word : '';
}

function mark(x: number, { type, outcome }: Pick<Disruption, 'type' | 'outcome'>): Markup {
  return markup`<rect class="mark ${classOf(type)} ${classOf(outcome)}" x="${x}%" y="8" width="10" height="10"/>`;
}

export function track(scale: Scale, records: readonly Disruption[], node: NodeStanding | undefined): Markup {
  const span = (kind: LineKind, from: string | undefined, to?: string): Markup[] => {
    const start = parseTimestamp(from);
    if (start === undefined) return [];
    const [x1, x2] = [position(scale, start), position(scale, parseTimestamp(to) ?? scale.to)];
    return x2 - x1 >= SHORTEST_LINE ? [line(kind, x1, x2)] : [];
  };
  const marks = (succeeded: boolean): Markup[] =>
    records
      .filter(({ outcome }) => (outcome === 'Succeeded') === succeeded)
      .map((record) => mark(position(scale, Date.parse(record.startedAt)), record));
  // Later shapes cover earlier ones, and trouble must stay in sight.
  const shapes = [
    records.flatMap(({ dueAt, startedAt }) => span('wait', dueAt, startedAt)),
    span('wait', node?.dueSince),
    records.flatMap(({ startedAt, finishedAt }) => span('work', startedAt, finishedAt)),
    records.flatMap(({ missedDeadlineAt, finishedAt }) => span('past', missedDeadlineAt, finishedAt)),
    span('past', node?.deadlineAt),
    marks(true),
    marks(false),
  ].flat();
  const distinct = [...new Set(shapes.map(({ source }) => source))].map((source) => new Markup(source));
  return markup`<svg aria-hidden="true">${distinct}</svg>`;
}

export function key(shape: Markup, meaning: string): Markup {
  return markup`<span><svg aria-hidden="true">${shape}</svg>${meaning}</span>`;
}

export function legend(): Markup {
  const shapes = RECORD_TYPES.map((type) => key(mark(50, { type, outcome: 'Succeeded' }), type));
  const colours = ['Failed', 'Aborted'].map((outcome) => key(mark(50, { type: 'Reboot', outcome }), outcome));
  const waits = [key(line('wait', 0, 100), 'Due'), key(line('past', 0, 100), 'Past the deadline')];
  return markup`<div class="legend">${shapes}${colours}${waits}</div>\n`;
}
