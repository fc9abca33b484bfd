import { DEFAULT_NAMESPACE, LEADER_LEASE } from '../../api/install.js';
import type { KubeApi } from '../../kube/api.js';
import { type Lease, leases } from '../../kube/lease.js';
import { listIfAllowed } from './session.js';

export async function leaderLeases(api: KubeApi): Promise<Lease[]> {
  const query = { fieldSelector: `metadata.name=${LEADER_LEASE}` };
  // Looking in all namespaces makes the API server go through the Lease of every node.
  const usual = await listIfAllowed(api, leases, { ...query, namespace: DEFAULT_NAMESPACE });
  return usual?.length ? usual : ((await listIfAllowed(api, leases, query)) ?? []);
}
