import type { PlannedAction } from '../../api/action.js';
import { bootIdOf } from '../../api/node.js';
import type { Illness, NodeHealth, Repair } from '../../api/node-health.js';
import { fullUnitName } from '../../api/unit-name.js';
import { SECOND, toGoDuration } from '../../utils/duration.js';
import { printable, sentence } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { NO_REPORT } from '../agent-presence.js';
import { localTime } from '../calendar/local-time.js';
import { renewalGap } from '../fencing/node-lease.js';
import { drains, fences, reportOf } from '../reboot/due-work.js';
import { hasCome, timeOf } from '../reboot/time.js';
import { cycleBeforeRepair } from './after-cycle.js';
import { type Symptom, symptomsOf } from './conditions.js';
import { isInWork, obstacle } from './exemptions.js';
import type { Facts, Wait } from './facts.js';
import { isOverdue, isUnknown } from './heartbeat.js';
import { type ConditionRule, msOf, type Policy } from './policy.js';
import { hasUsedAllRepairs, quarantined, tooManyRepairs, withDryRun, withRepairCounted } from './repair-count.js';
import { stormWait } from './storm.js';

/** After an outage of the API server, reporters get this long to correct their conditions. */
const CATCH_UP_MS = 25 * SECOND;

type Rung = ConditionRule['repairs'][number];

const isAbout = (illness: Illness, { type, status }: ConditionRule): boolean =>
  illness.type === type && illness.status === status;

const nameOf = ({ type, status }: Illness | ConditionRule): string => printable(`${type}=${status}`);

function ruleOf({ health: { illness }, policy }: Facts): ConditionRule | undefined {
  return illness && policy?.spec.conditions?.find((rule) => isAbout(illness, rule));
}

/** The node has been drained for a repair that is a fence. */
export function awaitsFence({ health: { repair }, status: { work }, node }: Facts): boolean {
  if (!repair || work?.requestId !== repair.id || work.step !== 'Ordered') return false;
  return fences(work.actions) && work.bootId === bootIdOf(node);
}

/** The condition that the repair is for has cleared, or is no longer reported. */
export function hasCleared(facts: Facts): boolean {
  const { conditions, policy, clusterProblem, now } = facts;
  const holds = symptomsOf(conditions, policy, now).some(({ rule, isStale }) => rule === ruleOf(facts) && !isStale);
  return clusterProblem === undefined && !holds;
}

/** The repair is over, or is `skipped` for that reason. The condition now has its time to clear. */
export function tried(facts: Facts, skipped?: string): NodeHealth {
  const { health, now } = facts;
  const done = health.illness?.tried ?? 0;
  const deadline = toTimestamp(now + msOf(ruleOf(facts)?.repairs[done]?.timeout ?? '0s'));
  const illness = health.illness && { ...health.illness, tried: done + 1, deadline, skipped };
  return { ...health, illness, repair: undefined };
}

function typeOf({ actions }: Repair): Rung['type'] {
  if (fences(actions)) return 'Fence';
  return actions.some(({ type }) => type === 'Reboot') ? 'Reboot' : 'Restart';
}

/** The repair leaves out the drain because the kubelet was gone, and the kubelet is back. */
export function lacksDrain({ health: { repair }, node }: Facts): boolean {
  if (!repair || typeOf(repair) === 'Restart') return false;
  return !isUnknown(node) && !repair.actions.some(({ type }) => type === 'Drain');
}

function hasResult({ order, agent }: Facts['status']): boolean {
  const claim = agent?.claim?.orderId === order?.id ? agent?.claim : undefined;
  return claim?.result !== undefined && !claim.deferred;
}

/** The work may go on, as with `verify`. That does not stop the time in which the condition must clear. */
function isCarriedOut({ status, node, health }: Facts, repair: Repair): boolean {
  const { work, failure } = status;
  if (work?.requestId !== repair.id) return true;
  // A fence that is still being tried is not over with the work's time limit.
  if (health.fence?.id === repair.id && !health.fence.cycled) return false;
  return hasResult(status) || failure !== undefined || work.step !== 'Ordered' || bootIdOf(node) !== work.bootId;
}

function whyImpossible(facts: Facts, { type, unit = '' }: Pick<Rung, 'type' | 'unit'>): string | undefined {
  if (type === 'Fence') return 'problem' in facts.coverage ? facts.coverage.problem : undefined;
  const report = reportOf(facts);
  if (!report) return NO_REPORT;
  const isAllowed = type === 'Reboot' || report.allowedUnits?.map(fullUnitName).includes(fullUnitName(unit));
  return isAllowed ? undefined : `${printable(unit)} is not in the agent's --allow-unit`;
}

