import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import type { CacheSource } from '../../kube/cache.js';
import { keepingManagersOf } from '../../kube/managed-fields.js';

export const maintenanceRequestSource: CacheSource<MaintenanceRequest> = {
  resource: maintenanceRequests,
  trim: keepingManagersOf('nodeName'),
};
