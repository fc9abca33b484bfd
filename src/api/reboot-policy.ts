import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { conditions, duration, intOrString, timestamp } from './fields.js';
import { policySelection } from './label-selector.js';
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
  delay: duration.default('0s').describe('The pause between setting the labels and the cordon.'),
  timeout: duration.default('30m').describe('How long evicting the pods may take. `0s`: no limit.'),
  onTimeout: z
    .enum(['Abort', 'Reboot'])
    .default('Abort')
    .describe(
      'What follows if the drain times out. `Abort` undoes it. `Reboot` goes on, even against PodDisruptionBudgets.',
    ),
  gracePeriodSeconds: z.int().min(-1).default(-1).describe("The grace period of each evicted pod. -1: the pod's own."),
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
    .describe("If a Deployment's budget allows no disruption, scale it up by one until its pod has left the node."),
  waitForPods: z
    .object({
      selectors: selectors.optional().describe('Label selectors for the pods that may finish before the drain.'),
      timeout: duration
        .default('0s')
        .describe('How long to wait for these pods. Then they are evicted like any other. `0s`: no limit.'),
    })
    .optional()
    .describe('Lets long jobs finish on the cordoned node. This wait goes on when a window closes.'),
});

const verify = z.object({
  podSelectors: selectors
    .optional()
    .describe('Label selectors. Each must match a pod on the node, and all the pods that match must be Ready.'),
  queries: queries.optional().describe('PromQL for the server of `blockers.prometheus`. Each must give a result.'),
  stableFor: duration.default('0s').describe('How long the node must stay Ready, with all these checks passing.'),
  timeout: duration.default('30m').describe('If the checks have not passed after this long, the node has failed.'),
});

export const rebootPolicySpec = z.object({
  ...policySelection,
  paused: z
    .boolean()
    .default(false)
    .describe(
      'If true, the policy starts nothing, and undoes its drains. ' +
        'The annotation `rekindle.dev/paused` does the same.',
    ),
  maxUnavailable: intOrString(z.int().min(1), z.string().regex(/^([1-9][0-9]?|100)%$/))
    .default(1)
    .describe(
      "How many of this policy's nodes may be unavailable at once. Each holds one slot. " +
        'A percentage is rounded down, but to at least 1.',
    ),
  maxNotReady: intOrString(z.int().min(0), z.string().regex(/^([1-9]?[0-9]|100)%$/))
    .optional()
    .describe('Start nothing while more nodes than this are down, counted over the whole cluster.'),
  requireAgents: z
    .boolean()
    .default(true)
    .describe('Report a node that has no agent. Set it to false if the policy is only a budget for maintenance.'),
  countCordoned: z
    .boolean()
    .default(false)
    .describe('A node that somebody else has cordoned, or holds a medik8s Lease on, takes a slot.'),
  topologyKey: z
    .string()
    .max(317)
    .optional()
    .describe(
      'A Node label, such as one for zones. rekindle then works in only one zone at a time. ' +
        'The nodes of other policies count too.',
    ),
  schedule: schedule.prefault({}).describe('When work may be done.'),
  after: after
    .optional()
    .describe(
      'Policies whose nodes go first, as canaries. ' +
        'A node that is due waits until they have had the patch and run well for `soak`. ' +
        'Requested reboots do not wait.',
    ),
  maxUptime: duration
    .optional()
    .describe('A node is due for a reboot once its host has been up this long, such as `30d`. At least 1h.'),
  deadline: duration
    .optional()
    .describe('A node that has been due this long is overdue, and an alert fires. The node still waits for its turn.'),
  blockers: z
    .object({
      podSelectors: selectors.optional().describe('A node with a matching pod waits.'),
      prometheus: prometheusBlocker.optional().describe('Alerts and queries that keep all nodes waiting.'),
    })
    .optional()
    .describe('What keeps work on a node from starting. A blocker that cannot be evaluated blocks too.'),
  annotateNodes: z.boolean().default(false).describe("Set kured's annotations on due nodes."),
  preferNoScheduleTaint: z.string().max(317).optional().describe('Key of a PreferNoSchedule taint for due nodes.'),
  preRebootNodeLabels: labels
    .optional()
    .describe('Labels to set before the cordon. They stay, unless the work is undone.'),
  postRebootNodeLabels: labels.optional().describe('Labels to set with the uncordon after a reboot. They stay.'),
  excludeFromLoadBalancers: z
    .boolean()
    .default(false)
    .describe('Take the node out of external load balancers during the work.'),
  gates: z
    .object({
      beforeDrain: gateNames.optional().describe('The gates to wait for before the cordon.'),
      afterBoot: gateNames.optional().describe('The gates to wait for before the uncordon.'),
      timeout: duration
        .default('0s')
        .describe('How long each of the two waits may take. A time-out counts as the answer `failed`. `0s`: no limit.'),
      undo: z
        .boolean()
        .default(false)
        .describe(
          'Ask the `afterBoot` gates even if the work is undone after `beforeDrain`, so that they can clean up.',
        ),
    })
    .optional()
    .describe(
      'Steps that wait for another program. ' +
        'For each gate, rekindle sets the Node annotation `gate.rekindle.dev/NAME: waiting`. ' +
        'That program changes it to `done` or `failed`.',
    ),
  drain: drain.prefault({}).describe('How pods leave the node.'),
  rebootDelay: duration.default('0s').describe('The pause between the drain and the reboot.'),
  rebootTimeout: duration
    .default('30m')
    .describe('How long a node has to boot again and become Ready. After that it has failed.'),
  verify: verify.prefault({}).describe('What must hold before the slot is freed.'),
  escalation: z
    .object({
      fenceTemplate: z
        .object({
          namespace: z.string().min(1).max(63).optional().describe("Unset: the controller's namespace."),
          name: z.string().min(1).max(253),
        })
        .describe('A FenceAgentsRemediationTemplate.'),
    })
    .optional()
    .describe('If a node has failed and is not Ready, power-cycle it once.'),
  lockTtl: duration.default('0s').describe('A node that has been down this long stops holding a slot. `0s`: no limit.'),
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
  due: count.describe('How many of its nodes are due and not being worked on.'),
  inProgress: count.describe('How many of its nodes are being worked on.'),
  failed: count.describe('How many of its nodes are in phase `Failed`.'),
  overdue: count.describe('How many of its nodes have passed `deadline`. Unset if the policy has none.'),
  overdueNodes: z.array(z.string()).optional().describe('The first twenty of them.'),
  slots: count.describe('`maxUnavailable` as a number.'),
  unavailable: count.describe('Nodes that hold a slot.'),
  slotHolders: z
    .array(z.object({ node: z.string(), reason: z.string() }))
    .optional()
    .describe('The first twenty of them.'),
  nextWindow: z
    .object({
      open: z.boolean().describe('Whether the window is open now.'),
      start: timestamp.optional().describe('Unset while it is open.'),
      end: timestamp.optional().describe('Unset if no end is in sight.'),
    })
    .optional()
    .describe('The window that is open now, or else the next one.'),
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
  setback: setback
    .optional()
    .describe("Set if the policy's nodes are canaries: the last one that was down or had failed."),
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
