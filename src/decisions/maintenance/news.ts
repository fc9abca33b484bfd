import { findCondition } from '../../api/conditions.js';
import type { MaintenanceRequestStatus } from '../../api/maintenance-request.js';
import { MaintenanceCondition } from '../../api/maintenance-vocabulary.js';
import type { News } from '../news.js';

/** What is worth telling of one stored change of a request's status. */
export function requestNews(before: MaintenanceRequestStatus | undefined, after: MaintenanceRequestStatus): News[] {
  return Object.values(MaintenanceCondition).flatMap((type): News[] => {
    const [old, now] = [before, after].map((status) => findCondition(status?.conditions, type));
    if (!now || (now.status === 'True') === (old?.status === 'True')) return [];
    const { reason, message } = now;
    if (now.status === 'True') return [{ type: type === 'Ready' ? 'Normal' : 'Warning', reason, message }];
    const isLost = type === 'Ready' && after.phase !== 'Returning' && after.phase !== 'Failed';
    return isLost ? [{ type: 'Warning', reason: 'NoLongerDrained', message }] : [];
  });
}
