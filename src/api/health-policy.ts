import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { conditions, duration, intOrString, timestamp } from './fields.js';
import { policySelection } from './label-selector.js';
import { dryRunEntry, REPAIR_TYPES } from './node-health.js';
import { notifications } from './notifications.js';
import { MAX_UNIT_NAME } from './unit-name.js';

const repair = z.object({
  type: z.enum(REPAIR_TYPES).describe('`Reboot` and `Fence` drain the node first, if its kubelet still answers.'),
  unit: z
    .string()
    .max(MAX_UNIT_NAME)
    .optional()
    .describe("The systemd unit of a `Restart`. It must be in the agent's `--allow-unit`."),
  timeout: duration
    .default('5m')
    .describe('How long to wait after this repair. If the condition still holds then, the next repair follows.'),
});

const condition = z.object({
  type: z.string().min(1).max(316).describe('A condition of the Node, such as `KernelDeadlock`.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('The status that means that the node is ill.'),
  for: duration.default('5m').describe('How long it must have that status before the first repair.'),
  staleAfter: duration
    .default('15m')
    .describe(
      'rekindle ignores the condition if its `lastHeartbeatTime` is older than this. `0s` turns that check off.',
    ),
  ignoreSchedule: z
    .boolean()
    .default(false)
    .describe("Repair at any time, whatever the windows and freezes of the node's RebootPolicy."),
  repairs: z
    .array(repair)
    .min(1)
    .max(8)
    .describe('The repairs to try, in order. If the last one does not help, the node is quarantined.'),
});

export const healthPolicySpec = z.object({
  ...policySelection,
  paused: z
    .boolean()
    .default(false)
    .describe('If true, the policy starts no repair and no fence. The annotation `rekindle.dev/paused` does the same.'),
  dryRun: z.boolean().default(false).describe('Only reports what would be done, in the status, events and metrics.'),
  fenceTemplates: z
    .array(
      z.object({
        namespace: z.string().min(1).max(63).optional().describe("Unset: the controller's namespace."),
        name: z.string().min(1).max(253),
      }),
    )
    .max(64)
    .optional()
    .describe('FenceAgentsRemediationTemplates. A node is fenced with the first one that covers it.'),
  silence: z
    .object({
      after: duration.default('60s').describe('How long the node must be silent before it is fenced. At least 15s.'),
    })
    .optional()
    .describe(
      'Fence a node that is silent, which means that its kubelet no longer renews its Lease. ' +
        'Unset: rekindle does not act on silence.',
    ),
  conditions: z.array(condition).max(32).optional().describe('Node conditions that call for repairs.'),
  maxUnhealthy: intOrString(z.int().min(1), z.string().regex(/^([1-9][0-9]?|100)%$/))
    .default('20%')
    .describe(
      'If more nodes than this are silent or ill, that is a storm, and repairs stop. ' +
        "A percentage is of this policy's nodes, rounded up.",
    ),
  topologyKey: z
    .string()
    .max(317)
    .optional()
    .describe(
      'A Node label, such as one for racks. ' +
        '`maxUnhealthy` then also holds for each rack, and a storm in one rack stops only its repairs.',
    ),
  coolDown: duration.default('5m').describe('How long a storm must be over before repairs resume.'),
  maxRepairs: z
    .object({
      count: z.int().min(1).max(50).default(3).describe('Each restart, reboot and fence counts as one.'),
      period: duration.default('24h').describe('Only the repairs of this last period count.'),
    })
    .prefault({})
    .describe('A node that needs more repairs than this is quarantined.'),
  notifications: notifications.optional().describe('Who is told of repairs, fences, quarantines and storms.'),
});

const count = z.int().min(0).optional();
const names = z.array(z.string()).optional();

const storm = z.object({
  domain: z
    .string()
    .optional()
    .describe('The value of the `topologyKey` label. Unset: the whole policy. Empty: the nodes that lack the label.'),
  since: timestamp,
  endedAt: timestamp.optional().describe('When the storm ended. `coolDown` counts from then.'),
});

const status = z.object({
  observedGeneration: count.describe('The generation that this status is about.'),
  nodes: count.describe('Nodes that follow this policy.'),
  unhealthy: count.describe('How many of its nodes are silent or ill.'),
  unhealthyNodes: names.describe('The first twenty of them.'),
  maxUnhealthy: count.describe('`maxUnhealthy` as a number.'),
  quarantined: count.describe('How many of its nodes are quarantined, and wait for `rekindle release`.'),
  uncovered: count.describe('How many of its nodes no template can fence.'),
  uncoveredNodes: names.describe('The first twenty of them.'),
  storms: z.array(storm).optional().describe('The present storms. One stays here until all its repairs have resumed.'),
  dryRuns: z
    .array(dryRunEntry.extend({ node: z.string() }))
    .optional()
    .describe('What `dryRun` has held back in the last seven days: the newest fifty, oldest first.'),
  conditions: conditions.optional().describe('`Valid`, `Paused`, `Storm` and `Covered`.'),
});

export type HealthPolicySpec = z.output<typeof healthPolicySpec>;
export type HealthPolicyStatus = z.output<typeof status>;
export type Storm = z.output<typeof storm>;

export interface HealthPolicy extends KubeObject {
  readonly spec?: z.input<typeof healthPolicySpec>;
  readonly status?: HealthPolicyStatus;
}

export const healthPolicySchema = z.object({ spec: healthPolicySpec.prefault({}), status: status.optional() });
