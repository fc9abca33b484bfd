import type { PlannedAction } from '../../api/action.js';
import type { AgentReport } from '../../api/agent-report.js';
import type { Drill, RebootRequest, Work } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { formatDuration, MINUTE } from '../../utils/duration.js';
import { printable } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { planForNode } from '../plan/plan.js';
import type { NodeFacts } from './facts.js';
import { isInService } from './in-service.js';
import { DEFAULT_POLICY, isSound, type Policy } from './policy.js';
import { isUpTooLong } from './uptime.js';

export const DRAIN_AND_REBOOT: readonly PlannedAction[] = [{ type: 'Drain' }, { type: 'Reboot' }];
const MAX_REBOOTS_IN_A_ROW = 2;
const MAX_RELAPSES = 5;
const RELAPSE_MS = 15 * MINUTE;

export interface DueWork {
  readonly actions: PlannedAction[];
  readonly reason: string;
  readonly request?: RebootRequest;
  /** The request is a HealthPolicy's. */
  readonly isRepair?: boolean;
  readonly drill?: Drill;
  readonly isMaintenance?: boolean;
  /** Nothing but `maxUptime` calls for the reboot. */
  readonly isForUptime?: boolean;
}

/** They end in a new boot. */
export function reboots(actions: readonly PlannedAction[] | undefined): boolean {
  return actions?.some(({ type }) => type === 'Reboot' || type === 'Fence') ?? false;
}

export function fences(actions: readonly PlannedAction[]): boolean {
  return actions.some(({ type }) => type === 'Fence');
}

/** A fence is the controller's to carry out, and a maintenance a person's. It takes due work, or work in hand. */
export function needsAgent(work: Pick<DueWork, 'actions' | 'isMaintenance'> & Pick<Work, 'maintenance'>): boolean {
  return !fences(work.actions) && !(work.isMaintenance ?? work.maintenance);
}

export function drains(actions: readonly PlannedAction[]): boolean {
  return actions.some(({ type }) => type === 'Drain');
}

/** A repair, a drill or a maintenance is no patch. */
export function isPatchWork({ repair, drill, maintenance }: Work): boolean {
  return !(repair ?? drill ?? maintenance);
}

/** The agent's report, unless it is from another boot. */
export function reportOf({ node, status }: Pick<NodeFacts, 'node' | 'status'>): AgentReport | undefined {
  return status.agent?.bootId === bootIdOf(node) ? status.agent : undefined;
}

/** What the agent's check calls for. Undefined if there is no report, or the check failed. */
export function checkedPlan(facts: NodeFacts): PlannedAction[] | undefined {
  const report = reportOf(facts);
  if (report?.due === undefined || report.error !== undefined) return undefined;
  const { policy } = facts;
  return report.due ? planForNode(report, policy && isSound(policy, 'spec.rules') ? policy.spec.rules : []) : [];
}

export function pendingRequest({ spec, status }: NodeFacts): RebootRequest | undefined {
  return spec.request?.id === status.handledRequest ? undefined : spec.request;
}

export function pendingRepair({ status: { health, handledRepair } }: NodeFacts): DueWork | undefined {
  if (!health?.repair || health.repair.id === handledRepair) return undefined;
  const { id, actions, reason, ignoreSchedule } = health.repair;
  return { actions, reason: printable(`Repair: ${reason}`), request: { id, ignoreSchedule }, isRepair: true };
}

export function pendingDrill({ spec: { drill }, status }: NodeFacts): DueWork | undefined {
  if (!drill || drill.id === status.handledDrill) return undefined;
  const { id, ignoreSchedule, fenceTemplate } = drill;
  const reason = printable(`Drill of template ${fenceTemplate.name}`);
  return { actions: [{ type: 'Drain' }, { type: 'Fence' }], reason, request: { id, ignoreSchedule }, drill };
}

export function pendingMaintenance({ status: { maintenance } }: NodeFacts): DueWork | undefined {
  if (!maintenance) return undefined;
  const { id, reason, ignoreSchedule } = maintenance;
  return { actions: [{ type: 'Drain' }], reason, request: { id, ignoreSchedule }, isMaintenance: true };
}

/** Nodes that follow no policy are never patched, but for repairs, drills and maintenance they share an empty one. */
export function policyOfWork({ policy }: NodeFacts, dueWork: DueWork): Policy | undefined {
  return policy ?? ((dueWork.isRepair ?? dueWork.drill ?? dueWork.isMaintenance) ? DEFAULT_POLICY : undefined);
}

