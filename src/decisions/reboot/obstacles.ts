import type { Node, Pod } from '../../api/builtin.js';
import { describeFaults } from '../../api/fault.js';
import { bootIdOf, isReady } from '../../api/node.js';
import { daemonSetOf, ignoresCordon, isFinished, isMirrorPod } from '../../api/pod.js';
import { IGNORE_LABEL, KuredAnnotation } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { keyOf } from '../../utils/kube-object.js';
import { printable, shortList, truncate } from '../../utils/text.js';
import { NO_REPORT } from '../agent-presence.js';
import { freezeTerms } from '../calendar/freezes.js';
import { localTime } from '../calendar/local-time.js';
import { matches } from '../selector.js';
import { isIgnored } from './availability.js';
import {
  drains,
  type DueWork,
  dueWorkOf,
  mustRebootInstead,
  needsAgent,
  policyOfWork,
  rebootLoop,
  reportOf,
} from './due-work.js';
import type { Cause, StartFacts, NodeFacts } from './facts.js';
import { holdMessage } from './hold.js';
import { isInService, whyDown } from './in-service.js';
import { isLeaving } from './neighbours.js';
import type { PodSelector, Policy } from './policy.js';
import { stageHold } from './stages/hold.js';
import { hasCome, timeOf } from './time.js';

type MaybeCause = Cause | false | undefined;

const present = (causes: readonly MaybeCause[]): Cause[] => causes.filter((cause) => !!cause);

export function podNames(pods: readonly Pod[]): string {
  return shortList(pods.map(({ metadata }) => keyOf(metadata)));
}

/** The pods that match one of the selectors and may still be running. */
export function livePods(pods: readonly Pod[], selectors: readonly PodSelector[]): Pod[] {
  return pods.filter(
    (pod) =>
      !isFinished(pod) &&
      pod.status?.phase !== 'Unknown' &&
      selectors.some(({ selector }) => matches(selector, pod.metadata.labels)),
  );
}

/** The end of the present open period; undefined while the schedule is closed. */
export function openUntil({ calendar }: Policy, dueWork: Pick<DueWork, 'request'>, now: number): number | undefined {
  if (dueWork.request?.ignoreSchedule) return Infinity;
  const period = calendar?.periodAt(now);
  return period && hasCome(period.start, now) && !hasCome(period.end, now) ? period.end : undefined;
}

export function scheduleObstacle(policy: Policy, dueWork: DueWork, now: number): Cause | undefined {
  if (!policy.calendar || openUntil(policy, dueWork, now) !== undefined) return undefined;
  const next = policy.calendar.periodAt(now);
  const { timeZone } = policy.spec.schedule;
  const opens = next ? `the next window opens at ${localTime(next.start, timeZone)}` : 'no window lies ahead';
  const freeze = policy.calendar.freezeAt(now);
  if (freeze) return { reason: 'Freeze', message: `Frozen ${freezeTerms(freeze)}; ${opens}` };
  return { reason: 'Window', message: `Outside the windows of policy ${policy.name}; ${opens}` };
}

function policyObstacles(policy: Policy | undefined, { request }: DueWork): MaybeCause[] {
  if (!policy) return [{ reason: 'NoPolicy', message: 'No RebootPolicy selects this node' }];
  const { name, paused, halted } = policy;
  // What does not wait for `after` need not wait for its faults.
  const faults = policy.faults.filter(({ path }) => !(request && path.startsWith('spec.after')));
  return [
    faults.length > 0 && {
      reason: 'PolicyInvalid',
      message: truncate(`Policy ${name} cannot be evaluated: ${describeFaults(faults)}`, 1024),
    },
    paused && { reason: 'Paused', message: `Policy ${name} is paused` },
    halted && { reason: 'Halted', message: `Policy ${name} has halted after too many failures in a row` },
  ];
}

