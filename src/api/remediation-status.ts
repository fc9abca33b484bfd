import { z } from 'zod';
import { DEVICE_RESULTS, IDENTITIES } from './device-results.js';
import { movedPods } from './disruption-record.js';
import { conditions, timestamp } from './fields.js';

const textMap = z.record(z.string(), z.string());

const pinnedDevice = z.object({
  path: z.string().describe('Where the device is in the spec: empty for the main one, or `fallbacks[0].devices[1]`.'),
  agent: z.string(),
  parameters: textMap.describe('Its plain options for this node, without credentials.'),
  credentials: z.array(z.string()).describe('Plain options that are credentials. Their values stay in the spec.'),
  nodeSpecific: z.boolean().describe('Whether a plain option tells this node from the others.'),
  sharedSecretName: z.string().optional(),
  nodeSecretName: z.string().optional(),
});
export type PinnedDevice = z.output<typeof pinnedDevice>;

const switchedDevice = z.object({
  path: z.string(),
  power: z.enum(['Unknown', 'Off', 'On']).describe('What the device last confirmed.'),
  restore: z.enum(['Owed', 'Done', 'Abandoned', 'Never']).describe('Whether it still has to be switched on.'),
  wrongMachine: z
    .boolean()
    .optional()
    .describe('The device has proved to switch another machine. That machine is always switched on again.'),
  wasOff: z
    .boolean()
    .optional()
    .describe('Whether a virtual machine was off before the fence, and so may be suspended.'),
  tookOff: z.boolean().optional().describe('It accepted an `off`, which its `status` then did not confirm.'),
  optionsDigest: z.string().optional().describe('A digest of the options of its level.'),
  systemUUID: z
    .string()
    .optional()
    .describe("The node's system UUID. It finds the same system again in a chassis with several."),
  watchUntil: timestamp
    .optional()
    .describe('Until then the device may still carry out an unconfirmed `off`, so rekindle sends no `on`.'),
});
export type SwitchedDevice = z.output<typeof switchedDevice>;

const heartbeat = z.object({
  renewTime: z.string().optional().describe("The last renewal of the node's Lease that was seen."),
  since: timestamp.describe('From then on the machine should have been silent.'),
  quietUntil: timestamp.optional().describe('When one renewal will have been missed.'),
  excused: z
    .boolean()
    .optional()
    .describe('One renewal was ignored, because it may have been sent just before the `off`.'),
});
export type Heartbeat = z.output<typeof heartbeat>;

const fencing = z.object({
  phase: z.enum(['Pending', 'PoweringOff', 'Confirming', 'Releasing', 'PoweringOn', 'Finished']),
  nodeName: z.string().optional(),
  nodeUid: z.string().optional().describe('No other Node of that name is ever touched.'),
  bootId: z.string().optional().describe('The boot that is being fenced.'),
  strategy: z.enum(['ResourceDeletion', 'OutOfServiceTaint']).optional().describe('The strategy in effect.'),
  action: z.enum(['reboot', 'off']).optional().describe('The action of the main device.'),
  inheritedTaints: z
    .array(z.string())
    .optional()
    .describe('Set if fence-agents-remediation began it: the keys of the taints that it had added.'),
  levels: z
    .array(z.object({ devices: z.array(pinnedDevice) }))
    .optional()
    .describe('The main device and the fallbacks as they were at the start. Later edits of the spec do not count.'),
  level: z.int().optional().describe('The level in use; 0 is the main device.'),
  method: z.enum(['Power', 'Fabric', 'Unconfirmed', 'Watchdog']).optional().describe('How the level in use fences.'),
  leaveOff: z.boolean().optional().describe('Once fenced, the machine is meant to stay off.'),
  failures: z.int().optional().describe('Failed attempts at the present level, or at switching on.'),
  attempt: z
    .object({
      deadline: timestamp,
      repeatable: z.boolean().describe("False for an agent's own `reboot`: a second one would be a second cycle."),
    })
    .optional()
    .describe('Stored before an agent is told to switch off, and removed with its result.'),
  retryAt: timestamp.optional(),
  lastError: z.string().optional().describe('What went wrong last, with the redacted output of the agent.'),
  switched: z.array(switchedDevice).optional().describe('Every device that was told to switch off.'),
  outlivedOptions: z
    .string()
    .optional()
    .describe('The `optionsDigest` of an `off` that left the node running, or that reached another machine.'),
  proof: z.enum(['Status', 'ExitCode', 'Person', 'Watchdog']).optional().describe('How the fence was confirmed.'),
  lastRenewal: z
    .string()
    .optional()
    .describe("With the proof `Watchdog`: the node's last renewal of its Lease. A newer one stops the release."),
  heartbeat: heartbeat.optional().describe('The check that the right machine went silent.'),
  confirmation: heartbeat.optional().describe("The same check of a person's confirmation."),
  taints: z.array(z.string()).optional().describe('Keys of the taints that this remediation needs.'),
  releaseDeadline: timestamp
    .optional()
    .describe('When rekindle gives up, if it still cannot see that the node is silent, or cannot release its pods.'),
  volumesDeadline: timestamp
    .optional()
    .describe('Set once the pods are deleted. Until then rekindle waits for their volumes to be detached.'),
  powerOnDeadline: timestamp
    .optional()
    .describe('Set once the remediation is deleted. rekindle tries until then to switch the machine on.'),
  liftTaintsAt: timestamp
    .optional()
    .describe(
      'Set if the node has booted but is not Ready. If it is still not Ready then, rekindle removes its taints.',
    ),
  pods: movedPods.optional().describe('The pods that were force-deleted, for the record.'),
  reopened: z.boolean().optional().describe("It had failed, and a person's confirmation has taken it up again."),
  startedAt: timestamp.optional().describe('When the first attempt was allowed.'),
  fencedAt: timestamp.optional(),
  finishedAt: timestamp.optional().describe('When `Succeeded` became True or False.'),
});
export type Fencing = z.output<typeof fencing>;

