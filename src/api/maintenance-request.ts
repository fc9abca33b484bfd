import { z } from 'zod';
import type { KubeObject } from '../utils/kube-object.js';
import { conditions, duration, timestamp } from './fields.js';

/**
 * - `Queued`: it waits for a slot, and nothing has been done to the node. A drain that is undone comes back here.
 * - `Draining`: it has the slot. The `beforeDrain` gates and the drain are under way.
 * - `Ready`: the node has been drained, and stays cordoned until the request is deleted.
 * - `Returning`: it was deleted. If it was the node's last request, it stays until the node is back in service.
 * - `Failed`: it can never be served. Nothing more happens; delete it.
 */
export const MAINTENANCE_PHASES = ['Queued', 'Draining', 'Ready', 'Returning', 'Failed'] as const;
export type MaintenancePhase = (typeof MAINTENANCE_PHASES)[number];

export const maintenanceRequestSpec = z.object({
  nodeName: z
    .string()
    .max(253)
    .regex(/^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/, 'must be the name of a Node')
    .meta({ 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'cannot be changed' }] })
    .describe('The Node to take out of service. It cannot be changed.'),
  requester: z.string().max(253).optional().describe('The person or tool that asks.'),
  reason: z
    .string()
    .max(1024)
    .optional()
    .describe('Why the node is needed. It is shown in the status and the history.'),
  expectedDuration: duration
    .optional()
    .describe(
      'How long the work should take, counted from `Ready`. ' +
        'After that the request is `Overdue` and an alert fires. The node stays cordoned.',
    ),
  ignoreSchedule: z.boolean().default(false).describe("Overrides the windows and freezes of the node's RebootPolicy."),
});

const status = z.object({
  observedGeneration: z.int().min(0).optional().describe('The generation that this status is about.'),
  phase: z.enum(MAINTENANCE_PHASES).optional(),
  nodeUID: z
    .string()
    .optional()
    .describe('The UID of the Node. The request never drains a later Node of the same name.'),
  readyAt: timestamp.optional().describe('When it first became `Ready`.'),
  bootId: z.string().optional().describe("The node's boot at that time."),
  conditions: conditions
    .optional()
    .describe('`Ready`, `Failed` and `Overdue`. Begin your work only when `Ready` is true.'),
});

export type MaintenanceRequestSpec = z.input<typeof maintenanceRequestSpec>;
export type MaintenanceRequestStatus = z.output<typeof status>;

export interface MaintenanceRequest extends KubeObject {
  readonly spec: MaintenanceRequestSpec;
  readonly status?: MaintenanceRequestStatus;
}

export const maintenanceRequestSchema = z.object({ spec: maintenanceRequestSpec, status: status.optional() });