export const SILENT_NODE: Cause = {
  reason: 'NodeNotReady',
  message: 'The node may be dead: its kubelet has stopped renewing its Lease',
};

/** A drain is not undone for a Lease that may only have stalled. */
function isSilentAtStart({ status: { health, work } }: NodeFacts): boolean {
  return health?.silence !== undefined && (work?.step ?? 'Confirming') === 'Confirming';
}

function healthObstacles(facts: NodeFacts, { request, isMaintenance }: DueWork): MaybeCause[] {
  const { health, work } = facts.status;
  const cure = `When it is mended, run: rekindle release ${facts.node.metadata.name}`;
  return [
    health?.quarantine && !request && { reason: 'Quarantined', message: `The node is quarantined. ${cure}` },
    isSilentAtStart(facts) && !work?.repair && !health?.repair && !isMaintenance && SILENT_NODE,
  ];
}

export function strandedCause({ metadata }: Node, pods: readonly Pod[]): Cause {
  const cure = `Bring it back, or run: rekindle fence now ${metadata.name} --leave-off`;
  const message = `The node is down, and pod ${podNames(pods)} may still be running on it. ${cure}`;
  return { reason: 'NodeNotReady', message };
}

/**
 * A node that is down may go into maintenance once it has no pods. Until then nobody can tell that they have stopped, and
 * the maintenance would keep off the fence that lets them move.
 */
function strandedPods(facts: StartFacts, policy: Policy): MaybeCause {
  const { node, status, pods } = facts;
  if (isReady(node) && !isSilentAtStart(facts)) return undefined;
  const wasDrained = status.work?.maintenance && status.work.claimed;
  const stranded = pods.filter(
    (pod) =>
      !(isFinished(pod) || isMirrorPod(pod) || daemonSetOf(pod) !== undefined || (wasDrained && ignoresCordon(pod))) &&
      (!policy.podsToDrain || matches(policy.podsToDrain, pod.metadata.labels)),
  );
  return stranded.length > 0 && strandedCause(node, stranded);
}

function nodeObstacles(facts: NodeFacts, dueWork: DueWork): MaybeCause[] {
  const { isRepair, isMaintenance } = dueWork;
  const { node, spec } = facts;
  return [
    spec.hold && { reason: 'Held', message: holdMessage(spec) },
    isIgnored(node) && { reason: 'Ignored', message: `The node is labelled ${IGNORE_LABEL}=true` },
    isLeaving(node) && { reason: 'NodeLeaving', message: 'The Node is being removed' },
    // After a failed restart, the reboot is the cure for not being Ready.
    !isInService(facts) &&
      !mustRebootInstead(facts) &&
      !(isRepair ?? isMaintenance) && { reason: 'NodeNotReady', message: `The node ${whyDown(facts)}` },
    !reportOf(facts) && needsAgent(dueWork) && { reason: 'Agent', message: NO_REPORT },
  ];
}

function pastObstacles(facts: NodeFacts, dueWork: DueWork, now: number): MaybeCause[] {
  const { failure, backOff, history } = facts.status;
  const timeZone = facts.policy?.spec.schedule.timeZone;
  const failed = rebootLoop(facts, dueWork) ?? (dueWork.request ? undefined : failure?.message);
  const isNewRequest =
    dueWork.request && dueWork.request.id !== history?.findLast(({ type }) => type !== 'Fence')?.requestId;
  return [
    failed !== undefined && { reason: 'Failed', message: failed },
    backOff &&
      !isNewRequest &&
      !hasCome(backOff.until, now) && {
        reason: 'BackOff',
        message: `${backOff.message}. The next attempt is at ${localTime(timeOf(backOff.until), timeZone)}`,
      },
  ];
}

