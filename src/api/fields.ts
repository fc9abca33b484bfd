import { z } from 'zod';

/** A Go duration, with the pattern of fence-agents-remediation's CRDs. */
export const goDuration = z
  .string()
  .regex(/^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$/, 'must be a duration such as 90s, 10m or 1h30m');

/** Go's, and `d` for 24 hours. */
export const duration = z
  .string()
  .regex(/^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h|d))+$/, 'must be a duration such as 90s, 1h30m or 14d');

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
