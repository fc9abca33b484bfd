import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { plannedAction } from './action.js';
import { agentReport } from './agent-report.js';
import { conditions, duration, timestamp } from './fields.js';
import { nodeHealth } from './node-health.js';
import { workChecks } from './reboot-policy.js';
import { PHASES, STEPS } from './reboot-vocabulary.js';
import { soak, stage } from './stages.js';
import { recordKeeping } from './record-keeping.js';
import { watchdogStatus } from './watchdog.js';

const request = z.object({
  id: z.string().min(1).max(253).describe('Any text. Each new value asks for one reboot.'),
  reason: z.string().max(1024).optional().describe('Why. It is shown in the history.'),
  requester: z.string().max(253).optional().describe('Who asks, for the record. Nothing checks it.'),
  ignoreSchedule: z.boolean().optional().describe('Overrides windows and freezes.'),
  force: z.boolean().optional().describe('Overrides blockers, and reboots when the drain times out.'),
});

const fenceTemplate = z
  .object({
    namespace: z.string().max(63).optional().describe("Unset: the controller's namespace."),
    name: z.string().max(253),
  })
  .describe('The FenceAgentsRemediationTemplate whose main device is tried out.');

// Not a field of `request`: a CRD or a controller that did not know it would make a plain reboot of it.
const drill = z.object({
  id: z.string().min(1).max(253).describe('Any text. Each new value asks for one drill.'),
  fenceTemplate,
  requester: request.shape.requester,
  ignoreSchedule: request.shape.ignoreSchedule,
});

const spec = z.object({
  hold: z.boolean().optional().describe('Leave this node alone.'),
  holdReason: z.string().max(1024).optional().describe('Why it is held. It is removed with `hold`.'),
  holdUntil: timestamp
    .optional()
    .describe('When the hold ends. If the node is not Ready then, the hold lasts until it is.'),
  request: request.optional().describe('Asks for a reboot. It never overrides a pause, a hold or the budget.'),
  drill: drill.optional().describe('Asks for a drain and a real fence, under the same rules as a reboot.'),
  release: z
    .string()
    .max(253)
    .optional()
    .describe('Any text. Each new value ends a quarantine and forgets the repairs.'),
  promoted: z
    .string()
    .max(63)
    .optional()
    .describe('Written by `rekindle promote`. What was due at that time does not wait for the policies in `after`.'),
  unlockedAt: timestamp
    .optional()
    .describe(
      'Written by `rekindle unlock`. ' +
        "Work that began before this time is given up, and the node's present outage holds no slot.",
    ),
});

const cause = z.object({
  reason: z.string().describe('One word, for programs.'),
  message: z.string().describe('The same in words.'),
});
const outcome = z.enum(['Succeeded', 'Failed', 'Aborted']);
const actions = z.array(plannedAction);

const maintenance = z.object({
  id: z.string().describe('An id for this set of requests.'),
  requests: z.array(z.string()).describe('The names of the oldest ten requests.'),
  reason: z.string().describe('Who asks and why, as the oldest request says.'),
  ignoreSchedule: z.boolean().optional().describe('At least one request overrides windows and freezes.'),
  expectedDuration: duration
    .optional()
    .describe('The longest `expectedDuration` of the requests. Unset if one of them has none.'),
});

const order = z.object({
  id: z.string().describe('What the agent names in its claim.'),
  bootId: z.string().describe('The boot that it is for.'),
  expiresAt: timestamp.describe('The agent does not claim it after this.'),
  actions: actions.describe('What the agent is to do, in order.'),
  repair: z
    .boolean()
    .optional()
    .describe('A HealthPolicy asked for it, so the agent carries it out even if nothing is due.'),
  changesId: z.string().optional().describe('For actions short of a reboot: the changes that they were planned for.'),
});

const kernelExpected = z.string().optional().describe('The new kernel that the agent expected the node to boot.');
const kernels = {
  kernelBefore: z.string().optional().describe('The kernel that the node ran before the work.'),
  kernelAfter: z.string().optional().describe('The kernel that it came back with.'),
};

