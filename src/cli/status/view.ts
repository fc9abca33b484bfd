import { localTime } from '../../decisions/calendar/local-time.js';
import { holdTerms } from '../../decisions/reboot/hold.js';
import { timeOf } from '../../decisions/reboot/time.js';
import { type FenceSummary, isLeftUnfenced } from '../../insight/fence-summary.js';
import { NODE_STATES, type NodeState } from '../../insight/node-state.js';
import {
  isUneventful,
  type NodeSummary,
  type Overview,
  type PolicySummary,
  withHolderNames,
} from '../../insight/overview.js';
import { age, counted, roughly } from '../../insight/wording.js';
import { compareText, truncate } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { CommandWriter } from '../cluster/session.js';
import {
  type Cell,
  headings,
  type Line,
  paragraph,
  sections,
  type Span,
  table,
  type Tone,
} from '../terminal/layout.js';
import { dryRunTable, healthPolicyTable, healthSpan } from './health-view.js';
import { stageTable } from './stage-view.js';

const MAX_ROWS = 20;
const FEW_ROWS = 10;
/** In a table on a terminal. `explain` and `-o wide` give the whole text. */
const MAX_DETAIL_LENGTH = 500;

interface ViewOptions {
  readonly now: number;
  readonly width: number;
  readonly wide?: boolean;
  readonly all?: boolean;
}

const TROUBLES: readonly NodeState[] = [
  'Fencing',
  'Failed',
  'FenceFailed',
  'Off',
  'Down',
  'Silent',
  'Ill',
  'Quarantined',
  'NoAgent',
];

export function stateSpan(state: NodeState): Span {
  const tones: Partial<Record<NodeState, Tone>> = { Idle: 'dim', Pending: 'yellow', Maintenance: 'cyan' };
  return { text: state, tone: TROUBLES.includes(state) ? 'red' : (tones[state] ?? 'green') };
}

export function stateSince({ state, phase, since, downSince, missingAgent, health }: NodeSummary): string | undefined {
  return state === phase ? since : (downSince ?? health?.since ?? missingAgent?.since ?? since);
}

export function powerSpan(text: string | undefined, prefix = ''): Span | undefined {
  return text === undefined ? undefined : { text: prefix + text, tone: 'yellow' };
}

/** A message ends with what to do or when, so it is its middle that goes. */
function shortened(text: string, limit: number): string {
  return text.length <= limit ? text : `${truncate(text, limit / 2)} ${text.slice(-limit / 2).replace(/^\S* /, '')}`;
}

function fenceSpan(fence: FenceSummary, all: readonly FenceSummary[]): Span {
  const { remediation, state, message, downAgain, calledOff } = fence;
  if (calledOff) return { text: 'The fence was called off. Its remediation goes once the power is known to be on' };
  if (downAgain && !isLeftUnfenced(all)) return { text: `Earlier outage: ${remediation}`, tone: 'dim' };
  if (downAgain) {
    const advice = `To fence it, delete remediation ${remediation} and create another`;
    return { text: `Down again: It came back after its last fence, and is not fenced now. ${advice}`, tone: 'red' };
  }
  const words = { InProgress: 'Fencing', Waiting: 'The fence waits', Succeeded: 'Fenced', Failed: 'The fence failed' };
  return { text: `${words[state]}: ${message}`, tone: state === 'Failed' ? 'red' : undefined };
}

/** `all` are the fences of its node. */
export function fenceSpans(fence: FenceSummary, all: readonly FenceSummary[]): Span[] {
  const { lastError, hint, downAgain, message } = fence;
  const error = lastError && !message.includes(lastError) ? [{ text: `Last error: ${lastError}` }] : [];
  return [fenceSpan(fence, all), ...error, ...(hint && !downAgain ? [{ text: hint, tone: 'yellow' } as const] : [])];
}

function whyDown({ networkUnavailable }: NodeSummary): string {
  return networkUnavailable ? 'NetworkUnavailable' : 'Not Ready';
}

