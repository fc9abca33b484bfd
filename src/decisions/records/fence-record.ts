import type { Node } from '../../api/builtin.js';
import type { Asker, RecordSpec } from '../../api/disruption-record.js';
import { FencingAnnotation } from '../../api/fencing-vocabulary.js';
import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { bootIdOf, isReady, kernelOf, readyCondition } from '../../api/node.js';
import { RecordAnnotation } from '../../api/record-vocabulary.js';
import { hasPurpose, isUnfinished } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import { keyOf } from '../../utils/kube-object.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import { levelDevices, type State } from '../fencing/state.js';
import { readState } from '../fencing/status.js';
import { isHealthFence } from '../health/exemptions.js';
import { fences } from '../reboot/due-work.js';
import { timeOf } from '../reboot/time.js';
import { isEscalation, isEscalationOf, nameSuffixOf } from '../reboot/work/escalation.js';
import { claimed, distinct, managersOf, policyAsker } from './askers.js';
import { type NamedRecord, recordName, RETURN_WAIT_MS, shortText, type Subject, unlessEmpty } from './record.js';

export interface FenceFacts {
  readonly remediation: Remediation;
  /** Only the Node that was fenced, and not a later one of its name. */
  readonly node?: Node;
  /** Of that Node's NodeReboot. */
  readonly status: NodeRebootStatus;
}

type Origin = Pick<RecordSpec, 'trigger' | 'cause' | 'partOf' | 'dueAt'> & { readonly askedBy: readonly Asker[] };

/** One that was refused, or deleted while it waited, has done nothing to its node. */
export function hasBegun({ status }: Remediation): boolean {
  return (status?.fencing?.startedAt ?? status?.fencing?.fencedAt) !== undefined;
}

/** A person's confirmation can end a failed remediation once more. The failure keeps its own record. */
export function fenceId({ metadata: { uid }, status }: Remediation): string {
  return status?.fencing?.reopened ? `${uid}-confirmed` : uid;
}

function isNamedBy(ref: { namespace: string; name: string } | undefined, { metadata }: Remediation): boolean {
  return ref !== undefined && keyOf(ref) === keyOf(metadata);
}

/** The fence of a drill, or of a repair that drains first, is one disruption with its work. */
export function isFenceOfWork({ work, health, records }: NodeRebootStatus, remediation: Remediation): boolean {
  if (!work || !fences(work.actions)) return false;
  const noted = records?.draft?.workId === work.id ? records.draft.fenceId : undefined;
  if (noted !== undefined) return noted === fenceId(remediation);
  if (work.drill) return isEscalationOf(work, remediation);
  return health?.fence?.id === work.requestId && isNamedBy(health?.fence, remediation);
}

export function fenceDetails({ metadata, status }: Remediation): NonNullable<RecordSpec['fence']> {
  const { fencing = { phase: 'Pending' } } = status ?? {};
  const devices = levelDevices(fencing).map(({ agent, parameters: { ip, plug } }) => {
    return { agent, address: ip && shortText(ip), plug: plug && shortText(plug) };
  });
  const { level, proof, leaveOff, fencedAt } = fencing;
  const leftOff = (leaveOff && fencedAt !== undefined) || undefined;
  return { remediation: keyOf(metadata), uid: metadata.uid, level, devices: unlessEmpty(devices), proof, leftOff };
}

export function confirmers({ metadata, status }: Remediation): Asker[] {
  const name = status?.fencing?.proof === 'Person' ? metadata.annotations?.[RecordAnnotation.confirmedBy] : undefined;
  return claimed('CommandLine', name).map((asker) => ({ ...asker, confirmed: true }));
}

function failedWork({ remediation, status }: FenceFacts): Pick<Work, 'id' | 'policy'> | undefined {
  if (isEscalationOf(status.work, remediation)) return status.work;
  const entry = status.history?.findLast(({ id }) => remediation.metadata.name.endsWith(`-${nameSuffixOf(id)}`));
  return entry && { id: entry.id, policy: entry.policy ?? '' };
}

function claimedAskers({ metadata }: Remediation): Asker[] {
  const owners = metadata.ownerReferences?.filter(({ kind }) => kind !== 'Node' && kind !== 'NodeReboot') ?? [];
  return [
    ...claimed('CommandLine', metadata.annotations?.[RecordAnnotation.askedBy]),
    ...owners.flatMap(({ kind, name }) => claimed('Owner', `${kind}/${name}`)),
    ...managersOf(metadata, 'agent'),
  ];
}

function healthPolicyOf({ remediation, status: { health } }: FenceFacts): string | undefined {
  const isKnown = isNamedBy(health?.fence, remediation) || health?.lastFence === remediation.metadata.name;
  return isHealthFence(remediation) && isKnown ? health?.policy : undefined;
}

