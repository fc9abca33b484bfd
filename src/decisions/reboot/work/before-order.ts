import type { Pod } from '../../../api/builtin.js';
import type { Order } from '../../../api/node-reboot.js';
import { isReady } from '../../../api/node.js';
import { formatDuration, MINUTE } from '../../../utils/duration.js';
import { printable, shortList } from '../../../utils/text.js';
import { parseTimestamp, toTimestamp } from '../../../utils/timestamp.js';
import { drainCauses, podsToLeave, returnedPods } from '../drain.js';
import { drains, isLeftBroken, type DueWork, fences, needsAgent, reboots, reportOf } from '../due-work.js';
import type { Cause } from '../facts.js';
import { mayBeMigrating, MIGRATION_OVERTIME_MS } from '../migrations.js';
import { livePods, openUntil, podNames, scheduleObstacle, SILENT_NODE } from '../obstacles.js';
import {
  contestedPods,
  evictionHolds,
  holdCauses,
  returnedPodHolds,
  withoutHeld,
  withRecorded,
} from '../returning-pods.js';
import { awayCanary } from '../stages/hold.js';
import { deadlineAfter, hasCome } from '../time.js';
import { lingeringVolumes } from '../volumes.js';
import { handOverToDrill } from './drill.js';
import { leaseDeadline } from './escalation.js';
import { closedGates } from './gates.js';
import { handOver } from './maintenance.js';
import { handOverToFence } from './repair.js';
import {
  abort,
  AGENT_TIMEOUT_MS,
  AWAITING_CONFIRMATION,
  type StatusChange,
  enter,
  enterGates,
  fleetRefusals,
  gatesOf,
  type WorkContext,
  wait,
} from './steps.js';

// We withdraw an unclaimed order much sooner. The expiry is for a controller that has died, and leaves room for skew.
const ORDER_LIFE_MS = 2 * MINUTE;
const MAX_SURGES_SHOWN = 5;

/** The node is still due, and nothing stands in its way. */
export interface Preparation extends WorkContext {
  readonly dueWork: DueWork;
}

const agentSilent = (what: string): Cause<string> => ({
  reason: 'AgentSilent',
  message: `The agent did not ${what} within ${formatDuration(AGENT_TIMEOUT_MS)}; check its pod and the node's clock`,
});

/** Nothing moves on while our view of the cluster or the node's pods is in doubt. */
function waitIfBlind({ facts }: WorkContext): StatusChange | undefined {
  if (facts.loading) return { waitingFor: facts.status.waitingFor };
  const problem = facts.clusterProblem ?? facts.podsProblem;
  return problem === undefined ? undefined : wait({ reason: 'Cluster', message: `Cannot see the cluster: ${problem}` });
}

function isForced({ policy, dueWork }: Preparation): boolean {
  // Whoever gets the go-ahead relies on an empty node.
  if (dueWork.isMaintenance) return false;
  return policy.spec.drain.onTimeout === 'Reboot' || dueWork.request?.force === true;
}

function isOverridden(context: Preparation): boolean {
  return !drains(context.work.actions) || (context.work.drainForced === true && isForced(context));
}

function podsInTheWay(context: Preparation): Pod[] {
  return isOverridden(context) ? [] : podsToLeave(context.facts, context.policy, context.now);
}

/** Why the node's pods do not let it go down yet. */
function podCauses(context: Preparation): Cause[] {
  const { facts, policy, now } = context;
  if (isOverridden(context)) return [];
  const leaving = podsInTheWay(context);
  if (leaving.length === 0) return holdCauses(returnedPodHolds(returnedPods(facts, policy, now), facts.budgetRead));
  const holds = evictionHolds(contestedPods(leaving, facts), facts.budgetRead);
  const surges = facts.surgeNotes?.slice(0, MAX_SURGES_SHOWN) ?? [];
  return [
    ...holdCauses(holds),
    ...drainCauses(withoutHeld(leaving, holds), facts.evictions),
    ...surges.map((message): Cause => ({ reason: 'Surge', message })),
  ];
}

function startEvicting(context: WorkContext): StatusChange {
  const { work, policy, now } = context;
  const cordonedAt = work.cordonedAt ?? toTimestamp(now);
  const drainDeadline = deadlineAfter(policy.ms.drainTimeout, now);
  const afresh = { evictOnce: undefined, volumeDeadline: undefined, volumesLeft: undefined };
  return enter(context, 'Evicting', { cordonedAt, evictingSince: toTimestamp(now), drainDeadline, ...afresh });
}

function cordon(context: WorkContext): StatusChange {
  const { work, policy, now } = context;
  if (policy.podsToWaitFor.length === 0) return startEvicting(context);
  const cordonedAt = work.cordonedAt ?? toTimestamp(now);
  return enter(context, 'WaitingForPods', { cordonedAt, deadline: deadlineAfter(policy.ms.waitForPods, now) });
}

function delayDrain(context: WorkContext): StatusChange {
  const deadline = deadlineAfter(context.policy.ms.drainDelay, context.now);
  return deadline === undefined ? cordon(context) : enter(context, 'Delaying', { deadline });
}

