import { expectedMs, isInMaintenance } from '../api/maintenance-state.js';
import type { WaitReason } from '../api/reboot-vocabulary.js';
import { type Estimate, estimate, type WorkType } from '../decisions/forecast-estimate.js';
import { forecastInStages } from '../decisions/forecast-stages.js';
import type { ForecastNode } from '../decisions/forecast.js';
import { dueWorkOf, isForMaintenance, pendingRequest, reboots } from '../decisions/reboot/due-work.js';
import type { NodeFacts } from '../decisions/reboot/facts.js';
import { DEFAULT_POLICY, type Policy, slotCount } from '../decisions/reboot/policy.js';
import { byStage } from '../decisions/reboot/stages/links.js';
import { timeOf } from '../decisions/reboot/time.js';
import { MINUTE } from '../utils/duration.js';
import { compareText } from '../utils/text.js';
import { parseTimestamp, toSecondTimestamp } from '../utils/timestamp.js';
import { clusterFacts, type ClusterObjects } from './cluster-facts.js';
import { type DeadlineOutlook, deadlineOutlook, whenUpTooLong } from './forecast-deadlines.js';
import { maintenanceEndsAt } from './maintenance.js';
import type { Cause } from './overview.js';
import type { StageSummary } from './stages.js';
import { roughly } from './wording.js';

// An outlook is what `-o json` prints, so its fields are public.

export interface PlannedTurn {
  readonly name: string;
  readonly policy: string;
  readonly start: string;
  readonly end: string;
  readonly inProgress: boolean;
  readonly maintenance?: true;
  /** Set if it has to wait for the soak of its canaries. */
  readonly soakEndsAt?: string;
  /** The open period in which it starts. Either bound is unset if it is out of sight. */
  readonly window?: { readonly start?: string; readonly end?: string };
}

export interface PolicyOutlook {
  readonly name: string;
  readonly timeZone: string;
  readonly slots: number;
  readonly rebootSeconds: number;
  /** The number of past reboots behind `rebootSeconds`. 0: it is a guess. */
  readonly samples: number;
  readonly after?: StageSummary['after'];
}

export interface Outlook extends DeadlineOutlook {
  readonly policies: readonly PolicyOutlook[];
  readonly nodes: readonly PlannedTurn[];
  readonly blocked: readonly (Cause & { readonly name: string; readonly policy?: string })[];
}

interface Lane {
  readonly policy: Policy;
  readonly slots: number;
  readonly usual: Readonly<Record<WorkType, Estimate>>;
}

interface Member extends ForecastNode {
  /** Why nobody can tell when it will be done. */
  readonly blocker?: Cause;
}

/** These waits are played forward. For the others a person or a workload must act, and nobody knows when. */
const QUEUEING: ReadonlySet<string> = new Set<WaitReason>([
  ...(['Window', 'Freeze', 'BackOff', 'Stage', 'Soak'] as const),
  ...(['Budget', 'Topology', 'MaxNotReady', 'ControlPlane'] as const),
]);

/** Work that goes well waits for these too. */
const ROUTINE: ReadonlySet<string> = new Set<WaitReason>([
  ...(['Agent', 'Delay', 'Boot', 'Verify'] as const),
  ...(['Eviction', 'Migration', 'Surge', 'Volumes'] as const),
]);

function laneOf(policy: Policy, nodes: readonly NodeFacts[]): Lane {
  const members = nodes.filter((node) => node.policy === policy);
  const history = members.flatMap(({ status }) => status.history ?? []);
  const usual = {
    Reboot: estimate(history, 'Reboot'),
    Apply: estimate(history, 'Apply'),
    Maintenance: estimate(history, 'Maintenance'),
  };
  return { policy, usual, slots: slotCount(policy, members.length) };
}

function estimateFor(facts: NodeFacts, lane: Lane | undefined): Estimate {
  const { status } = facts;
  const actions = status.work?.actions ?? status.plannedActions;
  const type = isForMaintenance(facts) ? 'Maintenance' : actions && !reboots(actions) ? 'Apply' : 'Reboot';
  const own = estimate(status.history ?? [], type);
  const usual = own.samples > 0 ? own : (lane?.usual[type] ?? own);
  const saidMs = type === 'Maintenance' ? expectedMs(status.maintenance?.expectedDuration) : undefined;
  return saidMs === undefined ? usual : { ...usual, totalMs: usual.drainMs + saidMs };
}

