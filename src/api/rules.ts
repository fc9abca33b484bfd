import { z } from 'zod';
import { CHANGE_TYPES } from './change.js';
import { duration } from './fields.js';
import { MAX_UNIT_NAME, UNIT_NAME } from './unit-name.js';

/** A refinement does not reach the CRD, so each one is said again in CEL. */
function checked<T extends z.ZodType>(
  schema: T,
  holds: (value: z.output<T>) => boolean,
  rule: string,
  message: string,
): T {
  return schema.refine(holds, message).meta({ 'x-kubernetes-validations': [{ rule, message }] });
}

const action = checked(
  z.object({
    type: z.enum(['None', 'Drain', 'DaemonReload', 'Reload', 'Restart', 'Reboot']),
    unit: z
      .string()
      .max(MAX_UNIT_NAME)
      .regex(UNIT_NAME, 'must be the name of one systemd unit, such as containerd.service')
      .optional()
      .describe("The systemd unit of a `Reload` or `Restart`. The agent's `--allow-unit` must name it too."),
  }),
  ({ type, unit }) => (type === 'Reload' || type === 'Restart') === (unit !== undefined),
  "(self.type == 'Reload' || self.type == 'Restart') == has(self.unit)",
  'Reload and Restart need a unit, and no other action takes one',
);

const actions = checked(
  z.array(action).min(1).max(10),
  (list) => list.length <= 1 || list.every(({ type }) => type !== 'None' && type !== 'Reboot'),
  "size(self) <= 1 || self.all(a, a.type != 'None' && a.type != 'Reboot')",
  'None and Reboot must each be the only action of their rule',
);

const patterns = z.array(z.string().min(1).max(512)).min(1).max(64);

const rule = checked(
  z.object({
    files: patterns.optional().describe('Absolute paths. `*` stays within a folder, and `**` crosses folders.'),
    packages: patterns.optional().describe("Names in the sentinel's package list, with wildcards."),
    units: patterns
      .optional()
      .describe('systemd units whose files or drop-ins change, or that needrestart finds stale. With wildcards.'),
    changes: z
      .array(z.enum(CHANGE_TYPES))
      .min(1)
      .max(3)
      .optional()
      .describe('The kinds of change that the rule covers. Unset: all three. A package always counts as `Modified`.'),
    actions: actions.describe('What makes such a change take effect.'),
    timeout: duration
      .default('2m')
      .describe('How long each action may take. If one takes longer, the node is drained and rebooted.'),
  }),
  ({ files, packages, units }) => (files ?? packages ?? units) !== undefined,
  'has(self.files) || has(self.packages) || has(self.units)',
  'a rule needs files, packages or units',
);

export const rules = z.array(rule).max(100);
export type Rule = z.output<typeof rule>;
