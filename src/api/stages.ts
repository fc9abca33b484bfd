import { z } from 'zod';
import { duration, timestamp } from './fields.js';

export const after = z
  .array(
    z.object({
      policy: z
        .string()
        .max(253)
        .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be the name of a RebootPolicy')
        .describe('A RebootPolicy. Its nodes are the canaries.'),
      soak: duration.default('24h').describe('How long the canaries must stay Ready after their work.'),
    }),
  )
  .max(8);

/** Of a node whose policy has `after`. */
export const stage = z.object({
  dueSince: timestamp.describe('When it fell due by itself.'),
  bootId: z.string().describe('The boot in which it did.'),
  soakEndsAt: timestamp
    .optional()
    .describe('When the soak ends. Set only while the node waits for nothing else in its stage.'),
});

/** Of a canary. */
export const soak = z.object({
  since: timestamp.describe('When it became a canary.'),
  bootId: z.string().optional().describe('The boot in which it was last seen in service.'),
  readySince: z.string().optional().describe('The `lastTransitionTime` of its condition `Ready` then.'),
  kernels: z
    .array(z.string())
    .optional()
    .describe('The kernels that it has run with no setback. The last is the one that it runs now.'),
  dueSince: timestamp.optional().describe('Since when it has been due by itself, or may have been.'),
  finished: z
    .array(z.object({ dueSince: timestamp, at: timestamp }))
    .optional()
    .describe('When it fell due and when it was done, for the work that may still be soaking.'),
  setback: z
    .object({ at: timestamp, message: z.string() })
    .optional()
    .describe('When it last came back from an unplanned outage or boot. Every soak starts again from then.'),
  failed: z.string().optional().describe('How its work failed, until a reboot succeeds.'),
});

/** Of a policy whose nodes are canaries. */
export const setback = z.object({
  node: z.string(),
  at: timestamp.optional().describe('When that ended. Unset while it lasts.'),
});

export type Stage = z.output<typeof stage>;
export type Soak = z.output<typeof soak>;
export type Setback = z.output<typeof setback>;