/** Only its requesters know when it ends. If they have not said, earlier maintenances may tell. */
function inMaintenance(facts: NodeFacts, { totalMs, samples }: Estimate, now: number): Member {
  const said = maintenanceEndsAt(facts.status);
  const end = said === Infinity && samples > 0 ? timeOf(facts.status.work?.startedAt, totalMs) : said;
  if (now < end && end < Infinity) return { facts, workEnd: end };
  const message = said < Infinity ? 'it is past its expectedDuration' : 'its requests have no expectedDuration';
  return { facts, blocker: { reason: 'Maintenance', message } };
}

/** However long the maintenance took, its return is like that from a reboot. */
function returning(facts: NodeFacts, reboot: Estimate, now: number): Member {
  const { work, waitingFor = [] } = facts.status;
  const takenMs = now - timeOf(work?.handedBackAt);
  if (takenMs < reboot.totalMs + MINUTE) return { facts, workEnd: now + MINUTE };
  return { facts, blocker: waitingFor[0] ?? { reason: 'Slow', message: `its return has taken ${roughly(takenMs)}` } };
}

/** Nothing tells when a node that is down comes back, but the word of those who have it. */
function openEnd({ node, status }: NodeFacts, stranded: ReadonlySet<string>): Cause | undefined {
  if (stranded.has(node.metadata.name)) {
    return { reason: 'Maintenance', message: 'a run of `maintain` has stopped, and left it in maintenance' };
  }
  if (!status.work || status.downSince === undefined || maintenanceEndsAt(status) < Infinity) return undefined;
  return { reason: 'Maintenance', message: 'it is down, and nothing tells when it will be back' };
}

function atWork(facts: NodeFacts, { totalMs }: Estimate, now: number): Member {
  const { work, waitingFor = [] } = facts.status;
  const started = parseTimestamp(work?.startedAt) ?? now;
  const pauseEnd = waitingFor.some(({ reason }) => reason === 'Delay') ? parseTimestamp(work?.deadline) : undefined;
  const usualEnd = Math.max(started + totalMs, pauseEnd ?? 0);
  if (now < usualEnd + Math.max(totalMs, MINUTE))
    return { facts, workEnd: Math.max(usualEnd, now + Math.min(totalMs / 4, MINUTE)) };
  const message = `it has taken ${roughly(now - started)}, where ${roughly(totalMs)} is usual`;
  return { facts, blocker: waitingFor[0] ?? { reason: 'Slow', message } };
}

/** A hold or a pause is read from its source too, because the status follows a moment later. */
function ownObstacle({ spec, status, policy }: NodeFacts): Cause | undefined {
  const lasting = status.waitingFor?.find(({ reason }) => !QUEUEING.has(reason));
  if (lasting) return lasting;
  if (spec.hold) return { reason: 'Held', message: 'it is held' };
  if (!policy && status.health?.repair)
    return { reason: 'Budget', message: 'its repair waits for the slot that nodes with no policy share' };
  if (!policy?.calendar) return { reason: 'NoPolicy', message: 'no valid policy selects it' };
  const stoppages = { Invalid: policy.faults.length > 0, Halted: policy.halted, Paused: policy.paused };
  const [reason] = Object.entries(stoppages).find(([, applies]) => applies) ?? [];
  return reason === undefined ? undefined : { reason, message: `policy ${policy.name} starts nothing` };
}

function withWork(facts: NodeFacts, lane: Lane | undefined, now: number): Member {
  const { work, waitingFor = [] } = facts.status;
  if (isInMaintenance(work)) return inMaintenance(facts, estimateFor(facts, lane), now);
  const lasting = waitingFor.find(({ reason }) => !ROUTINE.has(reason));
  if (lasting) return { facts, blocker: lasting };
  if (work?.handedBackAt !== undefined) return returning(facts, lane?.usual.Reboot ?? estimate([], 'Reboot'), now);
  return atWork(facts, estimateFor(facts, lane), now);
}

