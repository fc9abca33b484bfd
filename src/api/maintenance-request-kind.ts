import { conditionPath, type KindDefinition } from './kind.js';
import { maintenanceRequestSchema } from './maintenance-request.js';
import { maintenanceRequests } from './maintenance-vocabulary.js';

export const maintenanceRequestKind: KindDefinition = {
  resource: maintenanceRequests,
  description: 'Asks for a Node to be drained within the budget, and to stay cordoned until this is deleted.',
  shortNames: ['mreq'],
  schema: maintenanceRequestSchema,
  columns: [
    { name: 'Node', type: 'string', jsonPath: '.spec.nodeName' },
    { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
    { name: 'Status', type: 'string', jsonPath: conditionPath('Ready', 'reason') },
    { name: 'Overdue', type: 'string', jsonPath: conditionPath('Overdue', 'status') },
    { name: 'Requester', type: 'string', jsonPath: '.spec.requester' },
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
    { name: 'Reason', type: 'string', jsonPath: '.spec.reason', priority: 1 },
    { name: 'Message', type: 'string', jsonPath: conditionPath('Ready', 'message'), priority: 1 },
  ],
};
