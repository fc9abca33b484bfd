import { daemonSets } from '../../api/builtin.js';
import { remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import { KuredAnnotation, NODE_LEASE } from '../../api/reboot-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { type CacheSource, withoutManagedFields } from '../../kube/cache.js';
import { type Lease, leases } from '../../kube/lease.js';
import { keepingManagersOf } from '../../kube/managed-fields.js';
import type { KubeObject } from '../../utils/kube-object.js';

export const nodeRebootSource: CacheSource<NodeReboot> = {
  resource: nodeReboots,
  trim: keepingManagersOf('request', 'drill'),
};
export const policySource: CacheSource<RebootPolicy> = { resource: rebootPolicies };

export const escalationTemplateSource: CacheSource<RemediationTemplate> = {
  resource: remediationTemplates,
  trim: (template) => ({ metadata: withoutManagedFields(template).metadata, spec: template.spec }),
};

export const nodeLeaseSource: CacheSource<Lease> = { resource: leases, query: { namespace: NODE_LEASE.namespace } };

/** The drain asks only whether a DaemonSet exists, and kured keeps its lock on one. */
export const daemonSetSource: CacheSource<KubeObject> = {
  resource: daemonSets,
  trim: ({ metadata: { name, namespace, uid, resourceVersion, creationTimestamp, annotations } }) => {
    const lock = annotations?.[KuredAnnotation.Lock];
    const kept = lock === undefined ? undefined : { [KuredAnnotation.Lock]: lock };
    return { metadata: { name, namespace, uid, resourceVersion, creationTimestamp, annotations: kept } };
  },
};
