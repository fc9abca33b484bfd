import { z } from 'zod';
import { duration } from './fields.js';

/** One step of a plan. */
export const plannedAction = z.object({
  type: z.enum(['Drain', 'DaemonReload', 'Reload', 'Restart', 'Reboot', 'Fence']),
  unit: z.string().max(255).optional().describe('The systemd unit of a `Reload` or `Restart`.'),
  timeout: duration.optional().describe('The limit on this action.'),
});
export type PlannedAction = z.output<typeof plannedAction>;
