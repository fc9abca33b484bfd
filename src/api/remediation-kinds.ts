import { remediations, remediationTemplates } from './fencing-vocabulary.js';
import { conditionPath, type KindDefinition } from './kind.js';
import { remediationSchema, templateSchema } from './remediation.js';

const age = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' } as const;

export const remediationKind: KindDefinition = {
  resource: remediations,
  description: 'A request to fence one node: switch its machine off, release its workloads and switch it on again.',
  shortNames: ['far'],
  schema: remediationSchema,
  columns: [
    { name: 'Node', type: 'string', jsonPath: '.status.fencing.nodeName' },
    { name: 'Phase', type: 'string', jsonPath: '.status.fencing.phase' },
    { name: 'Succeeded', type: 'string', jsonPath: conditionPath('Succeeded', 'status') },
    { name: 'Powered-On', type: 'string', jsonPath: conditionPath('PoweredOn', 'status') },
    { name: 'Waiting', type: 'string', jsonPath: conditionPath('Waiting', 'reason') },
    { name: 'Reason', type: 'string', jsonPath: conditionPath('Succeeded', 'reason'), priority: 1 },
    { name: 'Agent', type: 'string', jsonPath: '.spec.agent', priority: 1 },
    age,
  ],
};

export const remediationTemplateKind: KindDefinition = {
  resource: remediationTemplates,
  description: 'How to fence the nodes of a cluster. Health checkers and reboot policies make remediations from it.',
  shortNames: ['fartemplate'],
  schema: templateSchema,
  columns: [
    { name: 'Agent', type: 'string', jsonPath: '.spec.template.spec.agent' },
    { name: 'Healthy', type: 'string', jsonPath: conditionPath('DevicesHealthy', 'status') },
    { name: 'Checked', type: 'date', jsonPath: '.status.deviceCheck.finishedAt' },
    age,
  ],
};
