import type { Node } from '../../api/builtin.js';
import { describeFaults } from '../../api/fault.js';
import {
  EXCLUDE_FROM_REMEDIATION_LABEL,
  HEALTH_FENCE_LABEL,
  OPENSHIFT_UPDATE_ANNOTATION,
} from '../../api/health-vocabulary.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import { bootIdOf } from '../../api/node.js';
import { IGNORE_LABEL } from '../../api/reboot-vocabulary.js';
import { isUnfinished } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import { formatDuration, MINUTE } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import { truncate } from '../../utils/text.js';
import { isIgnored, isJoining } from '../reboot/availability.js';
import { holdMessage } from '../reboot/hold.js';
import { isLeaving } from '../reboot/neighbours.js';
import { hasCome } from '../reboot/time.js';
import type { Facts, NodeFacts, Wait } from './facts.js';
import type { Policy } from './policy.js';

const LONGEST_UPDATE_MS = 30 * MINUTE;

export function isHealthFence({ metadata }: Remediation): boolean {
  return metadata.labels?.[HEALTH_FENCE_LABEL] === 'true';
}

/** One of our fences has neither succeeded nor failed yet. */
export function isBeingFenced({ remediations }: NodeFacts): boolean {
  return remediations.some((each) => isHealthFence(each) && isUnfinished(each) && !each.status?.fencing?.finishedAt);
}

/** Our own work may take the node down, and has its own time limits. Work that is being undone does not count. */
export function isInWork({ status: { work, failure } }: Pick<NodeFacts, 'status'>): boolean {
  return work !== undefined && failure === undefined && !work.undoing;
}

/** Why the node is nobody's to repair, and no sign of a storm either. */
export function whyNotWatched(facts: Pick<NodeFacts, 'node' | 'status'>, now: number): string | undefined {
  if (isIgnored(facts.node)) return `The node is labelled ${IGNORE_LABEL}=true`;
  if (isLeaving(facts.node)) return 'The Node is being removed';
  return isJoining(facts, now) ? 'The node is still joining the cluster' : undefined;
}

/** One that has ended counts until the node has booted again. */
function otherRemediation({ node, remediations }: NodeFacts): Remediation | undefined {
  return remediations.find((remediation) => {
    const isOfThisBoot = (remediation.status?.fencing?.bootId ?? bootIdOf(node)) === bootIdOf(node);
    return !isHealthFence(remediation) && (isUnfinished(remediation) || isOfThisBoot);
  });
}

/** OpenShift cordons, drains and reboots the node, and takes no medik8s Lease. A fence would cut its update short. */
function isUpdatedByOpenShift({ metadata, spec }: Node): boolean {
  return spec?.unschedulable === true && metadata.annotations?.[OPENSHIFT_UPDATE_ANNOTATION] === 'Working';
}

/** Nothing tells a slow update from a dead node, so a long silence calls a person and still starts no fence. */
function updateWait({ node, health, now }: Facts): Wait | undefined {
  if (!isUpdatedByOpenShift(node)) return undefined;
  const message = "OpenShift's Machine Config Operator is updating the node";
  if (!hasCome(health.silence?.since, now, LONGEST_UPDATE_MS)) return { reason: 'Exempt', message };
  const advice = `Look at its console. If it is dead, run: rekindle fence now ${node.metadata.name}`;
  return {
    reason: 'UpdateStuck',
    message: `${message}, but it has been silent for over ${formatDuration(LONGEST_UPDATE_MS)}. ${advice}`,
  };
}

function whyExempt(facts: Facts): string | undefined {
  const { node, spec, status, foreignLease, now } = facts;
  if (isInMaintenance(status.work)) return 'The node is in maintenance';
  if (spec.hold) return holdMessage(spec);
  if (node.metadata.labels?.[EXCLUDE_FROM_REMEDIATION_LABEL] === 'true') {
    return `The node is labelled ${EXCLUDE_FROM_REMEDIATION_LABEL}=true`;
  }
  const other = otherRemediation(facts);
  if (other)
    return `The remediation ${keyOf(other.metadata)} is in charge of the node. The HealthPolicy waits until that is deleted`;
  if (status.work?.escalation) return "The escalation of the node's RebootPolicy is in charge of it";
  if (foreignLease && !hasCome(foreignLease.until, now)) return foreignLease.description;
  return whyNotWatched(facts, now);
}

/** Why nothing may be started for this node, whatever is wrong with it. */
export function obstacle(facts: Facts, { name, faults, paused }: Policy): Wait | undefined {
  if (faults.length > 0) {
    const message = truncate(`HealthPolicy ${name} cannot be evaluated: ${describeFaults(faults)}`, 1024);
    return { reason: 'PolicyInvalid', message };
  }
  if (paused) return { reason: 'Paused', message: `HealthPolicy ${name} is paused` };
  const exemption = whyExempt(facts);
  return exemption === undefined ? updateWait(facts) : { reason: 'Exempt', message: exemption };
}
