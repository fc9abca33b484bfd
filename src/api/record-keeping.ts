import { z } from 'zod';
import { movedPods, recordSpec } from './disruption-record.js';
import { timestamp } from './fields.js';

const draft = recordSpec
  .pick({
    ...({ trigger: true, askedBy: true, requests: true, overrides: true, deadline: true, dueAt: true } as const),
    ...({ failure: true, fencedAt: true, fence: true, pods: true, bootIdAfter: true, partOf: true } as const),
  })
  .extend({
    workId: z.string(),
    fenceId: z
      .string()
      .optional()
      .describe('The fence of a drill or a repair. It is part of this record, and gets none of its own.'),
    podsToMove: movedPods.optional().describe('Those that the drain has yet to evict.'),
  });

const boot = z.object({ id: z.string(), kernel: z.string().optional() });

/** `status.records` of a NodeReboot. */
export const recordKeeping = z.object({
  boot: boot
    .extend({
      endOrdered: z
        .object({
          until: timestamp.optional().describe('If the node is still up then, the order has come to nothing.'),
        })
        .optional()
        .describe('A reboot, a fence or a maintenance accounts for the end of this boot.'),
    })
    .optional()
    .describe('The boot that was seen last.'),
  lastBoot: boot
    .extend({
      unrecorded: z
        .object({ downSince: timestamp, endSeenAt: timestamp })
        .optional()
        .describe('Nobody ordered this boot to end. Its record is written when the node is Ready again.'),
    })
    .optional()
    .describe('The one before it.'),
  draft: draft.optional().describe('What the record of the work in hand will say, besides what `work` holds.'),
  unwritten: z
    .array(z.object({ name: z.string(), spec: z.string().describe('As JSON.') }))
    .optional()
    .describe('The DisruptionRecords that are yet to be written, oldest first.'),
});

export type RecordKeeping = z.output<typeof recordKeeping>;
export type RecordDraft = z.output<typeof draft>;
