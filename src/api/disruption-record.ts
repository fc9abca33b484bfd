import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { plannedAction } from './action.js';
import { timestamp } from './fields.js';
import { MAX_RECORDED_PODS, NAME_SOURCES, OVERRIDES, RECORD_TYPES, TRIGGERS } from './record-terms.js';

// The controller shortens what it writes, and the schema sets no limits: a record waits in its NodeReboot's status, and
// a refusal there would stop the node's work.

export const asker = z.object({
  name: z.string(),
  source: z
    .enum(NAME_SOURCES)
    .describe("Where the name is from. `Requester`: a request's own field. `Owner`: a remediation's owner."),
  verified: z
    .boolean()
    .describe('True if the name is that of a policy, which the controller read itself. Nothing checks any other name.'),
  confirmed: z
    .boolean()
    .optional()
    .describe('This person did not ask for the fence, but confirmed that the machine is off.'),
});

export const movedPods = z.object({
  total: z.int().min(0),
  names: z.array(z.string()).describe(`Up to ${MAX_RECORDED_PODS} of them, each with its namespace.`),
});

const fence = z.object({
  remediation: z.string().describe('The FenceAgentsRemediation, with its namespace.'),
  uid: z.string().optional().describe('The UID of that remediation.'),
  level: z.int().min(0).optional().describe('0 is the main device, 1 the first fallback.'),
  devices: z
    .array(
      z.object({
        agent: z.string(),
        address: z.string().optional().describe("The device's address. Unset if it is in a Secret."),
        plug: z.string().optional().describe("The device's plug. Unset if it is in a Secret."),
      }),
    )
    .optional()
    .describe('The devices of the level that was tried last.'),
  proof: z.string().optional().describe('How the fence was confirmed: `Status`, `ExitCode`, `Watchdog` or `Person`.'),
  leftOff: z.boolean().optional().describe('The machine was meant to stay off.'),
});

export const recordSpec = z.object({
  nodeName: z.string(),
  nodeUID: z.string().describe('The UID of the Node.'),
  type: z.enum(RECORD_TYPES).describe('`Apply`: actions short of a reboot.'),
  trigger: z.enum(TRIGGERS).describe('`Due`: the node fell due by itself. `Repair`: a HealthPolicy acted.'),
  cause: z.string().describe('Why it happened, in words.'),
  askedBy: z.array(asker).optional().describe('Every name that is known for whoever asked.'),
  requests: z.array(z.string()).optional().describe('The id of the request, or the names of the MaintenanceRequests.'),
  overrides: z.array(z.enum(OVERRIDES)).optional().describe('The safeguards that were set aside.'),
  policy: z.string().optional().describe("The node's RebootPolicy at the time."),
  deadline: z.string().optional().describe("That policy's `deadline` at the time. It counts from `dueAt`."),
  actions: z.array(plannedAction).optional().describe('The plan that was carried out, or given up.'),
  outcome: z.enum(['Succeeded', 'Failed', 'Aborted']),
  reason: z.string().describe('How it ended: one word, for programs.'),
  message: z.string().describe('How it ended, in words.'),
  failure: z
    .object({ reason: z.string(), message: z.string(), at: timestamp })
    .optional()
    .describe('A failure on the way. It stays here even if the node recovered.'),
  dueAt: timestamp.optional().describe('When the node fell due, or was asked for.'),
  startedAt: timestamp.describe('When it got its slot or the fence began. For an unordered boot, when it went down.'),
  cordonedAt: timestamp.optional().describe('When the drain began.'),
  orderedAt: timestamp.optional().describe('When the order was given, or the node handed over.'),
  fencedAt: timestamp.optional().describe('When the machine was confirmed fenced.'),
  handedBackAt: timestamp.optional().describe('When the last MaintenanceRequest was deleted.'),
  backAt: timestamp.optional().describe('When the node was Ready again. Unset if it was not seen back.'),
  finishedAt: timestamp.describe('When it ended.'),
  bootIdBefore: z.string().optional(),
  bootIdAfter: z.string().optional().describe('Set only if the node came up in a new boot.'),
  kernelBefore: z.string().optional(),
  kernelAfter: z.string().optional(),
  fence: fence.optional().describe('What fenced the node.'),
  pods: movedPods.optional().describe('The pods that the drain evicted, or the fence released.'),
  partOf: z
    .string()
    .optional()
    .describe(
      'The record of the failed work that led to this one. ' +
        'Set for an escalation, and for a reboot after a lesser action.',
    ),
});

export type RecordSpec = z.output<typeof recordSpec>;
export type Asker = z.output<typeof asker>;
export type MovedPods = z.output<typeof movedPods>;

export interface DisruptionRecord extends KubeObject {
  readonly spec: RecordSpec;
}

export const disruptionRecordSchema = z.object({
  spec: recordSpec.meta({
    'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'a record cannot be changed' }],
  }),
});
