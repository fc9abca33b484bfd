import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import type { CacheSource } from '../../kube/cache.js';

export const maintenanceRequestSource: CacheSource<MaintenanceRequest> = { resource: maintenanceRequests };
