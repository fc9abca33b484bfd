import type { Node } from '../../api/builtin.js';
import { readyCondition } from '../../api/node.js';
import { SECOND } from '../../utils/duration.js';
import { renewalGap } from '../fencing/node-lease.js';

export const USUAL_LEASE_MS = 40 * SECOND;
/** A healthy kubelet needs up to 45 s to give up a dead connection to an API server. */
const LONGEST_STALL_MS = 50 * SECOND;

/** What this replica has seen of a node's Lease. */
export interface Heartbeat {
  /** Unset if the node has no Lease. It is only ever compared with another one of the same node. */
  readonly renewTime?: string;
  readonly durationMs: number;
  /** How long it has not changed, counting only time in which we would have seen a change. */
  readonly silentMs: number;
  /** The kubelet's port has answered this replica while the node was healthy. */
  readonly hasOpenPort: boolean;
}

export function renewalPeriod({ durationMs }: Heartbeat): number {
  return (durationMs * 1.04) / 4;
}

export function isUnknown(node: Node): boolean {
  return readyCondition(node)?.status === 'Unknown';
}

/** A node that keeps no Lease shows life through its status alone, so only Kubernetes can tell that it is gone. */
export function silenceOf(node: Node, heartbeat: Heartbeat | undefined): number {
  if (!heartbeat) return 0;
  return heartbeat.renewTime !== undefined || isUnknown(node) ? heartbeat.silentMs : 0;
}

/** It has missed a renewal. */
export function isOverdue(node: Node, heartbeat: Heartbeat | undefined): boolean {
  return heartbeat !== undefined && silenceOf(node, heartbeat) >= renewalGap(heartbeat.durationMs);
}

/** From this much silence on, a fence needs no second witness. */
export function unwitnessedAfter({ durationMs }: Heartbeat): number {
  return LONGEST_STALL_MS + Math.max(0, durationMs - USUAL_LEASE_MS);
}
