import { configMaps, deployments, nodes, pods, secrets } from './builtin.js';
import { MACHINES_NAME, RECENT_FENCES_NAME, remediations } from './fencing-vocabulary.js';
import { CONTROLLER_NAME } from './install.js';
import { maintenanceRequests } from './maintenance-vocabulary.js';
import { allow, type Permissions } from './permission.js';
import { nodeReboots } from './reboot-resources.js';
import { SURGES_NAME } from './surge.js';
import { WEBHOOK_CERT_SECRET } from './webhook.js';

/** What `rekindle cleanup --stop-controller` needs. The chart grants it only during an uninstall. */
export const cleanupPermissions: Permissions = {
  cluster: [
    allow(nodes, ['get', 'list', 'patch']),
    allow(pods, ['list']),
    allow(nodeReboots, ['get', 'list', 'patch']),
    allow(nodeReboots, ['patch'], 'status'),
    allow(maintenanceRequests, ['get', 'list', 'patch']),
    allow(remediations, ['get', 'list', 'patch', 'delete']),
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['list', 'delete'] },
  ],
  namespace: [
    { ...allow(deployments, ['get', 'patch']), resourceNames: [CONTROLLER_NAME] },
    { ...allow(secrets, ['delete']), resourceNames: [WEBHOOK_CERT_SECRET] },
    { ...allow(configMaps, ['delete']), resourceNames: [RECENT_FENCES_NAME, MACHINES_NAME] },
    { ...allow(configMaps, ['get', 'delete']), resourceNames: [SURGES_NAME] },
  ],
};
