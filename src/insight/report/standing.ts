import { bootIdOf, kernelOf } from '../../api/node.js';
import { missingAgent, NO_REPORT } from '../../decisions/agent-presence.js';
import { deadlineOf, leftOnOldKernel } from '../../decisions/reboot/deadline.js';
import { checkedPlan, hostWorkOf, reportOf } from '../../decisions/reboot/due-work.js';
import type { NodeFacts } from '../../decisions/reboot/facts.js';
import { isSound } from '../../decisions/reboot/policy.js';
import { SECOND } from '../../utils/duration.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { clusterFacts, type ClusterObjects } from '../cluster-facts.js';
import { needOf } from '../need.js';
import { compareNames, counted } from '../wording.js';

// These types are what `report --nodes -o json` prints, so their fields are public.

/** The worst first. `Due` and `NotDue` are within the deadline. */
const STANDINGS = ['Overdue', 'Unknown', 'Due', 'NotDue', 'NoDeadline'] as const;
export type Standing = (typeof STANDINGS)[number];

export interface NodeStanding {
  readonly name: string;
  readonly uid: string;
  readonly policy?: string;
  readonly kernel?: string;
  /** Set if the next boot is expected to run another one. */
  readonly nextKernel?: string;
  readonly bootedAt?: string;
  readonly uptimeSeconds?: number;
  /** The boot is older than `bootedAt` by an unknown time. */
  readonly uptimeIsMinimum?: true;
  readonly standing: Standing;
  /** Why the standing is `Unknown`. */
  readonly doubt?: string;
  /** The policy's `deadline`. */
  readonly deadline?: string;
  readonly dueSince?: string;
  readonly deadlineAt?: string;
  /** Why the node is due. */
  readonly need?: string;
  readonly waitingFor: readonly string[];
  /** What has happened to it, or is happening, and has no record yet. */
  readonly unrecorded?: string;
}

export interface Share {
  readonly counts: Readonly<Record<Standing, number>>;
  readonly withDeadline: number;
  readonly within: number;
  /** Rounded down, so that 100 means all. Unset if no node has a deadline. */
  readonly percent?: number;
}

export interface Standings {
  readonly at: string;
  readonly share: Share;
  /** The worst first. */
  readonly nodes: readonly NodeStanding[];
}

/** Why a node with no deadline running cannot be called up to date. Silence is no proof. */
function doubtOf(facts: NodeFacts): string | undefined {
  const { status } = facts;
  if (status.downSince !== undefined) return 'The node is down';
  const [missing, report] = [missingAgent(status), reportOf(facts)];
  if (missing) return missing.message;
  if (!report) return NO_REPORT;
  if (!checkedPlan(facts)) return `The agent's check fails: ${report.error ?? 'it gives no answer'}`;
  return hostWorkOf(facts) ? 'It is due, but the controller has not noted since when' : undefined;
}

type Verdict = Pick<NodeStanding, 'standing' | 'doubt' | 'deadline' | 'dueSince' | 'deadlineAt'>;

function verdictOf(facts: NodeFacts, now: number): Verdict {
  const { policy, status } = facts;
  const { dueSince } = status;
  if (policy && !isSound(policy, 'spec.deadline')) {
    return { standing: 'Unknown', doubt: `The deadline of policy ${policy.name} is not valid`, dueSince };
  }
  if (!policy?.ms.deadline) return { standing: 'NoDeadline', dueSince };
  const { deadline } = policy.spec;
  const running = deadlineOf(status, policy, now);
  if (running) {
    const times = { dueSince: toTimestamp(running.since), deadlineAt: toTimestamp(running.at) };
    return { standing: running.overdue ? 'Overdue' : 'Due', deadline, ...times };
  }
  const doubt = doubtOf(facts);
  return { standing: doubt === undefined ? 'NotDue' : 'Unknown', doubt, deadline };
}