export function beginDrain(context: WorkContext): StatusChange {
  return gatesOf(context.policy, context.work, 'beforeDrain').length > 0
    ? enterGates(context, 'BeforeDrain')
    : delayDrain(context);
}

function giveOrder(context: Preparation): StatusChange {
  const { facts, work, policy, dueWork, now } = context;
  const quorum = fleetRefusals(context).find(({ reason }) => reason === 'ControlPlane');
  if (quorum) return abort(context, quorum);
  const away = awayCanary(facts, dueWork);
  if (away) return wait(away);
  if (dueWork.isMaintenance) return handOver(context, dueWork);
  if (dueWork.drill) return handOverToDrill(context, dueWork.drill);
  if (fences(work.actions)) return handOverToFence(context, dueWork);
  const mayOverrun = policy.spec.schedule.onClose === 'Finish';
  const closesAt = mayOverrun ? Infinity : (openUntil(policy, dueWork, now) ?? now);
  const order: Order = {
    id: facts.freshId,
    bootId: work.bootId,
    expiresAt: toTimestamp(Math.min(now + ORDER_LIFE_MS, closesAt)),
    actions: work.actions.filter(({ type }) => type !== 'Drain'),
    repair: work.repair,
    changesId: reboots(work.actions) || work.repair ? undefined : reportOf(facts)?.changesId,
  };
  const fields = {
    deadline: deadlineAfter(AGENT_TIMEOUT_MS, now),
    orderedAt: toTimestamp(now),
    requestId: dueWork.request?.id,
    leaseUntil: leaseDeadline(context),
  };
  return { ...enter(context, 'Ordered', fields), order };
}

/** The work is given up, not paused: two nodes that each waited for the other's slot would never move. */
function lostRoom(context: WorkContext): StatusChange | undefined {
  const [refusal] = fleetRefusals(context);
  return refusal && abort(context, refusal);
}

/**
 * A wait may have taken days, so the fleet is looked at again. A node that our own action took down goes on regardless:
 * it uses a slot anyway, and only its reboot can free that.
 */
function checkAfterWait(context: WorkContext): StatusChange | undefined {
  return (isLeftBroken(context.facts) ? undefined : lostRoom(context)) ?? waitIfBlind(context);
}

export function confirming(context: Preparation): StatusChange {
  const { facts, work, now } = context;
  // Checked again now that the work is stored: of two grants that raced, at least one sees the other.
  const lost = lostRoom(context);
  if (lost) return lost;
  if (needsAgent(work) && reportOf(facts)?.confirmed !== work.id) {
    if (hasCome(work.deadline, now)) return abort(context, agentSilent('confirm that it is alive'));
    return wait(AWAITING_CONFIRMATION);
  }
  return waitIfBlind(context) ?? (drains(work.actions) ? beginDrain(context) : giveOrder(context));
}

/** These waits may last for days, and a HealthPolicy fences no node that is being worked on. */
function waitUnlessDead(context: Preparation, ...causes: readonly Cause[]): StatusChange {
  const { facts, work } = context;
  // A repair is its HealthPolicy's to take back.
  const isDead = !(work.repair ?? work.maintenance) && !!facts.status.health?.silence && !isReady(facts.node);
  return isDead ? abort(context, SILENT_NODE) : wait(...causes);
}

export function beforeDrain(context: Preparation): StatusChange {
  const gates = closedGates(context, 'beforeDrain');
  if (gates?.failure) return abort(context, gates.failure);
  return gates ? waitUnlessDead(context, gates.waitingFor) : (checkAfterWait(context) ?? delayDrain(context));
}

export function delaying(context: Preparation): StatusChange {
  if (hasCome(context.work.deadline, context.now)) return checkAfterWait(context) ?? cordon(context);
  return wait({ reason: 'Delay', message: `Waiting out drain.delay (${context.policy.spec.drain.delay})` });
}

export function waitingForPods(context: Preparation): StatusChange {
  const { facts, work, policy, dueWork, now } = context;
  const running = hasCome(work.deadline, now) ? [] : livePods(facts.pods, policy.podsToWaitFor);
  const causes = [scheduleObstacle(policy, dueWork, now) ?? []].flat();
  if (running.length > 0)
    causes.unshift({ reason: 'PodsToFinish', message: `Letting pod ${podNames(running)} finish` });
  return causes.length > 0 ? waitUnlessDead(context, ...causes) : (checkAfterWait(context) ?? startEvicting(context));
}

function settle(context: Preparation): StatusChange {
  const deadline = deadlineAfter(context.policy.ms.rebootDelay, context.now);
  return deadline === undefined ? giveOrder(context) : enter(context, 'Settling', { deadline });
}

