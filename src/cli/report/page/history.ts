import type { Disruption, History, Unreadable } from '../../../insight/report/disruptions.js';
import { tally, troubles, uptimeText } from '../../../insight/report/phrases.js';
import type { NodeStanding, Standings } from '../../../insight/report/standing.js';
import { compareNames, counted } from '../../../insight/wording.js';
import { MINUTE } from '../../../utils/duration.js';
import { groupBy } from '../../../utils/group-by.js';
import { deadlineMark, NODE, POLICY } from './deadlines.js';
import { type Column, type Content, foldedGrid, grid, type Markup, markup } from './markup.js';
import { EXCEPTION_COLUMNS, recordColumns } from './record.js';
import { axis, legend, type Scale, track } from './track.js';

/** With more than these, only the records of open nodes are printed. */
const MAX_PRINTED_RECORDS = 200;
/** A browser does not lay out a block of this many timelines while it is off the screen. */
const BLOCK = 100;

function byType(records: readonly Disruption[]): Markup {
  const groups = [...groupBy(records, ({ type }) => type)].sort(([, a], [, b]) => b.length - a.length);
  type Group = (typeof groups)[number];
  const count = (title: string, has: (record: Disruption) => boolean): Column<Group> => ({
    title,
    cell: ([, members]) => members.filter(has).length,
  });
  const columns: Column<Group>[] = [
    { title: 'Type', cell: ([type]) => type },
    count('All', () => true),
    ...['Succeeded', 'Failed', 'Aborted'].map((word) => count(word, ({ outcome }) => outcome === word)),
    count('Late', ({ missedDeadlineAt }) => missedDeadlineAt !== undefined),
  ];
  return grid('counts', columns, groups);
}

function listed(title: string, records: readonly Disruption[]): Content {
  if (records.length === 0) return undefined;
  return markup`<h3>${title}: ${records.length}</h3>${foldedGrid('exceptions', EXCEPTION_COLUMNS, records.toReversed())}`;
}

function unreadableList(unreadable: readonly Unreadable[]): Content {
  if (unreadable.length === 0) return undefined;
  const columns: Column<Unreadable>[] = [
    { title: 'Record', cell: ({ name }) => name },
    { title: 'Problem', cell: ({ problem }) => problem },
  ];
  return markup`<h3>Records that cannot be read: ${unreadable.length}</h3>${foldedGrid('', columns, unreadable)}`;
}

function unrecordedList({ nodes }: Standings): Content {
  const open = nodes.filter(({ unrecorded }) => unrecorded !== undefined);
  const columns: Column<NodeStanding>[] = [NODE, POLICY, { title: 'What', cell: ({ unrecorded }) => unrecorded }];
  return open.length > 0 && markup`<h3>Not yet on record: ${open.length}</h3>${foldedGrid('doubts', columns, open)}`;
}

export function disruptionsSection({ records, unreadable }: History, standings: Standings): Markup {
  const late = records.filter(({ missedDeadlineAt }) => missedDeadlineAt !== undefined);
  const troubled = records.filter((record) => troubles(record).length > 0);
  const counts = records.length > 0 ? byType(records) : markup`<p>None is on record for this period.</p>`;
  return markup`<h2>Disruptions</h2>
${counts}${unrecordedList(standings)}${listed('Done after their deadline', late)}
${listed('Failures and overrides', troubled)}${unreadableList(unreadable)}\n`;
}

interface Timeline {
  readonly name: string;
  /** Unset if the Node is deleted. */
  readonly node?: NodeStanding;
  readonly records: readonly Disruption[];
}

function stateOf(node: NodeStanding): string {
  const facts = { Policy: node.policy, Kernel: node.kernel, 'Next kernel': node.nextKernel, Uptime: uptimeText(node) };
  return Object.entries(facts)
    .flatMap(([label, text]) => (text ? `${label}: ${text}` : []))
    .join(' · ');
}

function timeline({ name, node, records }: Timeline, scale: Scale, at: string): Markup {
  const failed = records.filter(({ outcome }) => outcome === 'Failed').length;
  const failures = failed > 0 && markup`, <b class="Failed">${failed} failed</b>`;
  const now = node ? node.standing !== 'NoDeadline' && deadlineMark(node, at) : 'deleted';
  const sum = markup`${counted(records.length, 'record')}${failures}${now && markup` · ${now}`}`;
  const row = markup`<span class="name">${name}</span>${track(scale, records, node)}<span class="sum">${sum}</span>`;
  const state = node && markup`<p>${stateOf(node)}</p>`;
  const table = records.length > 0 && grid('records', recordColumns(node?.uid), records);
  return markup`<details class="node" id="node-${name}"><summary>${row}</summary><div>${state}${table}</div></details>\n`;
}

export function timelinesSection({ records, period }: History, { nodes, at }: Standings): Content {
  if (period.from === undefined) return undefined;
  const to = Date.parse(period.to);
  const from = Date.parse(period.complete ? period.from : (records[0]?.startedAt ?? period.from));
  const scale = { from: Math.min(from, to - MINUTE), to };
  const isShort = records.length <= MAX_PRINTED_RECORDS;
  const own = groupBy(records, ({ nodeName }) => nodeName);
  const present = new Map(nodes.map((node) => [node.name, node]));
  const rows = [...new Set([...present.keys(), ...own.keys()])]
    .sort(compareNames)
    .map((name) => timeline({ name, node: present.get(name), records: own.get(name) ?? [] }, scale, at));
  const blocks = Array.from({ length: Math.ceil(rows.length / BLOCK) }, (_, index) => {
    return markup`<div class="${index > 0 && 'many'}">${rows.slice(index * BLOCK, (index + 1) * BLOCK)}</div>`;
  });
  return markup`<h2>Timelines</h2>
<p class="soft">${tally(records)}. Open a node for its records. ${!isShort && 'Only those of open nodes are printed.'}</p>
${legend()}<div class="timelines ${isShort && 'short'}"><header>${axis(scale)}</header>${blocks}</div>\n`;
}
