import { conditionPath, type KindDefinition } from './kind.js';
import { rebootPolicySchema } from './reboot-policy.js';
import { rebootPolicies } from './reboot-resources.js';

export const rebootPolicyKind: KindDefinition = {
  resource: rebootPolicies,
  description: 'Which nodes may be rebooted, when, and how many at once. With no policy nothing is rebooted.',
  shortNames: ['rbp'],
  schema: rebootPolicySchema,
  columns: [
    { name: 'Nodes', type: 'integer', jsonPath: '.status.nodes' },
    { name: 'Due', type: 'integer', jsonPath: '.status.due' },
    { name: 'Unavailable', type: 'integer', jsonPath: '.status.unavailable' },
    { name: 'Slots', type: 'integer', jsonPath: '.status.slots' },
    { name: 'Valid', type: 'string', jsonPath: conditionPath('Valid', 'status') },
    { name: 'Paused', type: 'string', jsonPath: conditionPath('Paused', 'status') },
    { name: 'Halted', type: 'string', jsonPath: conditionPath('Halted', 'status') },
    { name: 'Next window', type: 'string', jsonPath: '.status.nextWindow.start', priority: 1 },
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
    { name: 'Selection', type: 'string', jsonPath: conditionPath('SelectsNodes', 'reason') },
  ],
};
