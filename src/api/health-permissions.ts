import { remediations } from './fencing-vocabulary.js';
import { healthPolicies } from './health-vocabulary.js';
import { allow, type Permissions } from './permission.js';
import { nodeReboots } from './reboot-resources.js';

export const healthPermissions: Permissions = {
  cluster: [
    allow(healthPolicies, ['get', 'list', 'watch']),
    allow(healthPolicies, ['patch'], 'status'),
    allow(nodeReboots, ['patch'], 'status'),
    allow(remediations, ['create', 'delete']),
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'list', 'watch'] },
  ],
  namespace: [],
};
