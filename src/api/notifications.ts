import { z } from 'zod';

const NOTICE_KINDS = [
  'drain',
  'reboot',
  'back',
  'applied',
  'aborted',
  'failure',
  'halt',
  'fence',
  'leftOff',
  'quarantine',
  'storm',
  'dryRun',
  'maintenance',
  'overdue',
  'returned',
  'deadline',
] as const;
export type NoticeKind = (typeof NOTICE_KINDS)[number];

const template = (when: string): z.ZodOptional<z.ZodString> => z.string().min(1).max(4096).optional().describe(when);

const messages = z.object({
  drain: template('The drain has begun.'),
  reboot: template('The agent has taken the order to reboot.'),
  back: template('The node has rebooted and is in service again.'),
  applied: template('Actions short of a reboot have succeeded.'),
  aborted: template('Work was stopped and undone after its drain had begun.'),
  failure: template('A reboot or a fence has failed.'),
  halt: template('The policy has halted. Here `%s` is its name.'),
  fence: template('The node has been fenced.'),
  leftOff: template('A fenced machine could not be switched on again.'),
  quarantine: template('A HealthPolicy has quarantined the node.'),
  storm: template('Too many nodes of a HealthPolicy are unhealthy. Here `%s` is its name.'),
  dryRun: template('A HealthPolicy would have repaired the node.'),
  maintenance: template('The node has been drained for a MaintenanceRequest.'),
  overdue: template('A MaintenanceRequest has passed its `expectedDuration`.'),
  returned: template('The node is in service again after a maintenance.'),
  deadline: template("The node has been due for longer than its policy's `deadline`."),
} satisfies Record<NoticeKind, z.ZodType>);

const receiver = z.object({
  secretName: z.string().min(1).max(253).describe("A Secret in the controller's namespace that holds the URL."),
  key: z.string().min(1).max(253).default('url').describe('The key of the URL in that Secret.'),
  events: z.array(z.enum(NOTICE_KINDS)).min(1).max(32).optional().describe('Send only these. Unset: all.'),
  messages: messages.optional().describe("Plain text in place of the standard messages. `%s` is the node's name."),
});
export type Receiver = z.output<typeof receiver>;

export const notifications = z.array(receiver).max(16);
