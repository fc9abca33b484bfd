import type { Node } from '../../../api/builtin.js';
import type { Work } from '../../../api/node-reboot.js';
import { bootIdOf, isReady } from '../../../api/node.js';
import type { Remediation, RemediationSpec, RemediationTemplate } from '../../../api/remediation.js';
import { MINUTE } from '../../../utils/duration.js';
import { keyOf, type ObjectRef } from '../../../utils/kube-object.js';
import { covers } from '../../template-coverage.js';
import type { NodeFacts, StartFacts } from '../facts.js';
import { rivals } from '../obstacles.js';
import type { Policy } from '../policy.js';
import { deadlineAfter, hasCome } from '../time.js';
import type { WorkContext } from './steps.js';

// With no rebootTimeout the Lease must still end, so that a health checker can take over.
const DEFAULT_LEASE_MS = 30 * MINUTE;

/** A drill's fence starts this soon after the drain or not at all, since the window may have closed. */
export const DRILL_START_MS = MINUTE;

export function rebootAllowanceMs({ ms }: Policy): number {
  return ms.rebootTimeout || DEFAULT_LEASE_MS;
}

export function leaseDeadline({ policy, now }: WorkContext): string | undefined {
  return deadlineAfter(rebootAllowanceMs(policy), now);
}

export function isEscalation({ metadata }: Remediation): boolean {
  return metadata.ownerReferences?.some(({ kind }) => kind === 'NodeReboot') ?? false;
}

export function isEscalationOf(work: Work | undefined, { metadata }: Remediation): boolean {
  return metadata.name === work?.escalation?.name && metadata.namespace === work.escalation.namespace;
}

/** An outage that begins after the failure may be a person's repair, so it gets a reboot's time to end. */
function isDownForLongEnough({ facts: { node, status }, policy, now }: WorkContext): boolean {
  if (isReady(node)) return false;
  const isNewOutage = status.failure !== undefined && (status.downSince ?? '') > status.failure.at;
  return !isNewOutage || hasCome(status.downSince, now, rebootAllowanceMs(policy));
}

export function templateAt({ templates }: StartFacts, ref: ObjectRef): RemediationTemplate | undefined {
  return templates?.find(({ metadata }) => keyOf(metadata) === keyOf(ref));
}

/** Why the policy's escalation is not for this node, if it is not. */
export function whyNotEscalated({ facts, policy }: WorkContext): string | undefined {
  const ref = policy.spec.escalation && { namespace: facts.namespace, ...policy.spec.escalation.fenceTemplate };
  const template = ref && templateAt(facts, ref);
  if (!template || covers(template, facts.node) !== false) return undefined;
  return `It is not power-cycled, because template ${keyOf(template.metadata)} does not cover it`;
}

export function nameSuffixOf(workId: string): string {
  return workId.replace(/[^a-z0-9]/g, '').slice(-12);
}

/** The remediation that this work may make. */
export function intentOf({ facts, work }: WorkContext, namespace = facts.namespace): NonNullable<Work['escalation']> {
  const prefix = facts.node.metadata.name.slice(0, 200).replace(/[.-]+$/, '');
  const name = `${prefix}-${nameSuffixOf(work.id)}`;
  return { namespace, name, bootId: bootIdOf(facts.node) ?? work.bootId };
}

/** The work with the intent to power-cycle the node, if it is down, that is allowed, and nobody else has taken over. */
export function escalated(context: WorkContext): Work {
  const { facts, work, policy, now } = context;
  const template = policy.spec.escalation?.fenceTemplate;
  if (work.escalation || !template || facts.spec.hold || facts.dryRun || !isDownForLongEnough(context)) return work;
  if (facts.clusterProblem !== undefined || rivals(facts, now).length > 0) return work;
  // Whoever fenced it in this work has already given it its one power cycle.
  if (facts.remediations.some(({ status }) => (status?.fencing?.fencedAt ?? '') > work.startedAt)) return work;
  return { ...work, escalation: intentOf(context, template.namespace), leaseUntil: leaseDeadline(context) };
}

/** Whether the stored intent still has to become a remediation. */
export function mustCreateEscalation({ node, spec, status: { work }, remediations }: NodeFacts): boolean {
  if (!work?.escalation || work.escalation.created || work.step === 'Releasing' || spec.hold) return false;
  const isSameBoot = (bootIdOf(node) ?? work.bootId) === work.escalation.bootId;
  // Only a node that is up can show that the device switches it.
  const isCalledFor = work.drill ? isReady(node) && !work.drill.verdict : !isReady(node);
  return isSameBoot && isCalledFor && !remediations.some((remediation) => isEscalationOf(work, remediation));
}

/** The template of the remediation that the stored intent calls for, if it may be made now. */
export function escalationToCreate(facts: StartFacts, now: number): { template: string; isDrill: boolean } | undefined {
  const { work } = facts.status;
  const template = (work?.drill ?? facts.workPolicy?.spec.escalation)?.fenceTemplate.name;
  if (!work || template === undefined || !mustCreateEscalation(facts)) return undefined;
  const mustWait = work.drill && (hasCome(work.orderedAt, now, DRILL_START_MS) || rivals(facts, now).length > 0);
  return mustWait ? undefined : { template, isDrill: work.drill !== undefined };
}

/** A fallback would hide a fault of the main device, and the drill is what verifies the identity. */
export function specForDrill(spec: RemediationSpec): RemediationSpec {
  return { ...spec, fallbacks: undefined, requireIdentity: undefined };
}

function needsRemediation(work: Work, node: Node): boolean {
  if (!work.drill) return !work.escalation?.created || !isReady(node);
  const { verdict } = work.drill;
  return !verdict || (verdict.failure === undefined && (bootIdOf(node) === work.bootId || !isReady(node)));
}

/** Our remediations that have served their purpose. One stays until its creation is stored, or it would be created again. */
export function spentEscalations({ node, status: { work }, remediations }: NodeFacts): Remediation[] {
  const isNeeded = work !== undefined && work.step !== 'Releasing' && needsRemediation(work, node);
  return remediations.filter(
    (remediation) =>
      isEscalation(remediation) &&
      remediation.metadata.deletionTimestamp === undefined &&
      !(isNeeded && isEscalationOf(work, remediation)),
  );
}
