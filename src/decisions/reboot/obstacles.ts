import type { Pod } from '../../api/builtin.js';
import { describeFaults } from '../../api/fault.js';
import { bootIdOf } from '../../api/node.js';
import { isFinished } from '../../api/pod.js';
import { IGNORE_LABEL, KuredAnnotation } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { keyOf } from '../../utils/kube-object.js';
import { printable, shortList, truncate } from '../../utils/text.js';
import { localTime } from '../calendar/local-time.js';
import { matches } from '../selector.js';
import { isIgnored } from './availability.js';
import {
  drains,
  type DueWork,
  dueWorkOf,
  fences,
  mustRebootInstead,
  policyOfWork,
  rebootLoop,
  reportOf,
} from './due-work.js';
import type { Cause, StartFacts, NodeFacts } from './facts.js';
import { holdMessage } from './hold.js';
import { isInService, whyDown } from './in-service.js';
import { isLeaving } from './neighbours.js';
import type { PodSelector, Policy } from './policy.js';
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
  if (freeze) return { reason: 'Freeze', message: `Frozen from ${freeze.from} until ${freeze.until}; ${opens}` };
  return { reason: 'Window', message: `Outside the windows of policy ${policy.name}; ${opens}` };
}

function policyObstacles(policy: Policy | undefined): MaybeCause[] {
  if (!policy) return [{ reason: 'NoPolicy', message: 'No RebootPolicy selects this node' }];
  const { name, faults, paused, halted } = policy;
  return [
    faults.length > 0 && {
      reason: 'PolicyInvalid',
      message: truncate(`Policy ${name} cannot be evaluated: ${describeFaults(faults)}`, 1024),
    },
    paused && { reason: 'Paused', message: `Policy ${name} is paused` },
    halted && { reason: 'Halted', message: `Policy ${name} has halted after too many failures in a row` },
  ];
}

function healthObstacles({ node, status: { health, work } }: NodeFacts, { request }: DueWork): MaybeCause[] {
  const release = `rekindle release ${node.metadata.name}`;
  // A drain is not undone for a Lease that may only have stalled.
  const isAtStart = (work?.step ?? 'Confirming') === 'Confirming';
  return [
    health?.quarantine && !request && { reason: 'Quarantined', message: `The node is quarantined until: ${release}` },
    health?.silence &&
      !work?.repair &&
      !health.repair &&
      isAtStart && { reason: 'NodeNotReady', message: 'The node is silent' },
  ];
}

function nodeObstacles(facts: NodeFacts, { actions, isRepair }: DueWork): MaybeCause[] {
  const { node, spec } = facts;
  return [
    spec.hold && { reason: 'Held', message: holdMessage(spec) },
    isIgnored(node) && { reason: 'Ignored', message: `The node is labelled ${IGNORE_LABEL}=true` },
    isLeaving(node) && { reason: 'NodeLeaving', message: 'The Node is being removed' },
    // After a failed restart, the reboot is the cure for not being Ready.
    !isInService(facts) &&
      !mustRebootInstead(facts) &&
      !isRepair && { reason: 'NodeNotReady', message: `The node ${whyDown(facts)}` },
    !reportOf(facts) &&
      !fences(actions) && { reason: 'Agent', message: 'No agent has reported from this boot of the node' },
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
export function rivals({ node, status, remediations, foreignLease }: StartFacts, now: number): Cause[] {
  const { fence } = status.health ?? {};
  const ofHealth = fence && fence.bootId === bootIdOf(node) ? [fence] : [];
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
    ...policyObstacles(policy),
    ...nodeObstacles(facts, dueWork),
    ...healthObstacles(facts, dueWork),
    // Work in hand waits for the host, and is not given up.
    !facts.status.work && !fences(dueWork.actions) && busyHost(facts),
    ...pastObstacles(facts, dueWork, now),
    ...rivals(facts, now),
    kuredObstacle(facts, now),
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