const work = z.object({
  id: z.string().describe('The agent repeats it in `status.agent.confirmed`.'),
  policy: z.string().describe('The policy that granted the slot. Empty if the node has none.'),
  repair: z.boolean().optional().describe('A HealthPolicy asked for it.'),
  maintenance: z
    .boolean()
    .optional()
    .describe('The work is a maintenance. At the step `Ordered`, the requesters get the node.'),
  handedBackAt: timestamp.optional().describe('When the last MaintenanceRequest was deleted.'),
  lastRenewal: z
    .string()
    .optional()
    .describe("The kubelet's last renewal of its Lease at `handedBackAt`. The node is back only after a newer one."),
  owesChecks: z
    .boolean()
    .optional()
    .describe('This work took over from failed work. So `afterBoot` and `verify` follow, even if its drain is undone.'),
  quorumMember: z.boolean().optional().describe('The node was a control-plane or etcd node when the work began.'),
  bootId: z.string().describe('The boot in which the work began.'),
  ...kernels,
  kernelExpected,
  actions: actions.describe('The plan being carried out.'),
  reason: z.string().describe('Why the node was due.'),
  startedAt: timestamp.describe('When the slot was granted.'),
  step: z.enum(STEPS),
  stepSince: timestamp.describe('When this step began.'),
  deadline: timestamp.optional().describe('When this step ends or times out.'),
  cordonedAt: timestamp.optional().describe('When the drain began.'),
  evictingSince: timestamp
    .optional()
    .describe('When the evictions began, plus any pause in them. `drain.timeout` counts from here.'),
  drainDeadline: timestamp.optional().describe('When the drain times out.'),
  drainForced: z.boolean().optional().describe('The drain timed out, and the work goes on regardless.'),
  busySince: timestamp.optional().describe('When a busy host first held up the order.'),
  evictOnce: z
    .array(
      z.object({
        uid: z.string(),
        name: z.string().describe('The namespace and the name. If the name is generated, only its prefix.'),
      }),
    )
    .optional()
    .describe('Pods that tolerate the cordon. Each is evicted once, and its replacement may stay.'),
  volumeDeadline: timestamp.optional().describe('When the wait for the volumes of evicted pods ends.'),
  volumesLeft: z.string().optional().describe('The volumes that were still in use then.'),
  requestId: z.string().optional().describe('The request that the order answers.'),
  orderedAt: timestamp.optional().describe('When the order was given.'),
  claimed: z.boolean().optional().describe('The agent has taken the order, so it can no longer be withdrawn.'),
  checks: workChecks
    .optional()
    .describe('A copy of what the policy asks at the end of the work, in case the policy is deleted.'),
  leaseUntil: timestamp.optional().describe('Until when rekindle holds the medik8s node Lease.'),
  backAt: timestamp.optional().describe('When the node was Ready again.'),
  stableSince: timestamp.optional().describe('Since when `verify` has held.'),
  escalation: z
    .object({
      namespace: z.string(),
      name: z.string(),
      bootId: z.string().describe('The boot that hung.'),
      created: z
        .boolean()
        .optional()
        .describe('The remediation has been created. The controller never creates it a second time.'),
    })
    .optional()
    .describe('The FenceAgentsRemediation that is to power-cycle the node.'),
  drill: z
    .object({
      fenceTemplate,
      verdict: z
        .object({
          at: timestamp,
          failure: z.string().optional().describe('Unset if the fence succeeded.'),
          mayReboot: z.boolean().optional().describe('The fence failed, but may have switched the node off and on.'),
          optionsDigest: z.string().optional().describe('A digest of the options that the fence used.'),
        })
        .optional()
        .describe('How the fence ended. Its remediation stays until this is stored.'),
    })
    .optional()
    .describe('Set if the work is a drill.'),
  result: cause.extend({ outcome }).optional().describe('How the work ended, while its marks are being undone.'),
  undoing: z
    .boolean()
    .optional()
    .describe('The work was given up. It still waits for its `afterBoot` gates, because `gates.undo` is set.'),
});

const historyEntry = cause.extend({
  id: z.string().describe('The id of the work, or the UID of the remediation.'),
  type: z.enum(['Reboot', 'Apply', 'Fence', 'Maintenance']).describe('`Apply`: actions short of a reboot.'),
  outcome,
  policy: z.string().optional().describe('The policy that granted the slot.'),
  requestId: z.string().optional().describe('The request that it answered.'),
  repair: z.boolean().optional().describe('A HealthPolicy asked for it.'),
  drill: z.boolean().optional().describe('It was a drill of the fence device.'),
  bootId: z.string().optional().describe('For a fence: the boot that it ended.'),
  ...kernels,
  startedAt: timestamp,
  cordonedAt: timestamp.optional(),
  orderedAt: timestamp.optional(),
  fencedAt: timestamp.optional(),
  backAt: timestamp.optional(),
  finishedAt: timestamp,
});