function uptimeOf(facts: NodeFacts, now: number): Pick<NodeStanding, 'bootedAt' | 'uptimeSeconds' | 'uptimeIsMinimum'> {
  const noted = facts.status.uptime?.bootId === bootIdOf(facts.node) ? facts.status.uptime : undefined;
  const reported = parseTimestamp(reportOf(facts)?.bootedAt);
  const booted = reported ?? parseTimestamp(noted?.since);
  if (booted === undefined) return {};
  return {
    bootedAt: toTimestamp(booted),
    uptimeSeconds: Math.max(0, Math.floor((now - booted) / SECOND)),
    uptimeIsMinimum: (reported === undefined && noted?.source === 'FirstSeen') || undefined,
  };
}

function unrecordedOf({ status: { phase = 'Idle', work, failure, records } }: NodeFacts): string | undefined {
  const unwritten = records?.unwritten?.length ?? 0;
  const parts = [
    (work !== undefined || phase === 'Fencing') && [phase, failure?.message ?? work?.reason].filter(Boolean).join(': '),
    records?.lastBoot?.unrecorded && 'A boot that nobody ordered',
    unwritten > 0 && `${counted(unwritten, 'record')} waiting to be written`,
  ];
  return parts.filter(Boolean).join('; ') || undefined;
}

function standingOf(facts: NodeFacts, now: number): NodeStanding {
  const { node, spec, status, policy } = facts;
  const { running, next } = reportOf(facts)?.kernel ?? {};
  const kernel = running ?? kernelOf(node);
  const causes = status.waitingFor ?? (status.failure ? [status.failure] : []);
  return {
    name: node.metadata.name,
    uid: node.metadata.uid,
    policy: policy?.name,
    kernel,
    nextKernel: next === kernel ? undefined : next,
    ...uptimeOf(facts, now),
    ...verdictOf(facts, now),
    need: needOf({ metadata: node.metadata, spec, status }),
    waitingFor: [...causes.map(({ message }) => message), leftOnOldKernel(status) ?? []].flat(),
    unrecorded: unrecordedOf(facts),
  };
}

export function shareOf(nodes: readonly NodeStanding[]): Share {
  const counts = { Overdue: 0, Unknown: 0, Due: 0, NotDue: 0, NoDeadline: 0 };
  for (const { standing } of nodes) counts[standing]++;
  const [withDeadline, within] = [nodes.length - counts.NoDeadline, counts.Due + counts.NotDue];
  const percent = withDeadline > 0 ? Math.floor((1000 * within) / withDeadline) / 10 : undefined;
  return { counts, withDeadline, within, percent };
}

function byStanding(a: NodeStanding, b: NodeStanding): number {
  const rank = ({ standing }: NodeStanding): number => STANDINGS.indexOf(standing);
  const end = ({ deadlineAt }: NodeStanding): number => parseTimestamp(deadlineAt) ?? 0;
  return rank(a) - rank(b) || end(a) - end(b) || compareNames(a.name, b.name);
}

export function standings(objects: ClusterObjects, now: number): Standings {
  const nodes = clusterFacts(objects).nodes.map((facts) => standingOf(facts, now));
  return { at: toTimestamp(now), share: shareOf(nodes), nodes: nodes.sort(byStanding) };
}

export function shareSentence({ counts, withDeadline, within, percent }: Share): string {
  if (percent === undefined) {
    return counts.NoDeadline === 0
      ? 'The cluster has no nodes.'
      : 'No node has a deadline. Set `deadline` in a RebootPolicy.';
  }
  return [
    `Within their deadline: ${within} of ${counted(withDeadline, 'node')} (${percent}%).`,
    counts.Overdue > 0 && `Overdue: ${counts.Overdue}.`,
    counts.Unknown > 0 && `Not known: ${counts.Unknown}.`,
    counts.NoDeadline > 0 && `Not counted: ${counts.NoDeadline} with no deadline.`,
  ]
    .filter(Boolean)
    .join(' ');
}
