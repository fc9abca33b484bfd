import { type Node, nodes } from '../../api/builtin.js';
import type { HealthPolicy } from '../../api/health-policy.js';
import { healthPolicies } from '../../api/health-vocabulary.js';
import { bootIdOf } from '../../api/node.js';
import type { CacheSource } from '../../kube/cache.js';
import { type Lease, leases } from '../../kube/lease.js';
import type { ObjectMeta } from '../../utils/kube-object.js';

function identity({ name, namespace, uid, resourceVersion }: ObjectMeta): ObjectMeta {
  return { name, namespace, uid, resourceVersion, creationTimestamp: '' };
}

export const healthPolicySource: CacheSource<HealthPolicy> = { resource: healthPolicies };

/** Of all namespaces: the Leases of leader elections show every few seconds that writes get through. */
export const allLeasesSource: CacheSource<Lease> = {
  resource: leases,
  restMs: 100,
  trim: ({ metadata, spec }) => ({
    metadata: identity(metadata),
    spec: { renewTime: spec?.renewTime, leaseDurationSeconds: spec?.leaseDurationSeconds },
  }),
};

function trimToVitals(node: Node): Node {
  const { conditions, addresses, daemonEndpoints } = node.status ?? {};
  return {
    metadata: identity(node.metadata),
    status: {
      conditions: conditions?.map(({ type, status, lastHeartbeatTime, lastTransitionTime }) => {
        return { type, status, lastHeartbeatTime: lastHeartbeatTime ?? lastTransitionTime };
      }),
      addresses: addresses?.filter(({ type }) => type === 'InternalIP').slice(0, 1),
      daemonEndpoints,
      nodeInfo: { bootID: bootIdOf(node) },
    },
  };
}

/** What the other controllers' cache of Nodes leaves out, because it changes so often. */
export const nodeVitalsSource: CacheSource<Node> = { resource: nodes, trim: trimToVitals };
