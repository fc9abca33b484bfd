import { type Disruption, TIMES } from '../../../insight/report/disruptions.js';
import {
  actionNames,
  askerName,
  askers,
  confirmers,
  deviceNames,
  durationText,
  exceptions,
  kernelChange,
  outcomeText,
  toMinute,
} from '../../../insight/report/phrases.js';
import { nodeLink } from './deadlines.js';
import { type Column, type Content, lines, markup } from './markup.js';
import { classOf } from './track.js';

// One record as a row of a table.

const STEP_NAMES: Readonly<Record<(typeof TIMES)[number], string>> = {
  dueAt: 'due',
  startedAt: 'started',
  cordonedAt: 'cordoned',
  orderedAt: 'ordered',
  fencedAt: 'fenced',
  handedBackAt: 'handed back',
  backAt: 'back',
  finishedAt: 'finished',
};

function people(label: string, names: ReturnType<typeof askers>): Content {
  const marked = names.map((each, index) => {
    const mark = !each.verified && markup` <span class="claimed">claimed</span>`;
    return markup`${index > 0 && markup`, `}<bdi>${askerName(each)}</bdi>${mark}`;
  });
  return names.length > 0 && markup`${label} ${marked}`;
}

function story(record: Disruption): Content[] {
  return [
    record.cause,
    people('Asked by', askers(record)),
    people('Confirmed off by', confirmers(record)),
    ...exceptions(record).map((text) => markup`<span class="exception">${text}</span>`),
  ];
}

/** A step on the day of the start gives only its time. */
function steps(record: Disruption): string {
  const day = record.startedAt.slice(0, 10);
  return TIMES.flatMap((field) => {
    const time = record[field];
    if (time === undefined) return [];
    return `${STEP_NAMES[field]} ${time.startsWith(day) ? '' : `${time.slice(0, 10)} `}${time.slice(11, 19)}`;
  }).join(', ');
}

function podsMoved({ pods }: Disruption): string | undefined {
  if (!pods?.total) return undefined;
  const hidden = pods.total - pods.names.length;
  if (pods.names.length === 0) return String(pods.total);
  return pods.names.join(', ') + (hidden > 0 ? ` and ${hidden} more` : '');
}

function particulars(record: Disruption): Content[] {
  const { fence, name, partOf } = record;
  const facts = {
    Kernel: kernelChange(record),
    Plan: actionNames(record).join(', '),
    Device: deviceNames(record).join(', '),
    Proof: fence?.proof,
    Steps: steps(record),
    'Pods moved': podsMoved(record),
    Record: partOf === undefined ? name : `${name}, part of ${partOf}`,
  };
  return Object.entries(facts).map(([label, text]) => text && `${label}: ${text}`);
}

const STARTED: Column<Disruption> = {
  title: 'Started',
  cell: (record) => lines([toMinute(record.startedAt), `took ${durationText(record) ?? 'an unknown time'}`]),
};
const WHAT: Column<Disruption> = {
  title: 'What',
  cell: (record) => lines([record.type, markup`<b class="${classOf(record.outcome)}">${outcomeText(record)}</b>`]),
};

export const EXCEPTION_COLUMNS: readonly Column<Disruption>[] = [
  STARTED,
  { title: 'Node', cell: ({ nodeName }) => nodeLink(nodeName) },
  WHAT,
  { title: 'Details', cell: (record) => lines(story(record)) },
];

/** `uid` is that of the Node that has the name now. */
export function recordColumns(uid: string | undefined): Column<Disruption>[] {
  const details = (record: Disruption): Content => {
    const earlier = uid !== undefined && uid !== record.nodeUID && 'On an earlier Node of this name';
    return markup`${lines(story(record))}<div class="soft">${lines([earlier, ...particulars(record)])}</div>`;
  };
  return [STARTED, WHAT, { title: 'Details', cell: details }];
}
