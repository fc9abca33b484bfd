import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { expectedMs } from '../../api/maintenance-state.js';
import { hasCome } from '../../decisions/reboot/time.js';
import { DAY } from '../../utils/duration.js';
import { hasFailed, isOverdue } from '../maintenance.js';
import { about, defineCheck } from './check.js';

export const maintenanceCheck = defineCheck({
  subject: 'maintenance',
  needs: ['maintenanceRequests'],
  find({ maintenanceRequests: requests }, now) {
    if (requests.length === 0) return undefined;
    const names = (applies: (request: MaintenanceRequest) => boolean): string[] =>
      requests.filter(applies).map(({ metadata }) => metadata.name);
    const isOpenEnded = ({ spec, status }: MaintenanceRequest): boolean =>
      status?.phase === 'Ready' && expectedMs(spec.expectedDuration) === undefined && hasCome(status.readyAt, now, DAY);
    return [
      ...about(names(isOverdue), {
        ...{ severity: 'Warning', reason: 'MaintenanceOverdue', message: 'Requests past their expectedDuration' },
        advice: 'Each keeps a slot. Delete it when the work is done.',
      }),
      ...about(names(isOpenEnded), {
        ...{
          severity: 'Warning',
          reason: 'MaintenanceOpenEnded',
          message: 'Requests over a day old, with no expectedDuration',
        },
        advice: 'No alert fires if they are forgotten. Delete them, or set that field.',
      }),
      ...about(names(hasFailed), {
        ...{ severity: 'Warning', reason: 'MaintenanceFailed', message: 'Requests that can never be served' },
        advice: 'Delete them. "kubectl get maintenancerequests -o wide" says why.',
      }),
    ];
  },
});
