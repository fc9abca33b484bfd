import type { Node } from '../../api/builtin.js';
import { type GateMoment, gateRound } from '../../api/gate.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import { MAINTENANCE_ANNOTATION } from '../../api/maintenance-vocabulary.js';
import type { Work } from '../../api/node-reboot.js';
import {
  DO_NOT_REMOVE_ANNOTATIONS,
  EXCLUDE_FROM_LOAD_BALANCERS_LABEL,
  GATE_PREFIX,
  KuredAnnotation,
} from '../../api/reboot-vocabulary.js';
import { parseTimestamp, toSecondTimestamp } from '../../utils/timestamp.js';
import { isIgnored } from './availability.js';
import { drains, pendingRequest, reboots } from './due-work.js';
import type { NodeFacts } from './facts.js';
import { canUndoLabel, hasOurAnnotation, type Mark, type Marks, NO_MARKS } from './marks.js';
import { openUntil } from './obstacles.js';
import { DEFAULT_POLICY, isSound, type Policy } from './policy.js';
import { answerTo } from './work/gates.js';
import { gatesOf, isAtOrAfter } from './work/steps.js';

type MarkMap = Record<string, Mark>;

function marksOf(values: Iterable<readonly [string, string]>): MarkMap {
  return Object.fromEntries([...values].map(([key, value]) => [key, { value }]));
}

/**
 * Whether kured's in-progress annotation is wanted. kured sets it once the window is open, before it looks at blockers or
 * its lock. Users start drains of their own when they see it, so it is not taken back while the node is due.
 */
function isAnnounced(facts: NodeFacts, policy: Policy, now: number): boolean {
  if (facts.status.work || hasOurAnnotation(facts.node, KuredAnnotation.InProgress)) return true;
  if (facts.spec.hold || policy.paused || policy.halted || policy.faults.length > 0) return false;
  return openUntil(policy, { request: pendingRequest(facts) }, now) !== undefined;
}

function dueMarks(facts: NodeFacts, now: number): Marks {
  const { node, policy, status } = facts;
  const dueSince = parseTimestamp(status.dueSince);
  const isDue = reboots(status.work?.actions ?? status.plannedActions) && status.work?.result?.outcome !== 'Succeeded';
  // A policy whose selector cannot be read also gets nodes that it may never have meant, so it marks none.
  if (!policy?.nodeSelector || dueSince === undefined || !isDue || isIgnored(node)) return NO_MARKS;
  const { preferNoScheduleTaint, annotateNodes } = policy.spec;
  const taint = (isSound(policy, 'spec.preferNoScheduleTaint') && preferNoScheduleTaint) || undefined;
  if (!annotateNodes) return { taint };
  const since = toSecondTimestamp(dueSince);
  const annotations: MarkMap = { [KuredAnnotation.Required]: { value: since, ifAbsent: true } };
  if (isAnnounced(facts, policy, now)) {
    annotations[KuredAnnotation.InProgress] = { value: toSecondTimestamp(now), ifAbsent: true };
  }
  return { taint, annotations, lastingAnnotations: { [KuredAnnotation.MostRecentlyNeeded]: since } };
}

function gateMarks(node: Node, work: Work, policy: Policy): MarkMap {
  if (!isSound(policy, 'spec.gates')) return {};
  // On the way back, a late answer to `beforeDrain` would set again what `afterBoot` has undone.
  const isWithdrawn = (name: string, when: GateMoment): boolean =>
    when === 'beforeDrain' && !!work.handedBackAt && answerTo({ node, work, policy }, name, when).is !== 'done';
  const marks = (when: GateMoment): [string, Mark][] =>
    gatesOf(policy, work, when)
      .filter((name) => !isWithdrawn(name, when))
      .map((name) => [GATE_PREFIX + name, { value: 'waiting', round: gateRound(work.id, when) }]);
  return Object.fromEntries([
    ...(isAtOrAfter(work, 'BeforeDrain') && !work.undoing ? marks('beforeDrain') : []),
    ...(isAtOrAfter(work, 'AfterBoot') ? marks('afterBoot') : []),
  ]);
}

function maintenanceMark(work: Work): MarkMap {
  return isInMaintenance(work) ? { [MAINTENANCE_ANNOTATION]: { value: work.stepSince, round: work.id } } : {};
}

function rebootLabels(work: Work, policy: Policy): Pick<Marks, 'labels' | 'lastingLabels'> {
  if (!reboots(work.actions) || !isAtOrAfter(work, 'Delaying')) return {};
  const [pre, post] = (['preRebootNodeLabels', 'postRebootNodeLabels'] as const).map((field) =>
    isSound(policy, `spec.${field}`) ? policy.spec[field] : undefined,
  );
  if (work.backAt !== undefined && isAtOrAfter(work, 'Verifying')) return { lastingLabels: { ...pre, ...post } };
  if (work.step === 'Releasing') return {};
  const entries = Object.entries(pre ?? {});
  return {
    labels: marksOf(entries.filter(([key]) => canUndoLabel(key))),
    lastingLabels: Object.fromEntries(entries.filter(([key]) => !canUndoLabel(key))),
  };
}

function workMarks({ node }: NodeFacts, work: Work, policy: Policy): Marks {
  const { labels, lastingLabels } = rebootLabels(work, policy);
  if (work.step === 'Releasing' && !work.undoing) return { lastingLabels };
  const annotations = {
    ...marksOf(Object.entries(DO_NOT_REMOVE_ANNOTATIONS)),
    ...gateMarks(node, work, policy),
    ...maintenanceMark(work),
  };
  // A cordon outlasts these gates as it would after a boot. None is added: its refusal may be why the work is undone.
  if (work.undoing) return { cordon: work.cordonedAt !== undefined && node.spec?.unschedulable, annotations };
  const isExcluded = policy.spec.excludeFromLoadBalancers && drains(work.actions) && isAtOrAfter(work, 'Delaying');
  const exclusion = { [EXCLUDE_FROM_LOAD_BALANCERS_LABEL]: { value: 'true', ifAbsent: true } };
  return {
    cordon: work.cordonedAt !== undefined && work.step !== 'Verifying',
    labels: { ...(isExcluded ? exclusion : {}), ...labels },
    annotations,
    lastingLabels,
  };
}

/** The marks that the stored status calls for. They follow from it alone, so a crash can strand none. */
export function wantedMarks(facts: NodeFacts, now: number): Marks {
  const due = dueMarks(facts, now);
  const { work, health } = facts.status;
  const quarantine = health?.quarantine ? { cordon: true } : {};
  if (!work) return { ...due, ...quarantine };
  const marks = workMarks(facts, work, facts.workPolicy ?? DEFAULT_POLICY);
  return { ...due, ...marks, ...quarantine, annotations: { ...due.annotations, ...marks.annotations } };
}
