import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { remediations, remediationTemplates } from './fencing-vocabulary.js';
import { duration, intOrString } from './fields.js';
import type { KindDefinition } from './kind.js';
import { remediationStatus, templateStatus } from './remediation-status.js';

export { remediations, remediationTemplates };

const textMap = z.record(z.string(), z.string());

const device = z.object({
  agent: z
    .string()
    .regex(/fence_.+/, 'must be the name of a fence agent, such as fence_ipmilan')
    .describe('The fence agent, such as `fence_ipmilan`.'),
  sharedparameters: textMap
    .optional()
    .describe('Options for every node, such as `--username`. A value may hold `{{.NodeName}}`.'),
  nodeparameters: z
    .record(z.string(), textMap)
    .optional()
    .describe('Options for single nodes: first the option, then the node. They win over `sharedparameters`.'),
  sharedSecretName: z
    .string()
    .optional()
    .describe('A Secret in this namespace with options for every node. A value may hold `{{.NodeName}}`.'),
  nodeSecretNames: textMap
    .optional()
    .describe('For each node, a Secret in this namespace with its options. They win over the shared Secret.'),
});
export type DeviceSpec = z.output<typeof device>;

// No bound on retrycount and no anchor on agent: every object that fence-agents-remediation stored must stay valid.
export const remediationSpec = device.extend({
  retrycount: z.int().default(5).describe('Attempts in all, at each level. 0 means the default.'),
  retryinterval: duration.default('5s').describe('The pause between attempts.'),
  timeout: duration.default('60s').describe('The limit on each run of the agent.'),
  remediationStrategy: z
    .enum(['ResourceDeletion', 'OutOfServiceTaint', 'Automatic'])
    .default('ResourceDeletion')
    .describe(
      'How workloads are released. `OutOfServiceTaint` also frees their volumes and needs Kubernetes 1.26; ' +
        '`Automatic` uses it where the cluster has it.',
    ),
  fallbacks: z
    .array(z.object({ devices: z.array(device).min(1).max(8).describe('Devices that must all be off together.') }))
    .max(8)
    .optional()
    .describe('Levels that are tried in order after the main device has failed.'),
});
export type RemediationSpec = z.output<typeof remediationSpec>;

const remediation = z.object({ spec: remediationSpec.optional(), status: remediationStatus.optional() });
export type Remediation = KubeObject & z.output<typeof remediation>;

const templateSpec = z.object({
  template: z.object({ spec: remediationSpec.describe('The spec of each remediation made from this template.') }),
  statusValidationSample: intOrString(z.int().min(0), z.string().regex(/^([0-9]|[1-9][0-9]|100)%$/))
    .optional()
    .describe('How many of the named nodes `FenceAgentStatusValidationSucceeded` covers: a number or a percentage.'),
});

const template = z.object({ spec: templateSpec.optional(), status: templateStatus.optional() });
export type RemediationTemplate = KubeObject & z.output<typeof template>;

const conditionPath = (type: string, field: string): string => `.status.conditions[?(@.type=="${type}")].${field}`;
const age = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' } as const;

export const remediationKind: KindDefinition = {
  resource: remediations,
  description: 'A request to fence one node: switch its machine off, release its workloads and switch it on again.',
  shortNames: ['far'],
  schema: remediation,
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
  schema: template,
  columns: [
    { name: 'Agent', type: 'string', jsonPath: '.spec.template.spec.agent' },
    { name: 'Healthy', type: 'string', jsonPath: conditionPath('DevicesHealthy', 'status') },
    { name: 'Checked', type: 'date', jsonPath: '.status.deviceCheck.finishedAt' },
    age,
  ],
};
