import type { Work } from '../../../api/node-reboot.js';
import { bootIdOf, isReady } from '../../../api/node.js';
import type { Remediation } from '../../../api/remediation.js';
import { MINUTE } from '../../../utils/duration.js';
import type { NodeFacts } from '../facts.js';
import { rivals } from '../obstacles.js';
import type { Policy } from '../policy.js';
import { deadlineAfter, hasCome } from '../time.js';
import type { WorkContext } from './steps.js';

// With no rebootTimeout the Lease must still end, so that a health checker can take over.
const DEFAULT_LEASE_MS = 30 * MINUTE;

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

/** The work with the intent to power-cycle the node, if it is down, that is allowed, and nobody else has taken over. */
export function escalated(context: WorkContext): Work {
  const { facts, work, policy, now } = context;
  const template = policy.spec.escalation?.fenceTemplate;
  if (work.escalation || !template || facts.spec.hold || facts.dryRun || !isDownForLongEnough(context)) return work;
  if (facts.clusterProblem !== undefined || rivals(facts, now).length > 0) return work;
  // Whoever fenced it in this work has already given it its one power cycle.
  if (facts.remediations.some(({ status }) => (status?.fencing?.fencedAt ?? '') > work.startedAt)) return work;
  const prefix = facts.node.metadata.name.slice(0, 200).replace(/[.-]+$/, '');
  const escalation = {
    namespace: template.namespace ?? facts.namespace,
    name: `${prefix}-${work.id.replace(/[^a-z0-9]/g, '').slice(-12)}`,
    bootId: bootIdOf(facts.node) ?? work.bootId,
  };
  return { ...work, escalation, leaseUntil: leaseDeadline(context) };
}

/** Whether the stored intent still has to become a remediation. */
export function mustCreateEscalation({ node, spec, status: { work }, remediations }: NodeFacts): boolean {
  if (!work?.escalation || work.escalation.created || work.step === 'Releasing' || spec.hold) return false;
  const isSameOutage = !isReady(node) && (bootIdOf(node) ?? work.bootId) === work.escalation.bootId;
  return isSameOutage && !remediations.some((remediation) => isEscalationOf(work, remediation));
}

/** Our remediations that have served their purpose. One stays until its creation is stored, or it would be created again. */
export function spentEscalations({ node, status: { work }, remediations }: NodeFacts): Remediation[] {
  const isNeeded = work?.step !== 'Releasing' && (!work?.escalation?.created || !isReady(node));
  return remediations.filter(
    (remediation) =>
      isEscalation(remediation) &&
      remediation.metadata.deletionTimestamp === undefined &&
      !(isNeeded && isEscalationOf(work, remediation)),
  );
}
