import { deadlineText, toMinute, uptimeText } from '../../../insight/report/phrases.js';
import { type NodeStanding, type Share, shareOf, type Standings } from '../../../insight/report/standing.js';
import { compareNames, counted } from '../../../insight/wording.js';
import { groupBy } from '../../../utils/group-by.js';
import { type Column, type Content, foldedGrid, grid, lines, type Markup, markup } from './markup.js';
import { key } from './track.js';

const PARTS = [
  ['NotDue', 'not due'],
  ['Due', 'due, and in time'],
  ['Unknown', 'not known'],
  ['Overdue', 'overdue'],
] as const;

export function nodeLink(name: string): Markup {
  return markup`<a href="#node-${name}">${name}</a>`;
}

export function deadlineMark(node: NodeStanding, at: string): Markup {
  return markup`<b class="${node.standing}">${deadlineText(node, at)}</b>`;
}

function headline({ counts, withDeadline, within, percent }: Share): Markup {
  if (percent === undefined) {
    return markup`<p>No node has a deadline, so none can be late. A RebootPolicy sets one with <code>deadline</code>.</p>`;
  }
  let start = 0;
  const parts = PARTS.map(([standing]) => {
    const [x, width] = [start, (100 * counts[standing]) / withDeadline];
    start += width;
    return markup`<rect class="${standing}" x="${x.toFixed(2)}%" width="${width.toFixed(2)}%" height="14"/>`;
  });
  const keys = PARTS.map(([standing, meaning]) =>
    key(markup`<rect class="${standing}" x="3" y="2" width="12" height="12"/>`, `${counts[standing]} ${meaning}`),
  );
  const others = counts.NoDeadline > 0 && `Not counted: ${counted(counts.NoDeadline, 'node')} with no deadline.`;
  return markup`<div class="share"><strong>${percent}%</strong><div>
<p><b>Within their deadline: ${within} of ${counted(withDeadline, 'node')}.</b> <span class="soft">${others}</span></p>
<svg class="bar" aria-hidden="true">${parts}</svg><div class="legend">${keys}</div></div></div>\n`;
}

function byPolicy(nodes: readonly NodeStanding[]): Markup {
  const groups = [...groupBy(nodes, ({ policy }) => policy ?? '(none)')]
    .sort(([a], [b]) => compareNames(a, b))
    .map(([name, members]) => ({ name, size: members.length, deadline: members[0]?.deadline, ...shareOf(members) }));
  const columns: Column<(typeof groups)[number]>[] = [
    { title: 'Policy', cell: ({ name }) => name },
    { title: 'Deadline', cell: ({ deadline }) => deadline ?? '–' },
    { title: 'Nodes', cell: ({ size }) => size },
    { title: 'Within', cell: ({ within, withDeadline }) => (withDeadline > 0 ? within : '–') },
    { title: 'Overdue', cell: ({ counts, withDeadline }) => (withDeadline > 0 ? counts.Overdue : '–') },
  ];
  return markup`<div><h3>By policy</h3>${foldedGrid('counts', columns, groups)}</div>`;
}

function byKernel(nodes: readonly NodeStanding[]): Markup {
  const groups = [...groupBy(nodes, ({ kernel }) => kernel ?? '(not known)')].sort(([a], [b]) => compareNames(b, a));
  const columns: Column<(typeof groups)[number]>[] = [
    { title: 'Kernel', cell: ([kernel]) => kernel },
    { title: 'Nodes', cell: ([, members]) => members.length },
  ];
  return markup`<div><h3>By running kernel</h3>${foldedGrid('kernels', columns, groups)}</div>`;
}

export const NODE: Column<NodeStanding> = { title: 'Node', cell: ({ name }) => nodeLink(name) };
export const POLICY: Column<NodeStanding> = { title: 'Policy', cell: ({ policy }) => policy };
const timeOf = (timestamp: string | undefined): Content => timestamp && toMinute(timestamp);

function late({ nodes, at }: Standings): Content {
  const overdue = nodes.filter(({ standing }) => standing === 'Overdue');
  const columns: Column<NodeStanding>[] = [
    NODE,
    POLICY,
    { title: 'Due since', cell: ({ dueSince }) => timeOf(dueSince) },
    { title: 'Deadline', cell: ({ deadlineAt }) => timeOf(deadlineAt) },
    { title: 'Now', cell: (node) => deadlineMark(node, at) },
    { title: 'Why', cell: ({ need, waitingFor }) => lines([...waitingFor, markup`<span class="soft">${need}</span>`]) },
  ];
  return overdue.length > 0 && markup`<h3>Overdue: ${overdue.length}</h3>${foldedGrid('late', columns, overdue)}`;
}

function doubtful({ nodes }: Standings): Content {
  const unknown = nodes.filter(({ standing }) => standing === 'Unknown');
  if (unknown.length === 0) return undefined;
  const columns: Column<NodeStanding>[] = [NODE, POLICY, { title: 'Why', cell: ({ doubt }) => doubt }];
  return markup`<h3>Not known: ${unknown.length}</h3>
<p class="soft">Nothing shows that these are up to date, so they do not count as within their deadline.</p>
${foldedGrid('doubts', columns, unknown)}`;
}

export function deadlinesSection(standings: Standings): Markup {
  const { share, nodes } = standings;
  const groups = nodes.length > 0 && markup`<div class="pair">${byPolicy(nodes)}${byKernel(nodes)}</div>`;
  return markup`<h2>Deadlines now</h2>\n${headline(share)}${late(standings)}${doubtful(standings)}${groups}\n`;
}

export function nodesSection({ nodes, at }: Standings): Content {
  const next = (kernel: string | undefined): Content => kernel && markup`<span class="soft">Next: ${kernel}</span>`;
  const columns: Column<NodeStanding>[] = [
    { title: 'Node', cell: ({ name }) => markup`<span id="node-${name}">${name}</span>` },
    POLICY,
    { title: 'Kernel', cell: ({ kernel, nextKernel }) => lines([kernel, next(nextKernel)]) },
    { title: 'Booted', cell: (node) => !node.uptimeIsMinimum && timeOf(node.bootedAt) },
    { title: 'Uptime', cell: uptimeText },
    { title: 'Deadline', cell: (node) => deadlineMark(node, at) },
  ];
  return nodes.length > 0 && markup`<h2>Nodes</h2>\n${grid('nodes', columns, nodes)}`;
}