function outageDetails({ fences = [], power }: NodeSummary): (Span | undefined)[] {
  return [
    ...fences.flatMap((fence) => [...fenceSpans(fence, fences), powerSpan(fence.power, 'Power: ')]),
    powerSpan(power, 'Power: '),
  ];
}

function agentDetails({ missingAgent, checkError, waitingFor }: NodeSummary): (Span | false | undefined)[] {
  const isSaid = (text: string): boolean => waitingFor.some(({ message }) => message.includes(text));
  return [
    missingAgent && !isSaid(missingAgent.message) && { text: `Agent: ${missingAgent.message}`, tone: 'red' },
    checkError !== undefined &&
      !waitingFor.some(({ reason }) => reason === 'CheckFailed') && {
        text: `CheckFailed: ${checkError}`,
        tone: 'yellow',
      },
  ];
}

function overdueSpan({ overdue, deadline }: NodeSummary): Span | undefined {
  return overdue ? { text: `Overdue: Its deadline was ${localTime(timeOf(deadline))}`, tone: 'red' } : undefined;
}

function details(node: NodeSummary): Span[] {
  const { failure, waitingFor, downSince, phase, held, need } = node;
  const waitsFor = (reason: string): boolean => waitingFor.some((cause) => cause.reason === reason);
  const isResting = phase === 'Idle' || phase === 'Pending';
  const said: (Span | false | undefined)[] = [
    failure && !waitsFor('Failed') && { text: `${failure.reason}: ${failure.message}`, tone: 'red' },
    overdueSpan(node),
    node.health && node.health.reason !== 'Fencing' && healthSpan(node.health),
    ...outageDetails(node),
    node.maintenance && { text: node.maintenance.reason },
    isResting && downSince !== undefined && !waitsFor('NodeNotReady') && { text: whyDown(node), tone: 'red' },
    ...waitingFor.map(({ reason, message }) => ({ text: `${reason}: ${message}` })),
    ...agentDetails(node),
    node.alsoDue !== undefined && { text: `Also due: ${node.alsoDue}` },
    held && !waitsFor('Held') && { text: ['Held', holdTerms(node)].filter(Boolean).join(': ') },
  ];
  const spans = said.filter((span) => typeof span === 'object');
  return spans.length === 0 && need ? [{ text: need, tone: 'dim' }] : spans;
}

/** For output that cannot be redrawn. It holds no age, so it changes only when the node does. */
export function changeLine(node: NodeSummary): Line {
  return [
    `${node.name}  ${node.state}  ${details(node)
      .map(({ text }) => text)
      .join('; ')}`,
  ];
}

export function nodeTable(nodes: readonly NodeSummary[], { now, width, wide }: ViewOptions): Line[] {
  if (nodes.length === 0) return [];
  const limit = width === Infinity ? Infinity : MAX_DETAIL_LENGTH;
  const rows = nodes.map((node): Cell[] => [
    node.name,
    stateSpan(node.state),
    age(stateSince(node), now) || '-',
    ...(wide ? [node.policy, age(node.lastRebootAt, now), node.plan?.join(', ')].map((text) => text || '-') : []),
    details(node).map(({ text, tone }) => ({ text: shortened(text, limit), tone })),
  ]);
  return table(
    [headings('NODE', 'PHASE', 'FOR', ...(wide ? ['POLICY', 'REBOOTED', 'PLAN'] : []), 'DETAIL'), ...rows],
    width,
  );
}

function windowText({ nextWindow }: PolicySummary, now: number): string {
  if (!nextWindow) return '-';
  const change = parseTimestamp(nextWindow.open ? nextWindow.end : nextWindow.start);
  if (change === undefined) return nextWindow.open ? 'open' : 'closed';
  return `${nextWindow.open ? 'closes' : 'opens'} in ${roughly(change - now)}`;
}

