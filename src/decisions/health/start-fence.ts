import { bootIdOf } from '../../api/node.js';
import type { HealthFence, NodeHealth } from '../../api/node-health.js';
import { digest } from '../../utils/digest.js';
import { formatDuration, MINUTE, SECOND } from '../../utils/duration.js';
import { sentence } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { localTime } from '../calendar/local-time.js';
import { hasCome, timeOf } from '../reboot/time.js';
import { earlierCycle, wayOut } from './after-cycle.js';
import { isInWork, obstacle } from './exemptions.js';
import type { Coverage, Effect, Facts, Wait } from './facts.js';
import { isOverdue, silenceOf } from './heartbeat.js';
import { awaitsFence } from './ladder.js';
import { msOf, type Policy } from './policy.js';
import { withDryRun } from './repair-count.js';
import { stormWait } from './storm.js';
import { awaitWitness, PROBE_TIMEOUT_MS } from './witness.js';

export const FENCE_LEASE_MS = 30 * MINUTE;

type Covered = Exclude<Coverage, { problem: string }>;

/** What one part of the decision makes of the status, or the effect that it needs first. */
export type Outcome = { readonly health: NodeHealth } | { readonly effect: Effect };

/** Why a fence may neither begin nor stay in the queue. */
export function fenceObstacle(facts: Facts, policy: Policy): Wait | undefined {
  const { health } = facts;
  const general = obstacle(facts, policy);
  if (general) return general;
  if (isInWork(facts) && !awaitsFence(facts)) {
    return { reason: 'InProgress', message: 'rekindle is working on the node, and fences it only if that work fails' };
  }
  if (health.quarantine?.fenced) {
    return { reason: 'Quarantined', message: `The node is quarantined, and has had its last fence. ${wayOut(facts)}` };
  }
  if ('problem' in facts.coverage) return { reason: 'NotCovered', message: facts.coverage.problem };
  return stormWait(facts, policy, 'Fence');
}

function backOff({ health: { retry }, now }: Facts, { inputs }: Covered): Wait | undefined {
  if (!retry || hasCome(retry.at, now) || retry.inputs !== inputs) return undefined;
  const when = `at ${localTime(timeOf(retry.at))}, or when its template or Secret changes`;
  return {
    reason: 'BackOff',
    message: `The last fence switched nothing: ${sentence(retry.message)} It is tried again ${when}`,
  };
}

/** Undefined if the node has been silent for long enough, and the evidence bears that out. */
function awaitSilence(facts: Facts, afterMs: number, { template }: Covered): Effect | Wait | undefined {
  const { node, heartbeat } = facts;
  const delay: Wait = { reason: 'Delay', message: `It is fenced after ${formatDuration(afterMs)} of silence` };
  const leftMs = afterMs - silenceOf(node, heartbeat);
  if (!heartbeat || !isOverdue(node, heartbeat) || leftMs > PROBE_TIMEOUT_MS + SECOND) return delay;
  // The probes run beside the end of the wait, so that they add no time.
  const witness = awaitWitness(facts, heartbeat, template);
  return leftMs > 0 && !(witness && 'kind' in witness) ? delay : witness;
}

/** One occasion always gives one name. So a create request that arrives late cannot make a second remediation. */
function fenceName({ node, health: { silence, repair, lastFence, handledRelease } }: Facts): string {
  const prefix = node.metadata.name.slice(0, 200).replace(/[.-]+$/, '');
  const occasion = [node.metadata.uid, bootIdOf(node), silence?.renewTime ?? repair?.id, lastFence, handledRelease];
  return `${prefix}-${digest(occasion.map((part) => part ?? ''))}`;
}

function intent(facts: Facts, { template, inputs }: Covered, id: string): HealthFence {
  const { node, heartbeat, health, now } = facts;
  return {
    ...{ id, inputs, namespace: template.namespace, name: fenceName(facts) },
    ...{ bootId: bootIdOf(node) ?? '', renewTime: health.silence?.renewTime ?? heartbeat?.renewTime },
    leaseUntil: toTimestamp(now + FENCE_LEASE_MS),
  };
}

/** An intent that has not become a remediation is taken back. */
function withoutIntent({ health }: Facts): NodeHealth {
  return { ...health, fence: undefined };
}

function waiting(facts: Facts, waitingFor: Wait): Outcome {
  return { health: { ...withoutIntent(facts), waitingFor } };
}

/** The intent is stored first. The Lease follows from it, and the remediation comes last, after a live read. */
function proceed(facts: Facts, covered: Covered): Outcome {
  const { health, ourLeaseUntil = 0, isLive, now } = facts;
  const id = (awaitsFence(facts) ? health.repair?.id : undefined) ?? facts.freshId;
  if (health.fence && health.fence.inputs !== covered.inputs) return { health: withoutIntent(facts) };
  if (!health.fence || ourLeaseUntil <= now) {
    const waitingFor = {
      reason: 'NodeLease',
      message: "Taking the node's medik8s Lease, to keep other repairers away",
    };
    return { health: { ...health, waitingFor, fence: health.fence ?? intent(facts, covered, id) } };
  }
  return { effect: isLive ? { kind: 'createFence', template: covered.template } : { kind: 'readLive' } };
}

function fenceSilent(facts: Facts, policy: Policy, covered: Covered): Outcome {
  const after = policy.spec.silence?.after ?? '';
  const wait = earlierCycle(facts) ?? backOff(facts, covered) ?? awaitSilence(facts, msOf(after), covered);
  if (wait) return 'kind' in wait ? { effect: wait } : waiting(facts, wait);
  if (!facts.dryRun) return proceed(facts, covered);
  const health = withoutIntent(facts);
  return { health: withDryRun({ ...facts, health }, health.silence?.since ?? '', 'Fence', `Silent for ${after}`) };
}

/** Leads from a silence, or from a drained node whose repair is a fence, to a remediation. */
export function startFence(facts: Facts): Outcome {
  const { health, policy, coverage, clusterProblem, node } = facts;
  const silence = policy?.spec.silence && health.silence;
  const isRepair = awaitsFence(facts);
  const isOtherBoot = health.fence !== undefined && health.fence.bootId !== (bootIdOf(node) ?? '');
  if (!policy || !(silence ?? isRepair) || isOtherBoot) return { health: withoutIntent(facts) };
  const blocked = fenceObstacle(facts, policy);
  if (blocked || 'problem' in coverage) return { health: { ...withoutIntent(facts), waitingFor: blocked } };
  if (clusterProblem !== undefined) {
    return waiting(facts, { reason: 'Cluster', message: `Cannot see the cluster: ${clusterProblem}` });
  }
  return isRepair ? proceed(facts, coverage) : fenceSilent(facts, policy, coverage);
}