/** Anybody who may make a remediation can give it our labels. So a policy is named only if the NodeReboot agrees. */
function originOf(facts: FenceFacts, subject: Subject): Origin {
  const { remediation } = facts;
  const askedBy = claimedAskers(remediation);
  const policy = healthPolicyOf(facts);
  if (policy !== undefined) {
    const cause = `HealthPolicy ${policy} found the node silent or ill`;
    return { trigger: 'Repair', cause, askedBy: policyAsker('HealthPolicy', policy) };
  }
  if (isHealthFence(remediation))
    return { trigger: 'Repair', cause: 'The remediation is labelled as a repair', askedBy };
  if (hasPurpose(remediation, 'Drill')) return { trigger: 'Drill', cause: 'A drill of the fence device', askedBy };
  if (hasPurpose(remediation, 'PowerOn')) return { trigger: 'PowerOn', cause: 'A power-on was asked for', askedBy };
  if (!isEscalation(remediation)) return { trigger: 'Request', cause: requestCause(remediation), askedBy };
  const work = failedWork(facts);
  return {
    ...{ trigger: 'Escalation', cause: 'The node did not come back from planned work' },
    askedBy: work ? policyAsker('RebootPolicy', work.policy) : askedBy,
    partOf: work && recordName(subject, work.id),
  };
}

function requestCause({ metadata, status }: Remediation): string {
  const isOnlyWord = metadata.annotations?.[FencingAnnotation.confirmedOff] && !status?.fencing?.startedAt;
  return isOnlyWord ? 'A person said that the machine is off' : `Remediation ${keyOf(metadata)} asked for it`;
}

function endOf({ failure, released }: State): Pick<RecordSpec, 'outcome' | 'reason' | 'message'> {
  if (released) return { outcome: 'Succeeded', reason: 'Fenced', message: 'The workloads of the node are released.' };
  if (!failure)
    return { outcome: 'Aborted', reason: 'RemediationDeleted', message: 'The remediation was removed by force.' };
  const isCalledOff = failure.reason === 'RemediationDeleted' || failure.reason === 'RemediationInterruptedByNHC';
  return { outcome: isCalledOff ? 'Aborted' : 'Failed', reason: failure.reason, message: shortText(failure.message) };
}

/** The time is by the node's clock, so it is kept between the fence and now. */
function returnOf({ node }: FenceFacts, state: State, now: number): Partial<RecordSpec> {
  const bootIdAfter = node && bootIdOf(node);
  if (!node || !state.bootId || (bootIdAfter ?? state.bootId) === state.bootId) return {};
  const readyAt = parseTimestamp(readyCondition(node)?.lastTransitionTime) ?? now;
  const endedAt = timeOf(state.finishedAt ?? now);
  // A node that never left Ready has only the time at which its new boot was seen.
  const backAt = readyAt < endedAt ? now : Math.min(readyAt, now);
  const isBack = isReady(node) && backAt <= endedAt + RETURN_WAIT_MS;
  return { bootIdAfter, kernelAfter: kernelOf(node), backAt: isBack ? toTimestamp(backAt) : undefined };
}

function kernelOfBoot({ node, status: { records } }: FenceFacts, bootId: string | undefined): string | undefined {
  const present = node && { id: bootIdOf(node), kernel: kernelOf(node) };
  return [present, records?.boot, records?.lastBoot].find((boot) => boot && boot.id === bootId)?.kernel;
}

/** The record as things stand. Undefined if the remediation has done nothing, or its work will write the record. */
export function fenceRecord(facts: FenceFacts, now: number): NamedRecord | undefined {
  const { remediation, status } = facts;
  const state = readState(remediation.status);
  const startedAt = state?.reopened ? state.fencedAt : (state?.startedAt ?? state?.fencedAt);
  if (!state?.nodeName || startedAt === undefined || isFenceOfWork(status, remediation)) return undefined;
  const subject = { nodeName: state.nodeName, nodeUID: state.nodeUid ?? '' };
  const origin = originOf(facts, subject);
  const back = returnOf(facts, state, now);
  const spec: RecordSpec = {
    ...{ ...subject, type: 'Fence', ...origin, ...endOf(state), ...back },
    askedBy: unlessEmpty(distinct([...origin.askedBy, ...confirmers(remediation)])),
    overrides: state.proof === 'Person' ? ['ConfirmedOff'] : undefined,
    policy: status.policy,
    // That time is by the API server's clock, and to the second.
    dueAt: toTimestamp(Math.min(timeOf(remediation.metadata.creationTimestamp), timeOf(startedAt))),
    ...{ startedAt, fencedAt: state.fencedAt, finishedAt: back.backAt ?? state.finishedAt ?? toTimestamp(now) },
    ...{ bootIdBefore: state.bootId, kernelBefore: kernelOfBoot(facts, state.bootId) },
    ...{ fence: fenceDetails(remediation), pods: state.pods },
  };
  return { name: recordName(subject, fenceId(remediation)), spec };
}

/** When the record is due, unless the remediation goes first. It waits for a node that is meant to come back. */
export function fenceRecordDueAt({ remediation, node }: FenceFacts): number {
  const state = readState(remediation.status);
  if (!state) return Infinity;
  const isOver = !isUnfinished(remediation);
  const isBack = node !== undefined && isReady(node) && bootIdOf(node) !== state.bootId;
  const staysAway = !node || state.leaveOff === true || state.method === 'Fabric';
  const isFinal = state.failure !== undefined || (isOver && (isBack || staysAway));
  return state.finishedAt !== undefined && isFinal ? -Infinity : timeOf(state.finishedAt, RETURN_WAIT_MS);
}