const status = z.object({
  agent: agentReport.optional().describe('Written by the agent. The controller writes all the rest.'),
  phase: z.enum(PHASES).optional(),
  policy: z.string().optional().describe('The policy that this node follows.'),
  agentOptional: z.boolean().optional().describe('That policy has `requireAgents: false`.'),
  dueSince: timestamp.optional().describe('Since when the node has been due.'),
  deadline: z
    .object({
      since: timestamp.describe('Like `dueSince`, but a repair, drill or maintenance does not count.'),
      at: timestamp.describe("That time plus the policy's `deadline`."),
      overdue: z.boolean().optional().describe('The deadline has passed.'),
      oldKernel: z.string().optional().describe('The kernel that a reboot failed to replace. The node still runs it.'),
    })
    .optional()
    .describe('Set while the node is due or left on its old kernel, if its policy has a `deadline`.'),
  uptime: z
    .object({
      bootId: z.string(),
      since: timestamp.describe('When this boot began, as far as that is known.'),
      source: z
        .enum(['Host', 'NewBoot', 'FirstSeen'])
        .describe(
          '`Host`: the agent reported the time. `NewBoot`: the controller saw the boot ID change. ' +
            '`FirstSeen`: the boot is older by an unknown time.',
        ),
      exceeded: z.boolean().optional().describe('The node has been up for longer than `maxUptime`.'),
    })
    .optional()
    .describe('What `maxUptime` counts from.'),
  stage: stage.optional().describe('Set while the node is due by itself, if its policy has `after`.'),
  soak: soak.optional().describe('Set if the node is a canary. The later stages use it to decide when they may begin.'),
  plannedActions: actions.optional().describe('What will be done when its turn comes.'),
  waitingFor: z.array(cause).optional().describe('Every reason why the node is not moving on.'),
  work: work.optional().describe('The work in hand. While it is there, the node holds a slot.'),
  order: order.optional().describe('What the agent is asked to do.'),
  failure: cause
    .extend({ at: timestamp, bootId: z.string(), kernelExpected })
    .optional()
    .describe('Why the phase is `Failed`.'),
  backOff: cause
    .extend({ attempts: z.int().min(1), until: timestamp })
    .optional()
    .describe('The last attempt was given up, and the next one waits.'),
  handledRequest: z.string().optional().describe('The last `spec.request.id` for which an order was claimed.'),
  handledRepair: z.string().optional().describe('The last `status.health.repair.id` that was begun.'),
  handledDrill: z.string().optional().describe('The last `spec.drill.id` that was refused or came to its fence.'),
  drilledOptions: z.string().optional().describe('A digest of the options with which the last drill passed.'),
  health: nodeHealth.optional().describe('What a HealthPolicy has found, and what it is doing about it.'),
  watchdog: watchdogStatus.optional().describe("The controller's part in fencing with a watchdog."),
  maintenance: maintenance.optional().describe('What the open MaintenanceRequests for this node ask for together.'),
  rebootsInARow: z.int().min(0).optional().describe('Reboots since the agent last said that nothing is due.'),
  relapses: z.int().min(0).optional().describe('Times in a row that it fell due within 15 minutes of its last work.'),
  rebootInstead: z
    .string()
    .optional()
    .describe('A boot in which a lesser action failed, so that only a reboot will do.'),
  unitsToCheck: z
    .array(z.string())
    .optional()
    .describe('The units of the lesser actions. If the node reboots instead, they must work afterwards.'),
  seenReady: z.boolean().optional().describe('The node has been Ready, so it is no longer joining.'),
  seenNetwork: z
    .boolean()
    .optional()
    .describe("The node's network has worked once. From then on, `NetworkUnavailable` counts as an outage."),
  downSince: timestamp.optional().describe('Since when the node has been down.'),
  lockExpired: z.boolean().optional().describe('It has been down for longer than `lockTtl`, and holds no slot.'),
  returnedAt: timestamp
    .optional()
    .describe('When it was last back from work or an outage. `lockReleaseDelay` counts from here.'),
  records: recordKeeping.optional().describe("What the controller notes for the node's DisruptionRecords."),
  conditions: conditions.optional().describe('`RebootRequired`, `Failed` and `AgentRunning`.'),
  history: z
    .array(historyEntry)
    .optional()
    .describe('The last ten reboots, lesser actions, fences and maintenances, oldest first.'),
});

export type NodeRebootSpec = z.output<typeof spec>;
export type NodeRebootStatus = z.output<typeof status>;
export type RebootRequest = z.output<typeof request>;
export type Drill = z.output<typeof drill>;
export type MaintenanceWish = z.output<typeof maintenance>;
export type Order = z.output<typeof order>;
export type Work = z.output<typeof work>;
export type HistoryEntry = z.output<typeof historyEntry>;

export interface NodeReboot extends KubeObject {
  readonly spec?: NodeRebootSpec;
  readonly status?: NodeRebootStatus;
}

export const nodeRebootSchema = z.object({ spec: spec.prefault({}), status: status.optional() });