function memberOf(facts: NodeFacts, lane: Lane | undefined, stranded: ReadonlySet<string>, now: number): Member {
  const { failure, work, dueSince, backOff } = facts.status;
  if (failure) return { facts, blocker: { reason: 'Failed', message: failure.message } };
  const unknown = isForMaintenance(facts) ? openEnd(facts, stranded) : undefined;
  if (unknown) return { facts, blocker: unknown };
  if (work) return withWork(facts, lane, now);
  if (dueSince === undefined) return { facts };
  // The next drain will meet the same pods.
  const stuck = backOff?.reason === 'DrainTimedOut' ? { reason: backOff.reason, message: backOff.message } : undefined;
  const blocker = ownObstacle(facts) ?? stuck;
  if (blocker) return { facts, blocker };
  // A node that `maxUptime` will make due has that time ahead of it.
  const notBefore = Math.max(...[backOff?.until, dueSince].map((time) => parseTimestamp(time) ?? 0));
  const request = isForMaintenance(facts) ? dueWorkOf(facts)?.request : pendingRequest(facts);
  return { facts, wish: { notBefore, request, estimate: estimateFor(facts, lane) } };
}

function plannedTurn(facts: NodeFacts, start: number, end: number): PlannedTurn {
  const { node, policy, status } = facts;
  const period = policy?.calendar?.periodAt(start);
  const bound = (time: number): string | undefined =>
    time > 0 && time < Infinity ? toSecondTimestamp(time) : undefined;
  const window = period && period.start <= start ? { start: bound(period.start), end: bound(period.end) } : undefined;
  const times = { start: toSecondTimestamp(start), end: toSecondTimestamp(end) };
  const inProgress = status.work !== undefined;
  return {
    name: node.metadata.name,
    policy: policy?.name ?? '',
    ...times,
    inProgress,
    maintenance: isForMaintenance(facts) || undefined,
    window,
  };
}

function policyOutlook({ policy: { name, spec }, slots, usual: { Reboot } }: Lane): PolicyOutlook {
  const rebootSeconds = Math.round(Reboot.totalMs / 1000);
  return { name, timeZone: spec.schedule.timeZone, slots, rebootSeconds, samples: Reboot.samples, after: spec.after };
}

/** `stranded` are the nodes that a stopped run of `maintain` has left. */
export function outlook(objects: ClusterObjects, now: number, stranded: ReadonlySet<string> = new Set()): Outlook {
  const cluster = clusterFacts(objects);
  const foreseen = new Set<string>();
  const nodes = cluster.nodes.map((facts) => {
    const later = whenUpTooLong(facts, now);
    if (later) foreseen.add(facts.node.metadata.name);
    return later ?? (!facts.policy && isForMaintenance(facts) ? { ...facts, policy: DEFAULT_POLICY } : facts);
  });
  const policies = [
    ...cluster.policies,
    ...(nodes.some(({ policy }) => policy === DEFAULT_POLICY) ? [DEFAULT_POLICY] : []),
  ];
  const lanes = new Map(policies.map((policy) => [policy, laneOf(policy, nodes)]));
  const members = nodes.map((facts) => memberOf(facts, facts.policy && lanes.get(facts.policy), stranded, now));
  const statuses = new Map(objects.policies.map(({ metadata, status }) => [metadata.name, status]));
  const { turns, left, soakEnds } = forecastInStages({ nodes: members, policies, statuses }, now);

  const byName = new Map(nodes.map((facts) => [facts.node.metadata.name, facts]));
  const inHand = members.flatMap(({ facts, workEnd }) =>
    workEnd === undefined ? [] : plannedTurn(facts, parseTimestamp(facts.status.work?.startedAt) ?? now, workEnd),
  );
  const ahead = turns.flatMap(({ name, start, end }) => {
    const facts = byName.get(name);
    const soakEnd = soakEnds.get(name);
    const soakEndsAt = soakEnd === undefined ? undefined : toSecondTimestamp(soakEnd);
    return facts ? { ...plannedTurn(facts, start, end), soakEndsAt } : [];
  });
  const blocked = members.flatMap(({ facts, blocker }) =>
    blocker ? { name: facts.node.metadata.name, ...blocker } : [],
  );
  const planned = [...inHand, ...ahead];
  const isDue = ({ name }: { readonly name: string }): boolean => !foreseen.has(name);
  return {
    policies: [...lanes.values()]
      .filter(({ policy }) => policy.calendar)
      .map(policyOutlook)
      .sort((a, b) => compareText(a.name, b.name))
      .sort(byStage(policies)),
    nodes: planned.filter(isDue).sort((a, b) => Date.parse(a.start) - Date.parse(b.start)),
    blocked: [...blocked, ...left]
      .filter(isDue)
      .map((each) => ({ ...each, policy: byName.get(each.name)?.policy?.name })),
    ...deadlineOutlook(nodes, foreseen, new Map(planned.map((turn) => [turn.name, turn])), now),
  };
}
