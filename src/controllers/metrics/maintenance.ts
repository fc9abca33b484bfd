import { MAINTENANCE_PHASES, type MaintenanceRequest } from '../../api/maintenance-request.js';
import { hasCondition } from '../../api/maintenance-state.js';
import { SECOND } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { GaugeOf, Sample } from './gauges.js';

type RequestGauge = GaugeOf<readonly MaintenanceRequest[]>;

function requestGauge(
  name: string,
  help: string,
  value: (request: MaintenanceRequest) => number | undefined,
): RequestGauge {
  return {
    ...{ name, help, labelNames: ['node', 'request'] },
    samples: (requests) =>
      requests.map((request): Sample => [
        { node: request.spec.nodeName, request: request.metadata.name },
        value(request),
      ]),
  };
}

export const MAINTENANCE_GAUGES: readonly RequestGauge[] = [
  {
    name: 'rekindle_maintenance_requests',
    help: 'MaintenanceRequests in each phase.',
    labelNames: ['phase'],
    samples: (requests) =>
      MAINTENANCE_PHASES.map((phase): Sample => [
        { phase },
        requests.filter(({ status }) => (status?.phase ?? 'Queued') === phase).length,
      ]),
  },
  requestGauge(
    'rekindle_maintenance_ready_since_timestamp_seconds',
    'Since when a request has had its node.',
    ({ status }) => {
      const since = status?.phase === 'Ready' ? parseTimestamp(status.readyAt) : undefined;
      return since === undefined ? undefined : since / SECOND;
    },
  ),
  requestGauge('rekindle_maintenance_overdue', '1 for a request that has passed its expectedDuration.', (request) =>
    hasCondition(request, 'Overdue') ? 1 : undefined,
  ),
];
