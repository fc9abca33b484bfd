import { z } from 'zod';
import { CHANGE_KINDS, CHANGE_TYPES, REPORT_LIMITS } from './change.js';
import { timestamp } from './fields.js';
import { MAX_UNIT_NAME } from './unit-name.js';
import { watchdogReport } from './watchdog.js';

const id = z.string().max(REPORT_LIMITS.id);
const text = z.string().max(REPORT_LIMITS.text);

const change = z.object({
  kind: z.enum(CHANGE_KINDS).describe('What has changed. No rule can cover `Other`, so that needs a reboot.'),
  name: z.string().max(REPORT_LIMITS.changeName).describe('The path, package or unit; for `Other`, a description.'),
  change: z.enum(CHANGE_TYPES),
});

/** Whoever controls a node controls this, so every part has a size limit. */
export const agentReport = z.object({
  bootId: id.describe(
    "The boot that this report is about. The controller ignores a report of any other boot than the Node's.",
  ),
  bootedAt: timestamp.max(REPORT_LIMITS.id).optional().describe("When this boot began, by the host's clock."),
  kernel: z
    .object({
      running: id.describe('As `uname -r` prints it.'),
      next: id.optional().describe('What the next boot is expected to run. Unset if the agent cannot tell.'),
    })
    .optional()
    .describe("The host's kernel."),
  notes: z
    .array(text)
    .max(8)
    .optional()
    .describe('Remarks that do not make the node due, such as a newer kernel that this boot did not use.'),
  due: z
    .boolean()
    .optional()
    .describe('Whether the node needs a reboot or a lesser action. Unset while the check fails.'),
  reason: text.optional().describe('Why the node is due.'),
  error: text.optional().describe('Why the check failed.'),
  changesId: id.optional().describe('A digest of what is due. It changes with each further change.'),
  changes: z
    .array(change)
    .max(REPORT_LIMITS.changes)
    .optional()
    .describe(
      'The changes that make the node due. If there are too many, one entry of kind `Other` stands for the rest.',
    ),
  allowedUnits: z
    .array(z.string().max(MAX_UNIT_NAME))
    .max(REPORT_LIMITS.allowedUnits)
    .optional()
    .describe("The agent's `--allow-unit`."),
  busy: text
    .optional()
    .describe('The package manager or inhibitor that keeps the host busy. Reported only while the node is due.'),
  busyError: text.optional().describe('Why the agent cannot tell whether the host is busy.'),
  unitCheck: z
    .object({
      workId: id.describe('The work that asked for it.'),
      error: text.optional().describe('Unset if every unit has stayed up.'),
    })
    .optional()
    .describe('The outcome of checking `status.unitsToCheck` in this boot.'),
  confirmed: id.optional().describe('The last `status.work.id` for which the agent made a fresh check.'),
  probe: z
    .boolean()
    .optional()
    .describe("Set by the controller when the agent's pod has gone. An agent that still runs removes it."),
  watchdog: watchdogReport.optional().describe("The agent's part in fencing with a watchdog."),
  claim: z
    .object({
      orderId: id.describe('The order that the agent has taken on.'),
      token: id.optional().describe('Lets the agent tell its own claim from that of another process.'),
      result: z
        .enum(['Succeeded', 'Failed'])
        .optional()
        .describe('Unset while it runs. A reboot never reports success.'),
      message: text.optional().describe('What went wrong.'),
      deferred: z.boolean().optional().describe('With `Failed`: the host was busy, so nothing was done.'),
      checksUnits: z.boolean().optional().describe('This agent can check the units again after a reboot.'),
    })
    .optional()
    .describe('The agent writes this before it carries out an order.'),
});
export type AgentReport = z.output<typeof agentReport>;
export type Claim = NonNullable<AgentReport['claim']>;