/** A volume that is still mounted at the reboot may need a repair, and holds up its pod on the next node. */
function awaitVolumes(context: Preparation): StatusChange {
  const { facts, work, policy, now } = context;
  const volumes = printable(shortList(lingeringVolumes(facts.node, facts.pods, facts.volumeRead)));
  if (volumes === '') return settle(context);
  const volumeDeadline = work.volumeDeadline ?? deadlineAfter(policy.ms.volumeTimeout, now);
  if (hasCome(volumeDeadline ?? work.drainDeadline, now))
    return settle({ ...context, work: { ...work, volumesLeft: volumes } });
  const problem = facts.volumeRead?.problem;
  const doubt = problem === undefined ? '' : `. Cannot tell whether a pod that stays uses it: ${problem}`;
  const message = `Waiting for volume ${volumes} to be unmounted${doubt}`;
  return { work: { ...work, volumeDeadline }, ...wait({ reason: 'Volumes', message }) };
}

function timedOut(context: Preparation, causes: readonly Cause<string>[]): StatusChange {
  const culprits = causes.map(({ message }) => message).join('; ');
  const message = `The drain timed out after ${context.policy.spec.drain.timeout}: ${culprits}`;
  return abort(context, { reason: 'DrainTimedOut', message });
}

/** A reboot would kill a VM that is about to be safe. */
function force(context: Preparation, causes: readonly Cause[]): StatusChange {
  const { facts, work, now } = context;
  const vms = podsInTheWay(context).filter((pod) => mayBeMigrating(pod, facts.evictions));
  if (vms.length === 0) return { work: { ...work, drainForced: true } };
  if (hasCome(work.drainDeadline, now, MIGRATION_OVERTIME_MS)) return timedOut(context, causes);
  const overtime = formatDuration(MIGRATION_OVERTIME_MS);
  const message = `The drain has timed out, but the VM of pod ${podNames(vms)} gets up to ${overtime} more to migrate`;
  return { work, ...wait(...causes, { reason: 'Migration', message }) };
}

export function evicting(stored: Preparation): StatusChange {
  const { facts, now } = stored;
  const isLate = !facts.loading && hasCome(stored.work.drainDeadline, now);
  const blind = waitIfBlind(stored);
  if (blind) return isLate ? timedOut(stored, blind.waitingFor ?? []) : blind;
  const isCordoned = facts.node.spec?.unschedulable === true;
  const { evictOnce } = stored.work;
  const work = { ...stored.work, evictOnce: isCordoned ? withRecorded(evictOnce, podsInTheWay(stored)) : evictOnce };
  const causes = podCauses(stored);
  if (causes.length === 0 && isCordoned) return awaitVolumes({ ...stored, work });
  // The time for volumes counts from when the last pod has left.
  const context = { ...stored, work: { ...work, volumeDeadline: undefined } };
  if (!isLate) return { work: context.work, ...wait(...causes) };
  return isForced(context) ? force(context, causes) : timedOut(context, causes);
}

/** Undefined if the node is still cordoned and empty. The drain's time limit does not run in between. */
function drainAgain(context: Preparation): StatusChange | undefined {
  const { facts, work, now } = context;
  if (!drains(work.actions) || (facts.node.spec?.unschedulable && podCauses(context).length === 0)) return undefined;
  const pausedMs = now - (parseTimestamp(work.stepSince) ?? now);
  const [evictingSince, drainDeadline] = [work.evictingSince, work.drainDeadline]
    .map((time) => parseTimestamp(time))
    .map((time) => (time === undefined ? undefined : toTimestamp(time + pausedMs)));
  const unordered = { orderedAt: undefined, requestId: undefined, leaseUntil: undefined };
  return {
    ...enter(context, 'Evicting', { evictingSince, drainDeadline, volumeDeadline: undefined, ...unordered }),
    order: undefined,
  };
}

export function settling(context: Preparation): StatusChange {
  const again = drainAgain(context);
  if (again) return again;
  if (hasCome(context.work.deadline, context.now)) return waitIfBlind(context) ?? giveOrder(context);
  return wait({ reason: 'Delay', message: `Waiting out rebootDelay (${context.policy.spec.rebootDelay})` });
}

/** An agent of release 0.1.0 reports nothing about its boot, and restarts a unit only for changes on the host. */
function whyUnclaimed({ facts, work }: WorkContext): Cause<string> {
  const { bootedAt, kernel } = reportOf(facts) ?? {};
  const silent = agentSilent('claim its order');
  if (!work.repair || reboots(work.actions) || (bootedAt ?? kernel) !== undefined) return silent;
  return { ...silent, message: 'The agent seems to be of release 0.1.0, which cannot carry out a Restart. Upgrade it' };
}

export function awaitingClaim(context: Preparation): StatusChange {
  const { facts, work, now } = context;
  if (hasCome(work.deadline, now)) return abort(context, whyUnclaimed(context));
  const changesId = facts.status.order?.changesId;
  if (changesId !== undefined && changesId !== reportOf(facts)?.changesId) {
    return abort(context, { reason: 'PlanChanged', message: 'More has changed on the node since the order' });
  }
  return drainAgain(context) ?? wait({ reason: 'Agent', message: 'Waiting for the agent to claim its order' });
}
