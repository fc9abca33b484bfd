import { configMaps, daemonSets, namespaces, nodes, pods, secrets } from './builtin.js';
import { remediations, remediationTemplates } from './fencing-vocabulary.js';
import { allow, type Permission, type Permissions } from './permission.js';
import { nodeReboots, rebootPolicies } from './reboot-resources.js';
import { SURGES_NAME } from './surge.js';
import { disruptionBudgets, persistentVolumes, volumeClaims } from './workloads.js';

/** A controller with `--drain=false` does without these. */
export const drainPermissions: Permissions = {
  cluster: [
    allow(pods, ['create'], 'eviction'),
    allow(disruptionBudgets, ['list']),
    allow(volumeClaims, ['get']),
    allow(persistentVolumes, ['get']),
  ],
  namespace: [],
};

/** A HealthPolicy needs these too: its fences use the NodeReboots, the budget and the Leases, and respect kured's lock. */
export const rebootPermissions: Permissions = {
  cluster: [
    allow(rebootPolicies, ['get', 'list', 'watch']),
    allow(rebootPolicies, ['patch'], 'status'),
    allow(nodeReboots, ['get', 'list', 'watch', 'create', 'patch', 'delete']),
    allow(nodeReboots, ['patch'], 'status'),
    allow(nodes, ['patch']),
    allow(pods, ['list', 'watch']),
    allow(daemonSets, ['list', 'watch']),
    // The medik8s node Leases. Whoever needs their namespace first creates it, so no Role can be bound there beforehand.
    {
      apiGroups: ['coordination.k8s.io'],
      resources: ['leases'],
      verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'],
    },
    allow(namespaces, ['create']),
    allow(remediations, ['list', 'watch', 'create', 'delete']),
    allow(remediationTemplates, ['list', 'watch']),
  ],
  namespace: [
    allow(secrets, ['get']),
    allow(configMaps, ['create']),
    { ...allow(configMaps, ['get', 'patch']), resourceNames: [SURGES_NAME] },
  ],
};

export const agentPermissions: readonly Permission[] = [
  allow(nodeReboots, ['get', 'list', 'watch']),
  allow(nodeReboots, ['patch'], 'status'),
];
