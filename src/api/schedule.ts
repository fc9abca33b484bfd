import { z } from 'zod';

const window = z.object({
  days: z.array(z.string()).min(1).max(32).optional().describe('The days on which the window starts. Unset: all.'),
  weeks: z
    .array(z.int())
    .min(1)
    .max(32)
    .optional()
    .describe('Which of those days in the month: 1 to 5, or -1 for the last.'),
  start: z.string().default('00:00').describe('When the window opens, in `timeZone`.'),
  end: z
    .string()
    .default('24:00')
    .describe('When the window closes. If that is not after `start`, it closes on the next day.'),
});

const freeze = z.object({
  from: z.string().describe('The first day: a date such as `2026-12-20`, or `12-20` for each year.'),
  until: z.string().describe('The last day, in the same form. A yearly freeze may reach into the next year.'),
  reason: z.string().max(256).optional().describe('Shown to whoever asks why a node waits.'),
});

export const schedule = z.object({
  timeZone: z.string().default('UTC').describe('The time zone of the windows and freezes, such as `Europe/Berlin`.'),
  windows: z.array(window).min(1).max(100).optional().describe('When work may start. Unset: at any time.'),
  freezes: z.array(freeze).max(500).optional().describe('Ranges of days on which nothing starts.'),
  onClose: z.enum(['Abort', 'Finish']).default('Abort').describe('What a drain does when its window closes.'),
});
export type ScheduleSpec = z.output<typeof schedule>;
