import { namespaces } from '../../../src/api/builtin.js';
import { DEFAULT_NAMESPACE, KUBELET_LEASE_NAMESPACE } from '../../../src/api/install.js';
import { NODE_LEASE } from '../../../src/api/reboot-vocabulary.js';
import { SECOND } from '../../../src/utils/duration.js';
import type { World } from './world/world.js';

// What the clusters of both families of seeds have in common.

export const STOCK_TIMING = { leaseDurationMs: 15 * SECOND, renewDeadlineMs: 10 * SECOND, retryPeriodMs: 2 * SECOND };
/** With the stock timing, most steps of a run are renewals of the leader's Lease. */
export const CHEAP_TIMING = { leaseDurationMs: 30 * SECOND, renewDeadlineMs: 24 * SECOND, retryPeriodMs: 10 * SECOND };

export function createNamespaces({ store }: World): void {
  for (const name of ['default', KUBELET_LEASE_NAMESPACE, DEFAULT_NAMESPACE, NODE_LEASE.namespace]) {
    store.create(namespaces, { metadata: { name } });
  }
}