/** A storm shows only once the Leases have been watched for longer than a renewal takes. */
function unsteadyView({ clusterProblem, watchedMs, heartbeat }: Facts): Wait | undefined {
  const leastMs = Math.max(CATCH_UP_MS, renewalGap(heartbeat?.durationMs ?? 0));
  if (clusterProblem === undefined && watchedMs >= leastMs) return undefined;
  const message = clusterProblem
    ? `Cannot see the cluster: ${clusterProblem}`
    : 'The controller has only just begun to watch the nodes, or lost its watch. It repairs nothing until it has caught up';
  return { reason: 'Cluster', message };
}

function whyNotStart(facts: Facts, policy: Policy, { rule, isStale }: Symptom): Wait | undefined {
  const { status } = facts;
  const general = obstacle(facts, policy) ?? cycleBeforeRepair(facts);
  if (general) return general;
  if (isStale) {
    const message = `${nameOf(rule)} has not been reported for ${rule.staleAfter}. Check its reporter and the node's clock`;
    return { reason: 'StaleCondition', message };
  }
  if (isInWork(facts) && !status.work?.repair) {
    return { reason: 'InProgress', message: 'rekindle is working on the node, and repairs it only if that work fails' };
  }
  return (facts.health.repair ? undefined : unsteadyView(facts)) ?? stormWait(facts, policy, 'Repair');
}

function repairing({ health }: Facts, repair: Repair): NodeHealth {
  return {
    ...health,
    repair,
    waitingFor: { reason: 'Repairing', message: `A ${typeOf(repair)} for ${repair.reason}` },
  };
}

function canDrain({ node, heartbeat }: Facts): boolean {
  return !isUnknown(node) || !isOverdue(node, heartbeat);
}

/** The waits before a drain may have no time limit, and the kubelet has gone meanwhile. */
function waitsInVain(facts: Facts, { actions }: Repair): boolean {
  const { repair, step } = facts.status.work ?? {};
  return !!repair && (step === 'BeforeDrain' || step === 'WaitingForPods') && drains(actions) && !canDrain(facts);
}

function isOvertaken(facts: Facts, repair: Repair): boolean {
  const { fence } = facts.health;
  const isFencedForSilence = fence?.bootId === repair.bootId && fence.id !== repair.id;
  return (
    isFencedForSilence || bootIdOf(facts.node) !== repair.bootId || lacksDrain(facts) || waitsInVain(facts, repair)
  );
}

function awaitRepair(facts: Facts, repair: Repair, symptom: Symptom | undefined): NodeHealth {
  const { status, policy, dryRun } = facts;
  const isWanted = policy && symptom && !dryRun && !isOvertaken(facts, repair) && !whyNotStart(facts, policy, symptom);
  if (!isWanted) return { ...facts.health, repair: undefined };
  const unanswered = status.history?.find(
    ({ requestId, reason }) => requestId === repair.id && reason === 'AgentSilent',
  );
  const why = unanswered?.message ?? whyImpossible(facts, { type: typeOf(repair), unit: repair.actions[0]?.unit });
  const ignoreSchedule = symptom.rule.ignoreSchedule || undefined;
  return why === undefined ? repairing(facts, { ...repair, ignoreSchedule }) : tried(facts, why);
}

/** A repair can be taken back until its order is given, and a fence until its remediation is made. */
function followRepair(facts: Facts, repair: Repair, symptom: Symptom | undefined): NodeHealth {
  const isFenceAhead = awaitsFence(facts) && !facts.health.fence?.created;
  const { handledRepair, order, work } = facts.status;
  // The agent may claim the order at any moment, and the repair would then go uncounted.
  if (handledRepair !== repair.id && order && work?.requestId === repair.id) return repairing(facts, repair);
  if (handledRepair !== repair.id || isFenceAhead) return awaitRepair(facts, repair, symptom);
  const begun = { ...facts, health: withRepairCounted(facts.health, repair.id, typeOf(repair), facts.now) };
  return isCarriedOut(facts, repair) ? tried(begun) : repairing(begun, repair);
}

