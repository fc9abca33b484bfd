import { toTimestamp } from '../utils/timestamp.js';
import { availabilityOf } from './reboot/availability.js';
import type { NodeFacts } from './reboot/facts.js';
import { type Availability, type Fleet, isNotable, starting } from './reboot/fleet.js';
import { lockExpiresAt, trackOutage } from './reboot/outage.js';
import { availabilityChangesAt } from './reboot/wake.js';

// Only what becomes of a node is supposed here. What that means to the others is for the controller's rules to say.

/** A node, and when its work is supposed to end. With no such time, it stays as it is. */
export interface Prospect {
  readonly facts: NodeFacts;
  readonly workEnd?: number;
}

interface Projection {
  readonly availability: Availability;
  /** It holds until then. */
  readonly until: number;
}

function afterWork({ node, status, ...rest }: NodeFacts, end: number): NodeFacts {
  const unschedulable = node.spec?.unschedulable && status.work?.cordonedAt === undefined;
  const back = { ...node.status, conditions: [{ type: 'Ready', status: 'True' }] };
  return {
    ...rest,
    node: { ...node, spec: { ...node.spec, unschedulable }, status: back },
    status: { seenReady: true, returnedAt: toTimestamp(end) },
  };
}

function asTimePasses(facts: NodeFacts, time: number): Projection {
  const { downSince, lockExpired } = trackOutage(facts, time);
  const later = { ...facts, status: { ...facts.status, downSince, lockExpired } };
  const expiresAt = lockExpired ? Infinity : lockExpiresAt(facts, facts.status.downSince);
  const until = Math.min(availabilityChangesAt(later, time), expiresAt > time ? expiresAt : Infinity);
  return { availability: availabilityOf(later, time), until };
}

export function project({ facts, workEnd }: Prospect, time: number): Projection {
  if (workEnd === undefined) return asTimePasses(facts, time);
  if (workEnd <= time) return asTimePasses(afterWork(facts, workEnd), time);
  const availability = availabilityOf(facts, time);
  return { availability: facts.status.work ? availability : starting(availability), until: workEnd };
}

export function fleetOf(nodes: readonly Availability[]): Fleet {
  const policySizes = new Map<string | undefined, number>();
  for (const { policy } of nodes) policySizes.set(policy, (policySizes.get(policy) ?? 0) + 1);
  return {
    size: nodes.length,
    notable: new Map(nodes.filter(isNotable).map((node) => [node.name, node])),
    policySizes,
  };
}

/** How a node counts once all that time alone can end has ended. */
export function inTheEnd(prospect: Prospect, now: number): Availability {
  let projection = project(prospect, now);
  while (projection.until < Infinity) projection = project(prospect, projection.until);
  return projection.availability;
}
