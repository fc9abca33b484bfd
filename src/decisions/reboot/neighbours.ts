import { z } from 'zod';
import type { Node } from '../../api/builtin.js';
import { BEING_REMOVED_TAINTS, NODE_LEASE } from '../../api/reboot-vocabulary.js';
import { SECOND } from '../../utils/duration.js';
import { quoted } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';

/** Another program's lock on a node, or on all of them. */
export interface ForeignLock {
  readonly description: string;
  /** Infinity if it never expires. */
  readonly until: number;
}

export interface LeaseTerms {
  readonly holderIdentity?: string;
  readonly renewTime?: string;
  readonly leaseDurationSeconds?: number;
}

const MAX_NAME_LENGTH = 253;

export function leaseEnd({ renewTime, leaseDurationSeconds }: LeaseTerms): number {
  const renewed = parseTimestamp(renewTime);
  return renewed === undefined || leaseDurationSeconds === undefined ? 0 : renewed + leaseDurationSeconds * SECOND;
}

/** Unlike medik8s we also respect a renewal in the future, which is only another clock running ahead. */
export function foreignLease(lease: LeaseTerms | undefined): ForeignLock | undefined {
  if (!lease?.holderIdentity || lease.holderIdentity === NODE_LEASE.holder) return undefined;
  const description = `${quoted(lease.holderIdentity, MAX_NAME_LENGTH)} holds this node's Lease in namespace ${NODE_LEASE.namespace}`;
  return { description, until: leaseEnd(lease) };
}

/** An autoscaler is removing it. */
export function isScaledDown(node: Node): boolean {
  return node.spec?.taints?.some(({ key }) => BEING_REMOVED_TAINTS.includes(key)) ?? false;
}

export function isLeaving(node: Node): boolean {
  return isScaledDown(node) || node.metadata.deletionTimestamp !== undefined;
}

const singleLock = z.object({ nodeID: z.string(), created: z.string().optional(), TTL: z.number().optional() });
const kuredLock = z.union([
  singleLock.transform((lock) => [lock]),
  z.object({ maxOwners: z.number(), locks: z.array(singleLock).nullish() }).transform(({ locks }) => locks ?? []),
]);

export interface KuredLock extends ForeignLock {
  /** The Node whose kured took it. If that is gone, nobody will ever remove the lock. Unset for one made by hand. */
  readonly node?: string;
}

/** The entries of kured's lock annotation. One that cannot be read blocks every node, as it does for kured. */
export function kuredLocks(annotation: string, daemonSet: string): KuredLock[] {
  let locks: z.output<typeof kuredLock>;
  try {
    locks = kuredLock.parse(JSON.parse(annotation));
  } catch {
    return [{ description: `kured's lock on DaemonSet ${daemonSet} cannot be read`, until: Infinity }];
  }
  return locks.map(({ nodeID, created, TTL = 0 }) => {
    const parsed = parseTimestamp(created);
    // Go writes an unset time as the year 1.
    const since = parsed !== undefined && parsed > 0 ? parsed : undefined;
    return {
      description: `kured's lock on DaemonSet ${daemonSet} is held by ${quoted(nodeID, MAX_NAME_LENGTH)}`,
      until: since !== undefined && TTL > 0 ? since + TTL / 1e6 : Infinity,
      node: since !== undefined && nodeID !== 'manual' ? nodeID : undefined,
    };
  });
}
