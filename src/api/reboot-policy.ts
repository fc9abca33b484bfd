import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { conditions, duration, intOrString, timestamp } from './fields.js';
import { labelSelector } from './label-selector.js';
import { notifications } from './notifications.js';
import { prometheusBlocker, queries } from './prometheus-blocker.js';
import { rules } from './rules.js';
import { schedule } from './schedule.js';
import { after, setback } from './stages.js';

const selector = z.string().max(4096);
const selectors = z.array(selector).max(32);
const labels = z.record(z.string(), z.string());
const gateNames = z.array(z.string().max(63)).max(16);

const drain = z.object({
  delay: duration.default('0s').describe('Pause between setting the labels and the cordon.'),
  timeout: duration.default('30m').describe('Limit on evicting the pods.'),
  onTimeout: z
    .enum(['Abort', 'Reboot'])
    .default('Abort')
    .describe('`Reboot` overrides PodDisruptionBudgets at the time-out.'),
  gracePeriodSeconds: z.int().min(-1).default(-1).describe("For each evicted pod. -1: the pod's own."),
  podSelector: selector.default('').describe('Only matching pods are evicted. Empty: all.'),
  skipWaitForDeleteTimeout: duration
    .default('0s')
    .describe('Do not wait for a pod that is this long past its deletion time.'),
  volumeTimeout: duration
    .default('2m')
    .describe('How long the volumes of evicted pods get to be unmounted. `0s`: until `timeout`.'),
  surge: z
    .boolean()
    .default(false)
    .describe('Give a Deployment whose budget allows no disruption one more pod, until its pod here has left.'),
  waitForPods: z
    .object({
      selectors: selectors.optional().describe('Pods that may finish first.'),
      timeout: duration.default('0s').describe('After this they are evicted like any other.'),
    })
    .optional()
    .describe('Lets long jobs finish on the cordoned node, across windows.'),
});

const verify = z.object({
  podSelectors: selectors.optional().describe('For each, pods on the node must match and all be Ready.'),
  queries: queries.optional().describe('PromQL for the server of `blockers.prometheus`. Each must give a result.'),
  stableFor: duration.default('0s').describe('How long the node must be Ready, and all this must hold.'),
  timeout: duration.default('30m').describe('After this the node has failed.'),
});

export const rebootPolicySpec = z.object({
  nodeSelector: labelSelector
    .optional()
    .describe('Unset: every node. A node follows one policy: highest priority, then first name.'),
  priority: z.int().default(0).describe('Decides between policies that select the same node.'),
  paused: z
    .boolean()
    .default(false)
    .describe('Starts nothing and undoes drains. The annotation `rekindle.dev/paused` does the same.'),
  maxUnavailable: intOrString(z.int().min(1), z.string().regex(/^([1-9][0-9]?|100)%$/))
    .default(1)
    .describe("Slots: a number, or a percentage of this policy's nodes, rounded down and at least 1."),
  maxNotReady: intOrString(z.int().min(0), z.string().regex(/^([1-9]?[0-9]|100)%$/))
    .optional()
    .describe('Start nothing while more of the whole cluster than this is down.'),
  requireAgents: z
    .boolean()
    .default(true)
    .describe('False: a node with no agent is no fault, as where the policy is only a budget for maintenance.'),
  countCordoned: z
    .boolean()
    .default(false)
    .describe('A node that somebody else has cordoned, or holds a medik8s Lease on, takes a slot.'),
  topologyKey: z
    .string()
    .max(317)
    .optional()
    .describe('A Node label. Work in one of its domains at a time, counted over all nodes.'),
  schedule: schedule.prefault({}).describe('When work may be done.'),
  after: after
    .optional()
    .describe('A node that fell due by itself waits until the nodes of these policies have had the patch and soaked.'),
  maxUptime: duration
    .optional()
    .describe('A node is due for a reboot once its host has been up this long. At least 1h.'),
  deadline: duration.optional().describe('A node that has been due this long is overdue. It overrides nothing.'),
  blockers: z
    .object({
      podSelectors: selectors.optional().describe('A node with a matching pod waits.'),
      prometheus: prometheusBlocker.optional().describe('Alerts and queries that keep all nodes waiting.'),
    })
    .optional()
    .describe('What keeps a node from starting. What cannot be evaluated blocks.'),
  annotateNodes: z.boolean().default(false).describe("Set kured's annotations on due nodes."),
  preferNoScheduleTaint: z.string().max(317).optional().describe('Key of a PreferNoSchedule taint for due nodes.'),
  preRebootNodeLabels: labels.optional().describe('Set before the cordon. They stay, unless the work is undone.'),
  postRebootNodeLabels: labels.optional().describe('Set with the uncordon after a reboot. They stay.'),
  excludeFromLoadBalancers: z
    .boolean()
    .default(false)
    .describe('Take the node out of external load balancers during the work.'),
  gates: z
    .object({
      beforeDrain: gateNames.optional().describe('Awaited before the cordon.'),
      afterBoot: gateNames.optional().describe('Awaited before the uncordon.'),
      timeout: duration
        .default('0s')
        .describe('Limit on each of the two waits. Passing it is like the answer `failed`.'),
      undo: z.boolean().default(false).describe('Work that is undone after `beforeDrain` still awaits `afterBoot`.'),
    })
    .optional()
    .describe(
      'For each name we set the Node annotation `gate.rekindle.dev/NAME: waiting`, and go on when it is `done`. It may also be answered `failed`.',
    ),
  drain: drain.prefault({}).describe('How pods leave the node.'),
  rebootDelay: duration.default('0s').describe('Pause between the drain and the order.'),
  rebootTimeout: duration
    .default('30m')
    .describe('A node that has no new boot, or is not Ready, after this has failed.'),
  verify: verify.prefault({}).describe('What must hold before the slot is freed.'),
  escalation: z
    .object({
      fenceTemplate: z
        .object({
          namespace: z.string().min(1).max(63).optional().describe("Unset: the controller's."),
          name: z.string().min(1).max(253),
        })
        .describe('A FenceAgentsRemediationTemplate.'),
    })
    .optional()
    .describe('Power-cycles, once, a failed node that is not Ready.'),
  lockTtl: duration.default('0s').describe('A node that has been down this long stops holding a slot.'),
  lockReleaseDelay: duration.default('0s').describe('A node keeps its slot this long after it is back.'),
  maxFailures: z
    .int()
    .min(0)
    .max(100)
    .default(2)
    .describe('This many failures in a row halt the policy. 0: it never halts.'),
  rules: rules.optional().describe('Changes that need less than a reboot. Any other change means drain and reboot.'),
  notifications: notifications.optional().describe('Who is told of drains, reboots, failures and fences.'),
});

