import { z } from 'zod';

export const labelSelector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional().describe('Labels that must all be there.'),
  matchExpressions: z
    .array(
      z.object({
        key: z.string().describe('A label key.'),
        operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
        values: z.array(z.string()).optional().describe('For `In` and `NotIn`.'),
      }),
    )
    .max(100)
    .optional()
    .describe('Requirements that must all hold.'),
});
export type LabelSelector = z.output<typeof labelSelector>;

/** The fields with which both kinds of policy choose their nodes. */
export const policySelection = {
  nodeSelector: labelSelector
    .optional()
    .describe('The nodes of this policy. Unset: every node. If several policies select a node, `priority` decides.'),
  priority: z
    .int()
    .default(0)
    .describe(
      'If several policies select a node, the highest priority wins. On a tie, the name that sorts first wins.',
    ),
};
