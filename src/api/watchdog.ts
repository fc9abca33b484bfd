import { z } from 'zod';
import { REPORT_LIMITS } from './change.js';
import { timestamp } from './fields.js';
import { MAX_REFUSALS, MAX_WITNESSES, UNARMED_REASONS } from './watchdog-vocabulary.js';

const id = z.string().max(REPORT_LIMITS.id);
const text = z.string().max(REPORT_LIMITS.text);
const address = z.string().max(64).describe('The IP address and UDP port at which it answers.');
const publicKey = z.string().max(64).describe('The Ed25519 key with which it signs.');
const boots = z.array(z.string().max(254 + REPORT_LIMITS.id)).max(MAX_REFUSALS);

const witness = z.object({ node: z.string().max(253), address, publicKey });
const witnesses = z.array(witness).max(MAX_WITNESSES);

const arming = z.object({
  permitSeconds: z.int().min(1).max(3600).describe('How long a permit to feed the watchdog lasts.'),
  timeoutSeconds: z.int().min(1).max(3600).describe("The watchdog's time-out."),
  needed: z.int().min(1).max(MAX_WITNESSES).describe('How many of the witnesses must say yes for a permit.'),
  witnesses: witnesses.describe('The other agents that give permits.'),
});

export const watchdogReport = z.object({
  bootId: id.describe('The boot that this part is about.'),
  instance: id.describe('An id of the agent process that wrote it.'),
  state: z
    .enum(['Arming', 'Armed', 'Disarming', 'Disarmed'])
    .optional()
    .describe('Unset if the agent is only a witness.'),
  cause: z
    .object({ reason: z.enum(UNARMED_REASONS), message: text })
    .optional()
    .describe('Why the watchdog is not armed.'),
  arming: arming
    .optional()
    .describe(
      'The witnesses and times with which the watchdog is armed. The node can be fenced only while this is set.',
    ),
  witness: z
    .object({
      address,
      publicKey,
      refused: boots.optional().describe('The boots in `status.watchdog.refuse` that this witness has stored.'),
    })
    .optional()
    .describe('Set while this agent can be a witness of other nodes.'),
  witnessError: text.optional().describe('What keeps it from being a witness, or from storing a refusal.'),
});

export const watchdogStatus = z.object({
  witnesses: witnesses.optional().describe('The witnesses that the controller has picked for this node.'),
  refuse: boots.optional().describe('The boots, as `NODE/BOOT-ID`, to which this node must give no more permits.'),
  order: z
    .object({
      id: z.string(),
      bootId: z.string().describe('The boot that is to end.'),
      at: timestamp,
      lastRenewal: z
        .string()
        .optional()
        .describe(
          "The node's last renewal of its Lease before the order. After a newer one, its pods are not released.",
        ),
      arming: arming.describe('The witnesses and times with which the watchdog was armed.'),
    })
    .optional()
    .describe('The fence order. It is final: the node feeds its watchdog no more in that boot.'),
});

export type Witness = z.output<typeof witness>;
export type Arming = z.output<typeof arming>;
export type WatchdogReport = z.output<typeof watchdogReport>;
export type WatchdogStatus = z.output<typeof watchdogStatus>;
export type FenceOrder = NonNullable<WatchdogStatus['order']>;
