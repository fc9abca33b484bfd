import { findCondition } from '../../api/conditions.js';
import { FencingAnnotation, FencingCondition } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady } from '../../api/node.js';
import type { HealthFence, NodeHealth } from '../../api/node-health.js';
import { isUnfinished } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import { orderOfBoot } from '../../api/watchdog-state.js';
import { backoff } from '../../utils/backoff.js';
import { MINUTE } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import { sentence, truncate } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { hasCome } from '../reboot/time.js';
import { bootWait, wayOut } from './after-cycle.js';
import { isHealthFence } from './exemptions.js';
import type { Facts, Wait } from './facts.js';
import { isOverdue } from './heartbeat.js';
import { awaitsFence, hasCleared, lacksDrain, tried } from './ladder.js';
import { hasUsedAllRepairs, quarantined, tooManyRepairs, withRepairCounted } from './repair-count.js';
import { FENCE_LEASE_MS, fenceObstacle } from './start-fence.js';

/** After these a device has said that it switched something. */
const FAILURES_AFTER_SWITCHING = ['NodeStillRunning', 'FenceUnconfirmed', 'ReleaseFailed'];

function isOf(fence: HealthFence | undefined, { metadata }: Remediation): boolean {
  return metadata.name === fence?.name && metadata.namespace === fence.namespace;
}

/** Our remediations that the status does not name. */
export function strayFences({ health, remediations }: Facts): Remediation[] {
  return remediations.filter(
    (each) => isHealthFence(each) && !isOf(health.fence, each) && !each.metadata.deletionTimestamp,
  );
}

function hasBegun({ status }: Remediation): boolean {
  return (status?.fencing?.startedAt ?? status?.fencing?.fencedAt) !== undefined;
}

/**
 * It began just as it was called off, or the status was lost with its NodeReboot. Deleting a fence that has begun
 * would lead to a second one.
 */
function adopted(facts: Facts): HealthFence | undefined {
  const { health, heartbeat, now } = facts;
  const found = strayFences(facts).find((each) => each.metadata.name !== health.lastFence && hasBegun(each));
  if (!found) return undefined;
  const { name, namespace = '', uid } = found.metadata;
  const [bootId = '', renewTime] = [found.status?.fencing?.bootId, heartbeat?.renewTime];
  const id = (awaitsFence(facts) ? health.repair?.id : undefined) ?? uid;
  return { id, name, namespace, bootId, renewTime, created: true, leaseUntil: toTimestamp(now + FENCE_LEASE_MS) };
}

function failureOf({ status }: Remediation): { reason: string; message: string } | undefined {
  const succeeded = findCondition(status?.conditions, FencingCondition.succeeded);
  return succeeded?.status === 'False' ? succeeded : undefined;
}

/** A remediation that somebody has deleted can no longer tell, so it is taken to have switched. */
function mayHaveCycled(remediation: Remediation | undefined): boolean {
  if (!remediation || remediation.metadata.deletionTimestamp) return true;
  const { fencedAt, phase, method, switched = [] } = remediation.status?.fencing ?? {};
  const isOwnReboot = method === 'Unconfirmed' && switched.length > 0;
  const failedLate = FAILURES_AFTER_SWITCHING.includes(failureOf(remediation)?.reason ?? '');
  // Another try could power-cycle the same wrong machine again.
  const hitAnother = switched.some(({ wrongMachine }) => wrongMachine);
  return fencedAt !== undefined || phase === 'Confirming' || isOwnReboot || failedLate || hitAnother;
}

function counted({ health, policy, now }: Facts, fence: HealthFence): NodeHealth {
  const isCounted = health.repairs?.some(({ id }) => id === fence.id) ?? false;
  const isLast = !isCounted && policy !== undefined && hasUsedAllRepairs(health, policy);
  const next = withRepairCounted(
    isLast ? quarantined(health, tooManyRepairs(policy), now) : health,
    fence.id,
    'Fence',
    now,
  );
  const quarantine = next.quarantine && { ...next.quarantine, fenced: true };
  return { ...next, quarantine, retry: undefined, fence: { ...fence, cycled: true } };
}

function ended(health: NodeHealth, { name }: HealthFence): NodeHealth {
  return { ...health, fence: undefined, lastFence: name };
}

function hasBooted({ node }: Facts, { bootId }: HealthFence): boolean {
  return (bootIdOf(node) ?? bootId) !== bootId;
}

function hasRenewed({ node, heartbeat }: Facts, { renewTime }: HealthFence): boolean {
  // Without a HealthPolicy no Lease is watched, and a node that keeps none has only its status to show.
  if (heartbeat?.renewTime === undefined) return isReady(node);
  return heartbeat.renewTime !== renewTime && !isOverdue(node, heartbeat);
}

function isSaidOff({ metadata }: Remediation): boolean {
  return metadata.annotations?.[FencingAnnotation.confirmedOff] !== undefined;
}

