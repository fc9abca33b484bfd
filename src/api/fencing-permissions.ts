import { configMaps, nodes, pods, secrets, volumeAttachments } from './builtin.js';
import {
  FAR_LEASE_NAME,
  MACHINE_GROUPS,
  MACHINES_NAME,
  RECENT_FENCES_NAME,
  remediations,
  remediationTemplates,
} from './fencing-vocabulary.js';
import { allow, type Permissions } from './permission.js';

const leases = { apiGroups: ['coordination.k8s.io'], resources: ['leases'] };

export const fencingPermissions: Permissions = {
  cluster: [
    allow(remediations, ['get', 'list', 'watch', 'patch', 'delete']),
    allow(remediations, ['patch'], 'status'),
    allow(remediationTemplates, ['get', 'list', 'watch', 'patch']),
    allow(remediationTemplates, ['patch'], 'status'),
    allow(nodes, ['patch']),
    allow(pods, ['list', 'delete']),
    allow(volumeAttachments, ['get', 'list']),
    { ...leases, verbs: ['get'] },
    { ...leases, verbs: ['list'], resourceNames: [FAR_LEASE_NAME] },
    { apiGroups: Object.values(MACHINE_GROUPS), resources: ['machines'], verbs: ['get'] },
  ],
  namespace: [
    // Values are read with `get`. The watch only notices changes for the device check, and keeps no data.
    allow(secrets, ['get', 'list', 'watch']),
    allow(configMaps, ['create']),
    { ...allow(configMaps, ['get', 'patch']), resourceNames: [RECENT_FENCES_NAME, MACHINES_NAME] },
  ],
};

/** The labels make NodeHealthCheck and Cluster API collect these rules into their own roles. */
export const externalRemediationRole = {
  name: 'rekindle-ext-remediation',
  labels: {
    'rbac.ext-remediation/aggregate-to-ext-remediation': 'true',
    'cluster.x-k8s.io/aggregate-to-manager': 'true',
  },
  rules: [
    allow(remediationTemplates, ['get', 'list', 'watch']),
    allow(remediations, ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete']),
  ],
};