/** The part of a policy that says how its work ends. */
export const workChecks = rebootPolicySpec
  .pick({
    gates: true,
    verify: true,
    preRebootNodeLabels: true,
    postRebootNodeLabels: true,
    excludeFromLoadBalancers: true,
  })
  .extend({
    policyUid: z.string().optional().describe('The policy that these are from.'),
    prometheus: prometheusBlocker.optional().describe('The server for `verify.queries`.'),
  });

const count = z.int().min(0).optional();

const status = z.object({
  observedGeneration: count.describe('The generation that this status is about.'),
  nodes: count.describe('Nodes that follow this policy.'),
  due: count.describe('Those that are due and not being worked on.'),
  inProgress: count.describe('Those being worked on.'),
  failed: count.describe('Those in phase `Failed`.'),
  overdue: count.describe('Those that have passed `deadline`. Unset without one.'),
  overdueNodes: z.array(z.string()).optional().describe('The first twenty of them.'),
  slots: count.describe('`maxUnavailable` as a number.'),
  unavailable: count.describe('Nodes that hold a slot.'),
  slotHolders: z
    .array(z.object({ node: z.string(), reason: z.string() }))
    .optional()
    .describe('The first twenty of them.'),
  nextWindow: z
    .object({
      open: z.boolean().describe('Whether it is open now.'),
      start: timestamp.optional().describe('Unset while it is open.'),
      end: timestamp.optional().describe('Unset if no end is in sight.'),
    })
    .optional()
    .describe('The present open period, or else the next.'),
  failures: z
    .array(
      z.object({
        id: z.string(),
        node: z.string(),
        reason: z.string(),
        at: timestamp,
        maintenance: z.boolean().optional(),
      }),
    )
    .optional()
    .describe('The failures since the last success.'),
  haltedAt: timestamp.optional().describe('Set when `maxFailures` is reached, until `rekindle resume`.'),
  setback: setback.optional().describe('If its nodes are canaries: the last one that was down or had failed.'),
  handledResume: z.string().optional().describe('The last value seen in the annotation `rekindle.dev/resume`.'),
  conditions: conditions.optional().describe('`Valid`, `Paused`, `Halted` and `SelectsNodes`.'),
});

export type RebootPolicySpec = z.output<typeof rebootPolicySpec>;
export type RebootPolicyStatus = z.output<typeof status>;

export interface RebootPolicy extends KubeObject {
  readonly spec?: z.input<typeof rebootPolicySpec>;
  readonly status?: RebootPolicyStatus;
}

export const rebootPolicySchema = z.object({ spec: rebootPolicySpec.prefault({}), status: status.optional() });
