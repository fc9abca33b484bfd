import { allow, type Permissions } from './permission.js';
import { disruptionRecords } from './record-vocabulary.js';

/** There is no right to watch records, which would fill the controller's memory, or to edit them. */
export const recordPermissions: Permissions = {
  cluster: [allow(disruptionRecords, ['list', 'create', 'delete'])],
  namespace: [],
};
