import { healthPolicySchema } from './health-policy.js';
import { healthPolicies } from './health-vocabulary.js';
import { conditionPath, type KindDefinition } from './kind.js';

export const healthPolicyKind: KindDefinition = {
  resource: healthPolicies,
  description: 'Which nodes are watched for silence and illness, and how they are repaired.',
  shortNames: ['hp'],
  schema: healthPolicySchema,
  columns: [
    { name: 'Nodes', type: 'integer', jsonPath: '.status.nodes' },
    { name: 'Unhealthy', type: 'integer', jsonPath: '.status.unhealthy' },
    { name: 'Quarantined', type: 'integer', jsonPath: '.status.quarantined' },
    { name: 'Uncovered', type: 'integer', jsonPath: '.status.uncovered' },
    { name: 'Valid', type: 'string', jsonPath: conditionPath('Valid', 'status') },
    { name: 'Paused', type: 'string', jsonPath: conditionPath('Paused', 'status') },
    { name: 'Storm', type: 'string', jsonPath: conditionPath('Storm', 'status') },
    { name: 'Dry run', type: 'boolean', jsonPath: '.spec.dryRun' },
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  ],
};
