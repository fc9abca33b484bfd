import { deployments } from '../../api/builtin.js';
import { CONTROLLER_NAME, DEFAULT_NAMESPACE, LEADER_LEASE } from '../../api/install.js';
import { scaledFrom } from '../../api/scaled-from.js';
import { controllerWarning, type LeaderLease } from '../../insight/controller-health.js';
import { type Lease, leases } from '../../kube/lease.js';
import { listIfAllowed, type Session } from './session.js';

type Ports = Pick<Session, 'api' | 'clock'>;

/** The Deployment only adds detail, and the viewer's role may not read it. So it is asked for only if nobody leads. */
async function withScaledFrom({ api, clock }: Ports, lease: Lease): Promise<LeaderLease> {
  if (lease.spec?.holderIdentity && !controllerWarning([lease], clock.now())) return lease;
  const ref = { namespace: lease.metadata.namespace, name: CONTROLLER_NAME };
  return { ...lease, scaledFrom: scaledFrom(await api.get(deployments, ref).catch(() => undefined)) };
}

export async function leaderLeases(ports: Ports): Promise<LeaderLease[]> {
  const { api } = ports;
  const query = { fieldSelector: `metadata.name=${LEADER_LEASE}` };
  // Looking in all namespaces makes the API server go through the Lease of every node.
  const usual = await listIfAllowed(api, leases, { ...query, namespace: DEFAULT_NAMESPACE });
  const found = usual?.length ? usual : ((await listIfAllowed(api, leases, query)) ?? []);
  return Promise.all(found.map((lease) => withScaledFrom(ports, lease)));
}
