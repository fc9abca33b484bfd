import { type ConditionUpdate, findCondition, withCondition } from '../../api/conditions.js';
import { isEnded } from '../../api/go-ahead.js';
import type { MaintenancePhase, MaintenanceRequest, MaintenanceRequestStatus } from '../../api/maintenance-request.js';
import { expectedEnd, isInMaintenance } from '../../api/maintenance-state.js';
import {
  MAINTENANCE_ANNOTATION,
  MaintenanceCondition,
  type MaintenanceFailure,
  type MaintenanceReason,
} from '../../api/maintenance-vocabulary.js';
import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { sameJson } from '../../utils/merge-patch.js';
import { toSecondTimestamp } from '../../utils/timestamp.js';
import type { Cause } from '../reboot/facts.js';
import { hasCome, timeOf } from '../reboot/time.js';
import type { Facts } from './facts.js';
import { wishOf } from './wish.js';

interface Standing extends Cause<string> {
  readonly phase: MaintenancePhase;
  readonly failure?: Cause<string>;
}

const because = (reason: MaintenanceReason, message: string): Cause<string> => ({ reason, message });

function summary(causes: readonly Cause<string>[] | undefined): Cause<string> | undefined {
  const [first] = causes ?? [];
  return first && { reason: first.reason, message: (causes ?? []).map(({ message }) => message).join('; ') };
}

/** Why the request can never be served. A name is not an identity, so a Node that came after the request is another. */
export function failureOf({ metadata, spec, status }: MaintenanceRequest, { node }: Facts): Cause<string> | undefined {
  const failed = (reason: MaintenanceFailure, message: string): Cause<string> => ({ reason, message });
  if (status?.phase === 'Failed') return findCondition(status.conditions, MaintenanceCondition.Failed);
  if (!node) {
    return status?.nodeUID === undefined
      ? failed('NodeNotFound', `There is no Node ${spec.nodeName}. Delete this request, and check the name`)
      : failed('NodeDeleted', `Node ${spec.nodeName} has been deleted. Delete this request`);
  }
  const isOther =
    status?.nodeUID === undefined
      ? timeOf(node.metadata.creationTimestamp) > timeOf(metadata.creationTimestamp)
      : status.nodeUID !== node.metadata.uid;
  const message = `Another Node now has the name ${spec.nodeName}. If you mean that one, delete this request and ask again`;
  return isOther ? failed('NodeReplaced', message) : undefined;
}

function handedOver({ node }: Facts, { waitingFor }: NodeRebootStatus): Cause<string> {
  const causes = summary(waitingFor?.filter(({ reason }) => reason !== 'Marks'));
  const isMarked = node?.spec?.unschedulable && node.metadata.annotations?.[MAINTENANCE_ANNOTATION] !== undefined;
  if (isMarked) return causes ?? because('Drained', 'The node is drained and cordoned');
  return summary(waitingFor) ?? because('Draining', "Waiting for the Node's cordon and annotation");
}

function behindOtherWork({ work, waitingFor }: NodeRebootStatus): Cause<string> {
  const what = work?.maintenance ? 'The node is returning from its last maintenance' : 'Other work comes first';
  const detail = [work?.maintenance ? undefined : work?.reason, summary(waitingFor)?.message].filter(Boolean);
  return because('Queued', [what, ...detail].join('. '));
}

function progress(facts: Facts): Standing {
  const { status, problem } = facts;
  if (problem !== undefined) return { phase: 'Queued', reason: 'Cluster', message: problem };
  const queued = because('Queued', 'Waiting for its turn');
  // Until this request is on the NodeReboot, the hand-back may come at any moment.
  if (!status?.maintenance || !sameJson(status.maintenance, wishOf(facts))) return { phase: 'Queued', ...queued };
  const { work, waitingFor } = status;
  if (!work) return { phase: 'Queued', ...(summary(waitingFor) ?? queued) };
  if (isInMaintenance(work)) return { phase: 'Ready', ...handedOver(facts, status) };
  if (!work.maintenance || work.claimed) return { phase: 'Queued', ...behindOtherWork(status) };
  if (work.result)
    return { phase: 'Queued', ...because('Queued', `The drain is being undone: ${work.result.message}`) };
  if (work.step === 'Confirming') return { phase: 'Queued', ...(summary(waitingFor) ?? queued) };
  return { phase: 'Draining', ...(summary(waitingFor) ?? because('Draining', 'Draining the node')) };
}

function standingOf(request: MaintenanceRequest, facts: Facts): Standing {
  const failure = failureOf(request, facts);
  if (failure) return { phase: 'Failed', reason: failure.reason, message: failure.message, failure };
  if (!isEnded(request)) {
    const standing = progress(facts);
    const isEarly = standing.phase === 'Ready' && standing.reason !== 'Drained' && !request.status?.readyAt;
    return isEarly ? { ...standing, phase: 'Draining' } : standing;
  }
  const { work, waitingFor, failure: ofReturn } = facts.status ?? {};
  const isOnItsWay = work !== undefined && (work.handedBackAt ?? work.result ?? work.repair) !== undefined;
  const cause = (isOnItsWay ? summary(waitingFor) : undefined) ?? because('Returning', 'The request was deleted');
  return { phase: 'Returning', ...cause, failure: isOnItsWay ? ofReturn : undefined };
}

function overdue({ spec }: MaintenanceRequest, isOverdue: boolean): ConditionUpdate {
  const type = MaintenanceCondition.Overdue;
  if (!isOverdue) return { type, status: 'False', reason: 'NotOverdue', message: '' };
  const message =
    `The maintenance of ${spec.nodeName} has taken longer than ${spec.expectedDuration ?? ''}. ` +
    'The node stays cordoned: delete the request when the work is done, or raise its expectedDuration';
  return { type, status: 'True', reason: 'Overdue', message };
}

/** The status that a request should have now. */
export function requestStatus(request: MaintenanceRequest, facts: Facts, now: number): MaintenanceRequestStatus {
  const { metadata, spec, status: old = {} } = request;
  const { phase, reason, message, failure } = standingOf(request, facts);
  const isReady = phase === 'Ready' && reason === 'Drained';
  const first = isReady && old.readyAt === undefined && facts.node;
  const start = first ? { readyAt: toSecondTimestamp(now), bootId: bootIdOf(first) } : {};
  const updates: ConditionUpdate[] = [
    { type: MaintenanceCondition.Ready, status: isReady ? 'True' : 'False', reason, message },
    failure
      ? { type: MaintenanceCondition.Failed, status: 'True', reason: failure.reason, message: failure.message }
      : { type: MaintenanceCondition.Failed, status: 'False', reason: 'NoFailure', message: '' },
    overdue(request, phase === 'Ready' && hasCome(expectedEnd(old.readyAt, spec.expectedDuration), now)),
  ];
  const observedGeneration = metadata.generation;
  return {
    ...{ ...old, ...start, phase, observedGeneration },
    nodeUID: old.nodeUID ?? (phase === 'Failed' ? undefined : facts.node?.metadata.uid),
    conditions: updates.reduce(
      (conditions, update) => withCondition(conditions, { ...update, observedGeneration }, now),
      old.conditions,
    ),
  };
}
