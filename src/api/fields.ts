import { z } from 'zod';

/** YAML reads `30` as a number. Quotes alone would not help, so the message asks for a unit. */
function durationText(pattern: RegExp, examples: string): z.ZodString {
  const needsUnit = `needs a unit: write a duration such as ${examples}`;
  return z
    .string({ error: ({ input }) => (typeof input === 'number' ? needsUnit : undefined) })
    .regex(pattern, `must be a duration such as ${examples}`);
}

/** A Go duration, with the pattern of fence-agents-remediation's CRDs. */
export const goDuration = durationText(/^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$/, '90s, 10m or 1h30m');

/** Go's, and `d` for 24 hours. */
export const duration = durationText(/^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$/, '90s, 1h30m or 14d');

// The format alone: zod's own pattern for it would fill the CRDs.
export const timestamp = z.string().meta({ format: 'date-time' });

export function intOrString(count: z.ZodType<number>, text: z.ZodType<string>): z.ZodType<number | string> {
  return z.union([count, text]).meta({ 'x-kubernetes-int-or-string': true });
}

const condition = z.object({
  type: z.string().max(316),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z.string().min(1).max(1024),
  message: z.string().max(32_768),
  lastTransitionTime: timestamp.describe('When `status` last changed.'),
  observedGeneration: z.int().min(0).optional(),
});
export type Condition = z.output<typeof condition>;

export const conditions = z
  .array(condition)
  .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] });