/** An action short of a reboot failed in this boot, and may have left a service broken. */
export function mustRebootInstead({ node, status }: NodeFacts): boolean {
  return status.rebootInstead !== undefined && status.rebootInstead === bootIdOf(node);
}

export function isLeftBroken(facts: NodeFacts): boolean {
  return mustRebootInstead(facts) && !isInService(facts);
}

export function uptimeReason(maxUptime?: string): string {
  return `Up for longer than maxUptime${maxUptime === undefined ? '' : ` (${maxUptime})`}`;
}

/** What the node's host calls for. No lesser action ends a boot, so `maxUptime` turns one into a reboot. */
export function hostWorkOf(facts: NodeFacts): DueWork | undefined {
  if (mustRebootInstead(facts)) return { actions: [...DRAIN_AND_REBOOT], reason: 'An action short of a reboot failed' };
  const actions = checkedPlan(facts);
  if (!reboots(actions) && isUpTooLong(facts))
    return { actions: [...DRAIN_AND_REBOOT], reason: uptimeReason(facts.policy?.spec.maxUptime), isForUptime: true };
  if (!actions?.length) return undefined;
  return { actions, reason: printable(reportOf(facts)?.reason ?? 'The agent reports that it is due') };
}

/** What the node needs besides any maintenance. */
export function ownWorkOf(facts: NodeFacts): DueWork | undefined {
  const first = pendingRepair(facts) ?? pendingDrill(facts);
  if (first) return first;
  const request = pendingRequest(facts);
  if (request) {
    const reason = printable(request.reason ? `Requested: ${request.reason}` : 'Requested');
    return { actions: [...DRAIN_AND_REBOOT], reason, request };
  }
  return hostWorkOf(facts);
}

/** Work in hand goes on. Otherwise what ignores the schedule goes first, and among equals only a repair beats a maintenance. */
export function dueWorkOf(facts: NodeFacts): DueWork | undefined {
  const [maintenance, own] = [pendingMaintenance(facts), ownWorkOf(facts)];
  const { work } = facts.status;
  if (work) return (work.maintenance && !work.claimed ? maintenance : undefined) ?? own;
  if (!maintenance || !own) return maintenance ?? own;
  const [isUrgent, isOwnUrgent] = [maintenance, own].map(({ request }) => request?.ignoreSchedule === true);
  return (isUrgent === isOwnUrgent ? own.isRepair : isOwnUrgent) ? own : maintenance;
}

/** The work in hand is a maintenance, or the next will be. */
export function isForMaintenance(facts: NodeFacts): boolean {
  const { work, maintenance } = facts.status;
  return (work ? work.maintenance : maintenance && dueWorkOf(facts)?.isMaintenance) === true;
}

/**
 * How often in a row the node fell due soon after its work. `rebootsInARow` misses a file that is rewritten after each
 * boot, because the node is not due for a moment.
 */
export function countRelapses({ status }: NodeFacts, dueWork: DueWork, now: number): number | undefined {
  if (dueWork.request) return undefined;
  if (status.dueSince !== undefined) return status.relapses;
  const last = status.history?.findLast(
    ({ type, outcome }) => (type === 'Reboot' || type === 'Apply') && outcome === 'Succeeded',
  );
  return now - (parseTimestamp(last?.finishedAt) ?? -Infinity) < RELAPSE_MS ? (status.relapses ?? 0) + 1 : undefined;
}

/** Why rebooting again would not help, if it would not. */
export function rebootLoop({ status }: NodeFacts, dueWork: DueWork | undefined): string | undefined {
  if (!dueWork || dueWork.request) return undefined;
  const { rebootsInARow = 0, relapses = 0 } = status;
  const cure = `(${dueWork.reason}). Clear the cause on the node, or request a reboot`;
  // While a check fails, nothing resets the count, though each reboot does end the uptime.
  if (reboots(dueWork.actions) && !dueWork.isForUptime && rebootsInARow >= MAX_REBOOTS_IN_A_ROW) {
    return `Still due after ${rebootsInARow} reboots in a row ${cure}`;
  }
  if (relapses < MAX_RELAPSES) return undefined;
  return `${relapses} times in a row, the node fell due again within ${formatDuration(RELAPSE_MS)} of its reboot or restart ${cure}`;
}