function policyTable(policies: readonly PolicySummary[], { now, width }: ViewOptions): Line[] {
  if (policies.length === 0) return [];
  const tones = { Active: 'green', Paused: 'yellow', Halted: 'red', Invalid: 'red' } as const;
  const rows = policies.map((policy): Cell[] => [
    policy.name,
    { text: policy.state, tone: tones[policy.state] },
    String(policy.nodes ?? '-'),
    String(policy.due ?? '-'),
    policy.slots === undefined ? '-' : `${policy.unavailable ?? 0} of ${policy.slots}`,
    windowText(policy, now),
  ]);
  return table([headings('POLICY', 'STATE', 'NODES', 'DUE', 'SLOTS USED', 'WINDOW'), ...rows], width);
}

/** The nodes that got no row, counted by phase and reasons. */
function groupTable(nodes: readonly NodeSummary[], width: number): Line[] {
  const groups = new Map<string, { readonly first: NodeSummary; readonly reasons: string; count: number }>();
  for (const node of nodes.filter((each) => !isUneventful(each))) {
    const reasons = [
      ...new Set(details(node).flatMap(({ text, tone }) => (tone === 'dim' ? [] : text.split(':', 1)))),
    ].join(', ');
    const group = groups.get(`${node.state} ${reasons}`) ?? { first: node, reasons, count: 0 };
    groups.set(`${node.state} ${reasons}`, group);
    group.count++;
  }
  const rows = [...groups.values()]
    .sort((a, b) => b.count - a.count || compareText(a.reasons, b.reasons))
    .map(({ first, reasons, count }) => [
      String(count),
      stateSpan(first.state),
      `${reasons} (${count > 1 ? 'such as ' : ''}${first.name})`,
    ]);
  return rows.length > 0 ? table([headings('MORE', 'PHASE', 'DETAIL'), ...rows], width) : [];
}

function totals(nodes: readonly NodeSummary[]): string {
  if (nodes.length === 0) return 'No nodes. If there should be some, check that the controller is running.';
  const counts = NODE_STATES.flatMap((state) => {
    const { length } = nodes.filter((node) => node.state === state);
    return length > 0 ? `${length} ${state}` : [];
  });
  return `${counted(nodes.length, 'node')}: ${counts.join(', ')}`;
}

/** A small cluster is shown whole; of a large one, the nodes that matter most. */
function shownCount(nodes: readonly NodeSummary[], { all, wide }: ViewOptions): number {
  if (all || wide || nodes.length <= MAX_ROWS) return nodes.length;
  const eventful = nodes.findLastIndex((node) => !isUneventful(node)) + 1;
  return eventful <= MAX_ROWS ? eventful : FEW_ROWS;
}

export function statusView(
  { warnings, policies, stages, healthPolicies, nodes }: Overview,
  options: ViewOptions,
  command: CommandWriter,
): Line[] {
  const { width } = options;
  const shown = shownCount(nodes, options);
  const stuck = nodes.find(
    ({ state, waitingFor, fences }) =>
      waitingFor.some(({ reason }) => reason !== 'Boot') || TROUBLES.includes(state) || fences,
  );
  const policyOf = (node: NodeSummary): PolicySummary | undefined => policies.find(({ name }) => name === node.policy);
  const rows = nodes.slice(0, shown).map((node) => withHolderNames(node, policyOf(node)));
  const hints = [
    ...(shown < nodes.length ? [`Every node: ${command('rekindle', 'status', '--all')}`] : []),
    ...(stuck && !options.wide ? [`To see why, and what to do: ${command('rekindle', 'explain', stuck.name)}`] : []),
  ];
  return sections(
    warnings.flatMap((text) => paragraph({ text, tone: 'red' }, width, '! ')),
    policyTable(policies, options),
    stageTable(stages, options.now, width),
    healthPolicyTable(healthPolicies, width),
    dryRunTable(healthPolicies, options.now, width),
    nodeTable(rows, options),
    groupTable(nodes.slice(shown), width),
    [...paragraph(totals(nodes), width), ...hints.map((text): Line => [{ text, tone: 'dim' }])],
  );
}