export const remediationStatus = z.object({
  conditions: conditions
    .optional()
    .describe('`Processing`, `FenceAgentActionSucceeded`, `Succeeded`, `PoweredOn`, `Waiting` and `ConfirmedOff`.'),
  lastUpdateTime: timestamp.optional().describe('When the status of a condition last changed.'),
  fencing: fencing.optional().describe('The progress of the fence, from which any replica can resume it.'),
});
export type RemediationStatus = z.output<typeof remediationStatus>;

const deviceReport = z.object({
  result: z.enum(DEVICE_RESULTS),
  message: z.string().optional(),
  identity: z.enum(IDENTITIES).optional().describe("Whether it switches the node's machine. Unset means unverified."),
  systemUUID: z.string().optional().describe('The UUID that the device gave for its machine.'),
  severalSystems: z.boolean().optional().describe('The BMC has several systems, and the options name none.'),
  sameAddressAs: z.string().optional().describe('Another node whose options lead to the same machine.'),
  optionsDigest: z
    .string()
    .optional()
    .describe('A digest of the options that gave `systemUUID`, `severalSystems` and `sameAddressAs`.'),
});
export type DeviceReport = z.output<typeof deviceReport>;

const nodeReport = deviceReport.extend({
  fallbacks: z.record(z.string(), deviceReport).optional().describe('By path, such as `fallbacks[0].devices[1]`.'),
  node: z
    .object({ ready: z.boolean(), since: z.string().optional() })
    .optional()
    .describe("With `Off`: the Node's Ready condition just before the device was asked."),
});
export type NodeReport = z.output<typeof nodeReport>;

const deviceCheck = z.object({
  finishedAt: timestamp,
  nextAt: timestamp.optional().describe('When the next round is due if nothing changes.'),
  retryAt: timestamp
    .optional()
    .describe('When the devices that were `Busy`, `Disarmed` or `NoWitness` are asked again.'),
  observedGeneration: z.int().optional(),
  request: z.string().optional().describe('The annotation `rekindle.dev/check-request` when the round began.'),
  inputs: z.string().describe("A digest of the nodes' names and the Secrets' versions, to notice a change."),
  nodes: z.record(z.string(), nodeReport).describe("What each node's device answered to `status`."),
});
export type DeviceCheck = z.output<typeof deviceCheck>;

export const templateStatus = z.object({
  conditions: conditions.optional().describe('`DevicesHealthy` and `FenceAgentStatusValidationSucceeded`.'),
  validationFailed: textMap.optional().describe('Why each node of the sample failed.'),
  validationPassed: textMap.optional().describe('Nodes of the sample that passed. Emptied when a round ends.'),
  deviceCheck: deviceCheck.optional().describe('The last finished round of device checks.'),
});
export type TemplateStatus = z.output<typeof templateStatus>;
