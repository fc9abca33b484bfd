import { conditionPath, type KindDefinition } from './kind.js';
import { nodeRebootSchema } from './node-reboot.js';
import { nodeReboots } from './reboot-resources.js';

export const nodeRebootKind: KindDefinition = {
  resource: nodeReboots,
  description: 'The reboot state of one Node. The controller keeps one for each Node, with its name and owned by it.',
  shortNames: ['nrb'],
  schema: nodeRebootSchema,
  columns: [
    { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
    { name: 'Policy', type: 'string', jsonPath: '.status.policy' },
    { name: 'Due', type: 'date', jsonPath: '.status.dueSince' },
    { name: 'Waiting', type: 'string', jsonPath: '.status.waitingFor[0].reason' },
    { name: 'Hold', type: 'boolean', jsonPath: '.spec.hold' },
    { name: 'Message', type: 'string', jsonPath: '.status.waitingFor[0].message', priority: 1 },
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
    { name: 'Down', type: 'date', jsonPath: '.status.downSince' },
    { name: 'Agent', type: 'string', jsonPath: conditionPath('AgentRunning', 'reason') },
  ],
};
