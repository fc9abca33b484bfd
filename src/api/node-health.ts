import { z } from 'zod';
import { plannedAction } from './action.js';
import { timestamp } from './fields.js';

export const REPAIR_TYPES = ['Restart', 'Reboot', 'Fence'] as const;
export type RepairType = (typeof REPAIR_TYPES)[number];

export const dryRunEntry = z.object({
  at: timestamp,
  repair: z.enum(REPAIR_TYPES).describe('What would have been done.'),
  message: z.string().describe('Why.'),
});

const silence = z.object({
  since: timestamp.describe('About when the node last renewed its Lease.'),
  renewTime: z.string().optional().describe("That renewal, by the node's clock."),
});

const illness = z.object({
  type: z.string().describe('The condition of the Node.'),
  status: z.string(),
  since: timestamp.describe('When the controller first saw it.'),
  tried: z.int().min(0).optional().describe('How many of its `repairs` have been tried.'),
  deadline: timestamp.optional().describe('If the condition still holds then, the next repair follows.'),
  skipped: z.string().optional().describe('Why the last repair could not be carried out.'),
});

const repair = z.object({
  id: z.string().describe('The request that the work answers.'),
  actions: z.array(plannedAction).describe('What is to be done, in order.'),
  reason: z.string().describe('Why. It is shown in the history.'),
  bootId: z.string().describe('The boot in which it was asked for.'),
  ignoreSchedule: z.boolean().optional().describe('Overrides windows and freezes.'),
});

const fence = z.object({
  id: z.string().describe('For a `Fence` among the `repairs` of a condition, the id of that repair.'),
  namespace: z.string(),
  name: z.string(),
  bootId: z.string().describe('The boot that is being fenced.'),
  renewTime: z.string().optional().describe("The last renewal of the node's Lease before the fence."),
  inputs: z.string().optional().describe('A digest of the template and the versions of its Secrets.'),
  leaseUntil: timestamp.describe('Until when rekindle holds the medik8s node Lease.'),
  created: z
    .boolean()
    .optional()
    .describe('The remediation has been created. The controller never creates it a second time.'),
  cycled: z.boolean().optional().describe('This fence may have switched the machine off, so no second fence follows.'),
});

/** `status.health` of a NodeReboot. */
export const nodeHealth = z.object({
  policy: z.string().optional().describe('The HealthPolicy that this node follows.'),
  waitingFor: z
    .object({
      reason: z.string().describe('One word, for programs.'),
      message: z.string().describe('The same in words.'),
    })
    .optional()
    .describe('What happens next, or why nothing does.'),
  silence: silence.optional().describe('Set while the node does not renew its Lease.'),
  illness: illness.optional().describe('Set while it has a condition that calls for repairs.'),
  repair: repair.optional().describe('The repair that is asked for. It is carried out like `spec.request`.'),
  fence: fence
    .optional()
    .describe('The FenceAgentsRemediation that the HealthPolicy made. Set until the node is back.'),
  lastFence: z.string().optional().describe('The name of the last remediation that is no longer needed.'),
  retry: z
    .object({
      attempts: z.int().min(1),
      at: timestamp,
      inputs: z
        .string()
        .optional()
        .describe('A digest of the template and its Secrets. If they change, the fence is tried again at once.'),
      message: z.string().describe('Why the last fence failed.'),
    })
    .optional()
    .describe('The last fence switched nothing, and the next one waits.'),
  repairs: z
    .array(z.object({ id: z.string(), type: z.enum(REPAIR_TYPES), at: timestamp }))
    .optional()
    .describe('The repairs that count toward `maxRepairs`.'),
  quarantine: z
    .object({
      since: timestamp,
      message: z.string().describe('Why.'),
      fenced: z
        .boolean()
        .optional()
        .describe('The node has had its last fence, and gets no other until `rekindle release`.'),
    })
    .optional()
    .describe('The node is cordoned, and counts as down, until `rekindle release`.'),
  handledRelease: z.string().optional().describe('The last value seen in `spec.release`.'),
  releasedAt: timestamp
    .optional()
    .describe('When `rekindle release` last took effect. A fence from before then does not prevent a new one.'),
  dryRuns: z.array(dryRunEntry).optional().describe('What `dryRun` has held back in the last seven days.'),
});

export type NodeHealth = z.output<typeof nodeHealth>;
export type Illness = z.output<typeof illness>;
export type Repair = z.output<typeof repair>;
export type HealthFence = z.output<typeof fence>;