function actionsFor(facts: Facts, { type, unit, timeout }: Rung): PlannedAction[] {
  if (type === 'Restart') return [{ type, unit, timeout: toGoDuration(timeout) }];
  return canDrain(facts) ? [{ type: 'Drain' }, { type }] : [{ type }];
}

function skippedNote({ skipped }: Illness): string {
  return skipped === undefined ? '' : `The last repair was skipped: ${sentence(skipped)} `;
}

function outlasted(illness: Illness): string {
  return illness.skipped === undefined
    ? `${nameOf(illness)} still holds after all its repairs`
    : `${skippedNote(illness)}No other repair is left for ${nameOf(illness)}`;
}

function nextRung(facts: Facts, policy: Policy, illness: Illness, symptom: Symptom): NodeHealth {
  const { health, node, freshId, now } = facts;
  const { rule } = symptom;
  const rung = rule.repairs[illness.tried ?? 0];
  const waitingFor = whyNotStart(facts, policy, symptom);
  if (waitingFor) return { ...health, waitingFor };
  if (facts.dryRun) return withDryRun(facts, illness.since, rung?.type ?? 'Fence', `${nameOf(rule)} for ${rule.for}`);
  if (!rung) return quarantined(health, outlasted(illness), now);
  if (hasUsedAllRepairs(health, policy)) return quarantined(health, tooManyRepairs(policy), now);
  const why = whyImpossible(facts, rung);
  if (why !== undefined) return tried(facts, why);
  const [reason, ignoreSchedule] = [nameOf(rule), rule.ignoreSchedule || undefined];
  return repairing(facts, {
    id: freshId,
    actions: actionsFor(facts, rung),
    bootId: bootIdOf(node) ?? '',
    reason,
    ignoreSchedule,
  });
}

function delay(illness: Illness, rule: ConditionRule, at: number): Wait {
  const next = rule.repairs[illness.tried ?? 0];
  const then = next ? `a ${next.type} follows` : 'the node is quarantined';
  return {
    reason: 'Delay',
    message: `${skippedNote(illness)}If ${nameOf(rule)} still holds at ${localTime(at)}, ${then}`,
  };
}

/** A reboot may hide a condition for a while, so an illness that has had a repair lasts until its deadline. */
function currentIllness({ health: { illness }, now }: Facts, symptoms: readonly Symptom[]): Illness | undefined {
  const live = symptoms.find(({ isStale }) => !isStale) ?? symptoms[0];
  const own = illness && symptoms.find(({ rule }) => isAbout(illness, rule));
  const isWaiting = illness?.deadline !== undefined && !hasCome(illness.deadline, now);
  if (illness && (isWaiting || (own && (!own.isStale || live?.isStale)))) return illness;
  return live && { type: live.rule.type, status: live.rule.status, since: toTimestamp(now) };
}

function nextStep(stored: Facts, symptoms: readonly Symptom[]): NodeHealth {
  const { policy, now } = stored;
  const illness = currentIllness(stored, symptoms);
  const facts = { ...stored, health: { ...stored.health, illness } };
  const { health } = facts;
  const rule = ruleOf(facts);
  if (!policy || !illness || !rule) return { ...health, illness: undefined };
  // A fenced node is left to boot. One that has booted and is still ill goes on.
  if (health.quarantine || (health.fence && health.fence.bootId === bootIdOf(facts.node))) return health;
  const dueAt = illness.deadline === undefined ? timeOf(illness.since, msOf(rule.for)) : timeOf(illness.deadline);
  const symptom = symptoms.find((each) => each.rule === rule);
  if (symptom && hasCome(dueAt, now)) return nextRung(facts, policy, illness, symptom);
  return { ...health, waitingFor: (symptom && obstacle(facts, policy)) ?? delay(illness, rule, dueAt) };
}

/** Takes an ill node up its ladder of repairs, one rung each time that the condition outlasts the last. */
export function climb(stored: Facts): NodeHealth {
  const { policy, conditions, now } = stored;
  const symptoms = symptomsOf(conditions, policy, now);
  const { repair } = stored.health;
  if (repair)
    return followRepair(
      stored,
      repair,
      symptoms.find(({ rule }) => rule === ruleOf(stored)),
    );
  // A replica that has yet to list the Nodes sees no condition at all.
  if (stored.clusterProblem !== undefined && stored.health.illness && symptoms.length === 0)
    return { ...stored.health, waitingFor: unsteadyView(stored) };
  return nextStep(stored, symptoms);
}
