import type { Pod } from '../../api/builtin.js';
import { describeFaults } from '../../api/fault.js';
import { isReady } from '../../api/node.js';
import { isFinished } from '../../api/pod.js';
import { IGNORE_LABEL, KuredAnnotation } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import { keyOf } from '../../utils/kube-object.js';
import { printable, shortList, truncate } from '../../utils/text.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import { matches } from '../selector.js';
import type { Cause, Facts, NodeFacts } from './facts.js';
import type { Moment } from './moment.js';
import { mustRebootInstead, type Need, rebootLoop, reportOf } from './need.js';
import { isLeaving } from './neighbours.js';
import type { PodSelector, Policy } from './policy.js';
import { isIgnored } from './standing.js';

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
export function openUntil({ calendar }: Policy, need: Pick<Need, 'request'>, time: Moment): number | undefined {
  if (need.request?.ignoreSchedule) return Infinity;
  const period = calendar?.periodAt(time.now);
  return period && time.reached(period.start) && !time.reached(period.end) ? period.end : undefined;
}

export function scheduleObstacle(policy: Policy, need: Need, time: Moment): Cause | undefined {
  if (!policy.calendar || openUntil(policy, need, time) !== undefined) return undefined;
  const next = policy.calendar.periodAt(time.now);
  const opens = next ? `the next window opens at ${toSecondTimestamp(next.start)}` : 'no window lies ahead';
  const freeze = policy.calendar.freezeAt(time.now);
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

function nodeObstacles(facts: NodeFacts): MaybeCause[] {
  const { node, spec } = facts;
  return [
    spec.hold && { reason: 'Held', message: 'The node is on hold (spec.hold)' },
    isIgnored(node) && { reason: 'Ignored', message: `The node is labelled ${IGNORE_LABEL}=true` },
    isLeaving(node) && { reason: 'NodeLeaving', message: 'The Node is being removed' },
    // After a failed restart, the reboot is the cure for not being Ready.
    !isReady(node) && !mustRebootInstead(facts) && { reason: 'NodeNotReady', message: 'The node is not Ready' },
    !reportOf(facts) && { reason: 'Agent', message: 'No agent has reported from this boot of the node' },
  ];
}

function pastObstacles(facts: NodeFacts, need: Need, time: Moment): MaybeCause[] {
  const { failure, backOff, history } = facts.status;
  const failed = rebootLoop(facts, need) ?? (need.request ? undefined : failure?.message);
  const isNewRequest = need.request && need.request.id !== history?.findLast(({ policy }) => policy)?.requestId;
  return [
    failed !== undefined && { reason: 'Failed', message: failed },
    backOff &&
      !isNewRequest &&
      !time.reached(backOff.until) && {
        reason: 'BackOff',
        message: `${backOff.message}. The next attempt is at ${backOff.until.replace(/\.\d+/, '')}`,
      },
  ];
}

/** Others who are at work on this node. */
export function rivals({ remediations, foreignLease }: Facts, time: Moment): Cause[] {
  const unfinished = remediations.filter(isUnfinished).map(({ metadata }) => keyOf(metadata));
  return present([
    unfinished.length > 0 && { reason: 'Remediation', message: `Being fenced by ${shortList(unfinished)}` },
    foreignLease && !time.reached(foreignLease.until) && { reason: 'NodeLease', message: foreignLease.description },
  ]);
}

function kuredObstacle({ kuredLocks }: Facts, time: Moment): MaybeCause {
  const lock = kuredLocks.find(({ until }) => !time.reached(until));
  const cure = `If it is stuck, remove the annotation ${KuredAnnotation.Lock} there`;
  return lock && { reason: 'KuredLock', message: `${lock.description}. ${cure}` };
}

function blockers({ pods, podsProblem, alerts, status }: Facts, policy: Policy): MaybeCause[] {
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

/** Every reason why this node, taken by itself, may not be worked on now. The slot loop judges the rest of the fleet. */
export function obstacles(facts: Facts, need: Need, time: Moment): Cause[] {
  const { policy } = facts;
  return present([
    ...policyObstacles(policy),
    ...nodeObstacles(facts),
    ...pastObstacles(facts, need, time),
    ...rivals(facts, time),
    kuredObstacle(facts, time),
    policy && scheduleObstacle(policy, need, time),
    ...(policy && !need.request?.force ? blockers(facts, policy) : []),
    facts.dryRun && { reason: 'DryRun', message: 'The controller runs with --dry-run, and starts nothing' },
  ]);
}

export function mayStart(facts: Facts, need: Need, time: Moment): boolean {
  const isUnsettled = facts.loading || facts.deleted || facts.effectProblem !== undefined;
  return !isUnsettled && obstacles(facts, need, time).length === 0;
}
