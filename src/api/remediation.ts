import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { goDuration, intOrString } from './fields.js';
import { labelSelector } from './label-selector.js';
import { remediationStatus, templateStatus } from './remediation-status.js';

const textMap = z.record(z.string(), z.string());

const device = z.object({
  agent: z
    .string()
    .regex(/fence_.+/, 'must be the name of a fence agent, such as fence_ipmilan')
    .describe('The fence agent, such as `fence_ipmilan`, or the built-in `fence_rekindle_redfish`.'),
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
  retrycount: z
    .int()
    .default(5)
    .describe('How often each level is tried, the first attempt included. 0 means the default.'),
  retryinterval: goDuration.default('5s').describe('The pause between attempts.'),
  timeout: goDuration.default('60s').describe('The limit on each run of the agent.'),
  remediationStrategy: z
    .enum(['ResourceDeletion', 'OutOfServiceTaint', 'Automatic'])
    .default('ResourceDeletion')
    .describe(
      'How workloads are released. `OutOfServiceTaint` also frees their volumes and needs Kubernetes 1.26; ' +
        '`Automatic` uses it where the cluster has it.',
    ),
  requireIdentity: z
    .boolean()
    .optional()
    .describe(
      "Use a device only if it is verified to switch the node's machine. " +
        'A device that is known to switch another machine is never used anyway.',
    ),
  fallbacks: z
    .array(z.object({ devices: z.array(device).min(1).max(8).describe('Devices that must all be off together.') }))
    .max(8)
    .optional()
    .describe('Levels that are tried in order after the main device has failed.'),
});
export type RemediationSpec = z.output<typeof remediationSpec>;

export const remediationSchema = z.object({ spec: remediationSpec.optional(), status: remediationStatus.optional() });
export type Remediation = KubeObject & z.output<typeof remediationSchema>;

const templateSpec = z.object({
  template: z.object({ spec: remediationSpec.describe('The spec of each remediation made from this template.') }),
  nodeSelector: labelSelector
    .optional()
    .describe(
      'The nodes that the template covers. ' +
        'Unset: every node that it names, or that gets its own address or plug from it.',
    ),
  statusValidationSample: intOrString(z.int().min(0), z.string().regex(/^([0-9]|[1-9][0-9]|100)%$/))
    .optional()
    .describe('How many of the named nodes `FenceAgentStatusValidationSucceeded` covers: a number or a percentage.'),
});

export const templateSchema = z.object({ spec: templateSpec.optional(), status: templateStatus.optional() });
export type RemediationTemplate = KubeObject & z.output<typeof templateSchema>;
