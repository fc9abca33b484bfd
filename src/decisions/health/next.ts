import type { Node } from '../../api/builtin.js';
import type { NodeHealth } from '../../api/node-health.js';
import { SECOND } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { renewalGap } from '../fencing/node-lease.js';
import { silentSince } from './after-cycle.js';
import { symptomsOf } from './conditions.js';
import { isBeingFenced, isHealthFence } from './exemptions.js';
import type { Decision, Facts, NodeFacts } from './facts.js';
import { followFence, strayFences } from './follow-fence.js';
import { type Heartbeat, isOverdue, isUnknown, silenceOf, unwitnessedAfter } from './heartbeat.js';
import { climb } from './ladder.js';
import { msOf } from './policy.js';
import { withoutExpired } from './repair-count.js';
import { type Outcome, startFence } from './start-fence.js';
import { isOverLimit, memberOf, scopesAround } from './storm.js';

const LOOK_EVERY_MS = SECOND;
/** Watched time stands still while no event comes, so a wait for it may have to be repeated. */
const SHORTEST_WAIT_MS = 50;

/** `rekindle release` gives the node a fresh start. A fence that is under way goes on. */
function released(facts: Facts): NodeHealth {
  const { health, spec } = facts;
  if (spec.release === undefined || spec.release === health.handledRelease) return health;
  const { silence, dryRuns, fence, lastFence } = health;
  const kept = { silence, dryRuns, handledRelease: spec.release, releasedAt: toTimestamp(facts.now) };
  if (isBeingFenced(facts)) return { ...kept, fence, lastFence };
  return { ...kept, lastFence: fence?.created ? fence.name : lastFence };
}

/** Only a renewal ends a silence. Our own count also falls back to nothing whenever we could not watch. */
function withSilence(facts: Facts): NodeHealth {
  const { health, policy, node, heartbeat, now } = facts;
  const isOver =
    heartbeat?.renewTime === undefined ? !isUnknown(node) : heartbeat.renewTime !== health.silence?.renewTime;
  if (policy && health.silence && (!heartbeat || !isOver)) return health;
  const over = { ...health, silence: undefined, retry: undefined };
  if (!policy || !heartbeat || !isOverdue(node, heartbeat) || memberOf(facts, now).state === 'Excused') return over;
  // A stall of thousands of Leases should not cost a struggling API server two writes for each.
  const isStorm = scopesAround(facts).some(isOverLimit);
  if (isStorm && heartbeat.silentMs < unwitnessedAfter(heartbeat)) return over;
  const since = toTimestamp(silentSince(facts, heartbeat.silentMs));
  return { ...over, silence: { since, renewTime: heartbeat.renewTime } };
}

function withDefaultWait({ health, node, policy }: Facts): NodeHealth {
  if (health.waitingFor) return health;
  if (health.quarantine) {
    const message = `${health.quarantine.message}. When it is mended, run: rekindle release ${node.metadata.name}`;
    return { ...health, waitingFor: { reason: 'Quarantined', message } };
  }
  const message = `HealthPolicy ${policy?.name ?? ''} has no spec.silence, so it does not act on silence`;
  return health.silence ? { ...health, waitingFor: { reason: 'Exempt', message } } : health;
}

function outcomeOf(stored: Facts): Outcome {
  let facts: Facts = { ...stored, health: { ...stored.health, waitingFor: undefined } };
  for (const step of [released, withoutExpired, withSilence, followFence]) facts = { ...facts, health: step(facts) };
  const { waitingFor } = facts.health;
  const health = climb(facts);
  // What a fence waits for is the more urgent news.
  facts = { ...facts, health: { ...health, waitingFor: waitingFor ?? health.waitingFor } };
  const outcome = health.fence?.created ? facts : startFence(facts);
  return 'effect' in outcome ? outcome : { health: withDefaultWait({ ...facts, health: outcome.health }) };
}

/** The caller looks at the node every second anyway. These moments are worth meeting exactly. */
function wakeAt({ node, heartbeat, policy, now }: Facts): number {
  if (!heartbeat || !policy?.spec.silence) return Infinity;
  const limits = [renewalGap(heartbeat.durationMs), msOf(policy.spec.silence.after), unwitnessedAfter(heartbeat)];
  const leftMs = Math.min(...limits.map((ms) => ms - silenceOf(node, heartbeat)).filter((ms) => ms > 0));
  return leftMs < LOOK_EVERY_MS ? now + Math.max(leftMs, SHORTEST_WAIT_MS) : Infinity;
}

/** It is about to miss a renewal, or has. */
export function isLate(node: Node, heartbeat: Heartbeat | undefined): boolean {
  return heartbeat !== undefined && silenceOf(node, heartbeat) > renewalGap(heartbeat.durationMs) - LOOK_EVERY_MS;
}

/** Whether `next` could have anything to do for this node within a second. Most nodes never need more than this. */
export function needsLook(facts: NodeFacts, now: number): boolean {
  const { node, spec, status, policy, heartbeat, conditions, remediations } = facts;
  if (status.health?.waitingFor ?? spec.release !== status.health?.handledRelease) return true;
  const hasRecords = (status.health?.repairs ?? status.health?.dryRuns) !== undefined;
  return (
    (policy !== undefined && isLate(node, heartbeat)) ||
    hasRecords ||
    remediations.some(isHealthFence) ||
    symptomsOf(conditions, policy, now).length > 0
  );
}

/** A large cluster is surveyed less often until a Lease is late, which is still seen before the shortest `after`. */
export function surveyPeriod(nodes: number, wanted: readonly NodeFacts[]): number {
  const isUrgent = wanted.some(({ node, heartbeat }) => isLate(node, heartbeat));
  return LOOK_EVERY_MS * (isUrgent ? 1 : Math.min(3, 1 + Math.floor(nodes / 1500)));
}

/** What a node's health calls for next: the removal of what is no longer needed, a new status, or a step toward a fence. */
export function next(facts: Facts): Decision {
  const outcome = outcomeOf(facts);
  if ('effect' in outcome) return { kind: 'effect', effect: outcome.effect };
  const isEmpty = sameJson({ ...outcome.health, policy: undefined }, {});
  const health = isEmpty ? undefined : { ...outcome.health, policy: facts.policy?.name ?? outcome.health.policy };
  if (!sameJson(health, facts.status.health)) return { kind: 'store', health };
  const [remediation] = strayFences(facts);
  if (!remediation) return { kind: 'wait', until: wakeAt(facts) };
  const ifUnchanged = remediation.metadata.name !== health?.lastFence;
  return { kind: 'effect', effect: { kind: 'deleteFence', remediation, ifUnchanged } };
}