/** No further attempt at switching off is wanted. */
function isStopped(facts: Facts, fence: HealthFence, remediation: Remediation): boolean {
  const { policy, dryRun, spec, health } = facts;
  if (remediation.status?.fencing?.phase !== 'PoweringOff' || isSaidOff(remediation)) return false;
  if (fence.id === health.repair?.id && (hasCleared(facts) || lacksDrain(facts))) return true;
  return !policy || policy.paused || dryRun || spec.hold === true;
}

function hasRecovered(facts: Facts, fence: HealthFence): boolean {
  const { repair, silence } = facts.health;
  const isStillSilent = silence !== undefined && silence.renewTime === fence.renewTime;
  return hasBooted(facts, fence) || !(fence.id === repair?.id ? awaitsFence(facts) : isStillSilent);
}

/** A fence that has switched nothing yet is called off when its reason has gone. */
function isNoLongerNeeded(facts: Facts, fence: HealthFence, remediation: Remediation): boolean {
  const { policy, health } = facts;
  const { phase = 'Pending', attempt } = remediation.status?.fencing ?? {};
  // The off of a running attempt may have landed, and the node would then need a second cycle.
  if (phase !== 'Pending') return !attempt && (hasRecovered(facts, fence) || isStopped(facts, fence, remediation));
  // It may wait for long, as for a quorum.
  if (fence.id === health.repair?.id && (hasCleared(facts) || lacksDrain(facts))) return true;
  return hasRecovered(facts, fence) || !policy || facts.dryRun || fenceObstacle(facts, policy) !== undefined;
}

function toRetry(facts: Facts, fence: HealthFence, cause: string): NodeHealth {
  const { health, now } = facts;
  const message = truncate(cause, 1024);
  if (fence.id === health.repair?.id) return tried({ ...facts, health: ended(health, fence) }, message);
  const attempts = (health.retry?.attempts ?? 0) + 1;
  const at = toTimestamp(now + backoff(attempts, MINUTE, 30 * MINUTE));
  return { ...ended(health, fence), retry: { attempts, at, inputs: fence.inputs, message } };
}

function beforeCycle(facts: Facts, fence: HealthFence, remediation: Remediation): NodeHealth {
  const { health } = facts;
  const failure = failureOf(remediation);
  if (isNoLongerNeeded(facts, fence, remediation))
    return hasBegun(remediation) ? ended(health, fence) : { ...health, fence: undefined };
  if (failure && !isSaidOff(remediation)) return toRetry(facts, fence, failure.message);
  return { ...health, fence, waitingFor: { reason: 'Fencing', message: `Being fenced by ${keyOf(fence)}` } };
}

function waitAfterCycle(facts: Facts, fence: HealthFence, remediation: Remediation | undefined): Wait {
  const failure = remediation && failureOf(remediation);
  if (failure) {
    return {
      reason: 'FenceFailed',
      message: `${keyOf(fence)} failed: ${sentence(truncate(failure.message, 1024))} ${wayOut(facts)}`,
    };
  }
  if (remediation && isUnfinished(remediation))
    return { reason: 'Fencing', message: `Being fenced by ${keyOf(fence)}` };
  return bootWait(facts, facts.health.repairs?.find(({ id }) => id === fence.id)?.at ?? 0);
}

function afterCycle(facts: Facts, fence: HealthFence, remediation: Remediation | undefined): NodeHealth {
  const { health, node, status } = facts;
  // A watchdog carries out its order even if the fence has failed. Another fence before that would only fail too.
  const mustBoot =
    remediation?.status?.fencing?.fencedAt !== undefined || orderOfBoot(status, fence.bootId) !== undefined;
  // Its old Ready=True proves nothing. A node that was never fenced after all needs no new boot.
  const isSafe = hasBooted(facts, fence) || !remediation || (!mustBoot && failureOf(remediation) !== undefined);
  const isBack = isSafe && isReady(node) && hasRenewed(facts, fence) && !(remediation && isUnfinished(remediation));
  return isBack ? ended(health, fence) : { ...health, fence, waitingFor: waitAfterCycle(facts, fence, remediation) };
}

/** Undefined until our remediation exists. One of that name that was called off does not count. */
function createdFence(facts: Facts): HealthFence | undefined {
  const { fence } = facts.health;
  const exists = facts.remediations.some(
    (each) => isOf(fence, each) && (!each.metadata.deletionTimestamp || hasBegun(each)),
  );
  return fence?.created || exists ? fence : adopted(facts);
}

/** Follows our remediation from its creation until the node is back. */
export function followFence(facts: Facts): NodeHealth {
  const { health, remediations, now } = facts;
  const stored = createdFence(facts);
  if (!stored) return health;
  const remediation = remediations.find((each) => isOf(stored, each));
  const isLeaseShort = hasCome(stored.leaseUntil, now, -FENCE_LEASE_MS / 2);
  const fence = {
    ...stored,
    created: true,
    leaseUntil: isLeaseShort ? toTimestamp(now + FENCE_LEASE_MS) : stored.leaseUntil,
  };
  if (remediation && !fence.cycled && !mayHaveCycled(remediation)) return beforeCycle(facts, fence, remediation);
  return afterCycle(
    { ...facts, health: fence.cycled ? health : counted(facts, fence) },
    { ...fence, cycled: true },
    remediation,
  );
}