/** Others who are at work on this node. */
export function rivals(
  { node, status, remediations, foreignLease }: StartFacts,
  now: number,
  dueWork?: DueWork,
): Cause[] {
  const { fence } = status.health ?? {};
  // A machine that stays dead after its fence is the very one that somebody must work on.
  const isSpent = dueWork?.isMaintenance && fence?.cycled;
  const ofHealth = fence && fence.bootId === bootIdOf(node) && !isSpent ? [fence] : [];
  const refs = [...remediations.filter(isUnfinished).map(({ metadata }) => metadata), ...ofHealth];
  const unfinished = [...new Set(refs.map(keyOf))];
  return present([
    unfinished.length > 0 && { reason: 'Remediation', message: `Being fenced by ${shortList(unfinished)}` },
    foreignLease && !hasCome(foreignLease.until, now) && { reason: 'NodeLease', message: foreignLease.description },
  ]);
}

function kuredObstacle({ kuredLocks }: StartFacts, now: number): MaybeCause {
  const lock = kuredLocks.find(({ until }) => !hasCome(until, now));
  const cure = `If it is stuck, remove the annotation ${KuredAnnotation.Lock} there`;
  return lock && { reason: 'KuredLock', message: `${lock.description}. ${cure}` };
}

function blockers({ pods, podsProblem, alerts, status }: StartFacts, policy: Policy): MaybeCause[] {
  const blocking = livePods(pods, policy.blockingPods);
  return [
    blocking.length > 0 && { reason: 'BlockingPod', message: `Blocked by pod ${podNames(blocking)}` },
    !status.work &&
      podsProblem !== undefined && { reason: 'BlockingPod', message: `Cannot look for blocking pods: ${podsProblem}` },
    ...alerts.map((message): Cause => ({ reason: 'Prometheus', message })),
  ];
}

export function checkFailure(facts: NodeFacts): Cause | undefined {
  const error = reportOf(facts)?.error;
  return error === undefined ? undefined : { reason: 'CheckFailed', message: `The check failed: ${printable(error)}` };
}

export function busyHost(facts: NodeFacts): Cause | undefined {
  const { busy, busyError } = reportOf(facts) ?? {};
  if (busyError !== undefined)
    return { reason: 'CheckFailed', message: `Cannot tell whether the host is busy: ${printable(busyError)}` };
  return busy === undefined ? undefined : { reason: 'HostBusy', message: `The host is busy: ${printable(busy)}` };
}

export function drainObstacle({ cannotDrain }: StartFacts, { actions }: DueWork): Cause | undefined {
  const message =
    'The controller runs with --drain=false, so it may not drain the node. ' +
    'Set the chart value controller.allowDrain or agent.enabled';
  return cannotDrain && drains(actions) ? { reason: 'NoDrain', message } : undefined;
}

/** Every reason why this node, taken by itself, may not be worked on now. The slot loop judges the rest of the fleet. */
export function obstacles(facts: StartFacts, dueWork: DueWork, now: number): Cause[] {
  const policy = policyOfWork(facts, dueWork);
  return present([
    ...policyObstacles(policy, dueWork),
    ...nodeObstacles(facts, dueWork),
    ...healthObstacles(facts, dueWork),
    dueWork.isMaintenance && policy && strandedPods(facts, policy),
    // Work in hand waits for the host, and is not given up.
    !facts.status.work && needsAgent(dueWork) && busyHost(facts),
    ...pastObstacles(facts, dueWork, now),
    ...rivals(facts, now, dueWork),
    kuredObstacle(facts, now),
    ...stageHold(facts, dueWork, now).causes,
    policy && scheduleObstacle(policy, dueWork, now),
    ...(policy && !dueWork.request?.force ? blockers(facts, policy) : []),
    drainObstacle(facts, dueWork),
    facts.dryRun && { reason: 'DryRun', message: 'The controller runs with --dry-run, and starts nothing' },
  ]);
}

export function mayStart(facts: StartFacts, now: number): boolean {
  const dueWork = dueWorkOf(facts);
  return dueWork !== undefined && !facts.loading && !facts.deleted && obstacles(facts, dueWork, now).length === 0;
}
