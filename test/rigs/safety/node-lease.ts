import { NODE_LEASE } from '../../../src/api/reboot-vocabulary.js';
import type { Lease } from '../../../src/kube/lease.js';
import { SECOND } from '../../../src/utils/duration.js';

/** The medik8s Lease, with which an operator claims a node. It is not the kubelet's. */
export const nodeLease = (node: string): { namespace: string; name: string } => ({
  namespace: NODE_LEASE.namespace,
  name: NODE_LEASE.prefix + node,
});

export function leaseEnd(lease: Lease | undefined): number {
  const { renewTime, leaseDurationSeconds = 0 } = lease?.spec ?? {};
  return renewTime === undefined ? -Infinity : Date.parse(renewTime) + leaseDurationSeconds * SECOND;
}

export const isOurLease = (lease: Lease | undefined): boolean => lease?.spec?.holderIdentity === NODE_LEASE.holder;
