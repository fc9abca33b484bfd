import { namespaces, type Node } from '../../api/builtin.js';
import { NODE_LEASE } from '../../api/reboot-vocabulary.js';
import { foreignLease, leaseEnd } from '../../decisions/reboot/neighbours.js';
import { isConflict, isNotFound } from '../../kube/api-error.js';
import { type Lease, leases } from '../../kube/lease.js';
import { SECOND } from '../../utils/duration.js';
import { parseTimestamp, toMicroTimestamp } from '../../utils/timestamp.js';
import { nodeLeaseRef } from './cluster-view.js';
import { nodeOwner } from './lifecycle.js';
import type { Ports } from './ports.js';

// medik8s takes a Lease renewed in the future for a free one, so a clock that runs a little ahead would lose it.
const BACKDATE_MS = 5 * SECOND;

const isOurs = (lease: Lease | undefined): boolean => lease?.spec?.holderIdentity === NODE_LEASE.holder;

/** When the Lease ends, if it is ours. */
export function ourLeaseUntil(lease: Lease | undefined): number | undefined {
  return isOurs(lease) ? leaseEnd(lease?.spec ?? {}) : undefined;
}

function terms(old: Lease | undefined, until: number, now: number): NonNullable<Lease['spec']> {
  const renewTime = toMicroTimestamp(now - BACKDATE_MS);
  const since = isOurs(old) ? parseTimestamp(old?.spec?.renewTime) : undefined;
  // Only made longer: with a new renewTime, a clock that is further ahead would leave it free for a moment.
  if (since !== undefined && since <= now && (ourLeaseUntil(old) ?? 0) > now)
    return { leaseDurationSeconds: Math.ceil((until - since) / SECOND) };
  const renewal = { renewTime, leaseDurationSeconds: Math.ceil((until - now + BACKDATE_MS) / SECOND) };
  if (isOurs(old)) return renewal;
  const leaseTransitions = old ? (old.spec?.leaseTransitions ?? 0) + 1 : 0;
  return { ...renewal, holderIdentity: NODE_LEASE.holder, acquireTime: renewTime, leaseTransitions };
}

async function create({ api }: Ports, node: Node, spec: Lease['spec']): Promise<Lease> {
  const draft = { metadata: { ...nodeLeaseRef(node.metadata.name), ownerReferences: [nodeOwner(node)] }, spec };
  try {
    return await api.create(leases, draft);
  } catch (error) {
    if (!isNotFound(error)) throw error;
  }
  await api.create(namespaces, { metadata: { name: NODE_LEASE.namespace } }).catch((error: unknown) => {
    if (!isConflict(error)) throw error;
  });
  return api.create(leases, draft);
}

/**
 * Takes or extends the medik8s node Lease, unless ours already lasts until `atLeast`. False if it is somebody else's.
 * A stale view of it ends in a conflict.
 */
export async function takeNodeLease(ports: Ports, node: Node, until: number, atLeast = until): Promise<boolean> {
  const { api, view, clock } = ports;
  const old = view.leaseOf(node.metadata.name);
  const now = clock.now();
  if ((foreignLease(old?.spec)?.until ?? 0) > now) return false;
  if ((ourLeaseUntil(old) ?? -Infinity) >= atLeast) return true;
  const spec = terms(old, until, now);
  const metadata = { resourceVersion: old?.metadata.resourceVersion };
  view.leases.remember(await (old ? api.patch(leases, old.metadata, { metadata, spec }) : create(ports, node, spec)));
  return true;
}

export async function giveUpNodeLease({ api, view }: Ports, node: string): Promise<void> {
  const lease = view.leaseOf(node);
  if (!lease || !isOurs(lease)) return;
  const { uid, resourceVersion } = lease.metadata;
  await api.delete(leases, lease.metadata, { uid, resourceVersion });
}
