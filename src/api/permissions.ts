import { nodes } from './builtin.js';
import { externalRemediationRole, fencingPermissions } from './fencing-permissions.js';
import { fleetLockRole } from './fleetlock.js';
import { healthPermissions } from './health-permissions.js';
import { maintenancePermissions, requesterRole } from './maintenance-permissions.js';
import { editorRole, viewerRole } from './people-roles.js';
import { allow, type Permission, type Permissions } from './permission.js';
import { drainPermissions, rebootPermissions } from './reboot-permissions.js';
import { recordPermissions } from './record-permissions.js';
import { surgeRole } from './surge.js';
import { webhookPermissions } from './webhook.js';

const runtimePermissions: Permissions = {
  cluster: [allow(nodes, ['get', 'list', 'watch']), { apiGroups: [''], resources: ['events'], verbs: ['create'] }],
  namespace: [{ apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'create', 'patch'] }],
};

/** What each part of the controller needs. */
export const controllerPermissions: readonly Permissions[] = [
  runtimePermissions,
  rebootPermissions,
  drainPermissions,
  fencingPermissions,
  healthPermissions,
  maintenancePermissions,
  recordPermissions,
  webhookPermissions,
];

/** ClusterRoles that we bind to nobody: they are for other programs and for people. */
export const offeredRoles: readonly {
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly rules: readonly Permission[];
}[] = [externalRemediationRole, viewerRole, editorRole, requesterRole, surgeRole, fleetLockRole];
