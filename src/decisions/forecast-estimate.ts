import type { HistoryEntry } from '../api/node-reboot.js';
import { HOUR, MINUTE } from '../utils/duration.js';
import { parseTimestamp } from '../utils/timestamp.js';

export interface Estimate {
  /** From the slot to the order: the part that must fit into a window. */
  readonly drainMs: number;
  readonly totalMs: number;
  /** 0: a guess. */
  readonly samples: number;
}

export type WorkType = 'Reboot' | 'Apply' | 'Maintenance';

const GUESSES: Readonly<Record<WorkType, Estimate>> = {
  Reboot: { drainMs: 0, totalMs: 10 * MINUTE, samples: 0 },
  Apply: { drainMs: 0, totalMs: MINUTE, samples: 0 },
  Maintenance: { drainMs: 0, totalMs: HOUR, samples: 0 },
};

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

/** Medians of the work that succeeded, so that one drain that was stuck for a night does not count. */
export function estimate(history: readonly HistoryEntry[], type: WorkType): Estimate {
  const samples = history.flatMap((entry) => {
    const [started, ordered, finished] = [entry.startedAt, entry.orderedAt, entry.finishedAt].map(parseTimestamp);
    if (entry.type !== type || entry.outcome !== 'Succeeded' || started === undefined || finished === undefined)
      return [];
    return { drainMs: Math.max(0, (ordered ?? started) - started), totalMs: Math.max(1, finished - started) };
  });
  if (samples.length === 0) return GUESSES[type];
  const [drainMs, totalMs] = [median(samples.map((each) => each.drainMs)), median(samples.map((each) => each.totalMs))];
  return { drainMs, totalMs, samples: samples.length };
}
