import { maintenanceRequests } from './maintenance-vocabulary.js';
import { allow, type Permissions } from './permission.js';

export const maintenancePermissions: Permissions = {
  cluster: [
    allow(maintenanceRequests, ['get', 'list', 'watch', 'patch']),
    allow(maintenanceRequests, ['patch'], 'status'),
  ],
  namespace: [],
};

/** For a tool that borrows the drain. It cannot write a status, so it cannot give itself the go-ahead. */
export const requesterRole = {
  name: 'rekindle-requester',
  rules: [allow(maintenanceRequests, ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'])],
};
