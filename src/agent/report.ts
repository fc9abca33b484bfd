import type { AgentReport } from '../api/agent-report.js';
import { type Change, REPORT_LIMITS } from '../api/change.js';
import { printable, truncate } from '../utils/text.js';
import type { Boot, Need } from './ports.js';

/** The outcome of one check. With neither `need` nor `error`, nothing is due. */
export interface Finding {
  readonly bootId: string;
  readonly boot?: Boot;
  readonly need?: Need;
  readonly error?: string;
}

export function reportText(text: string): string {
  return truncate(printable(text), REPORT_LIMITS.text);
}

/** A change that no rule can cover, so it means a reboot. */
export function otherChange(name: string): Change {
  return { kind: 'Other', name, change: 'Modified' };
}

function withinLimits(changes: readonly Change[]): Change[] {
  // A shortened name might match a rule that the whole name does not.
  const fitting = changes.filter(({ name }) => name.length <= REPORT_LIMITS.changeName);
  if (fitting.length === changes.length && changes.length <= REPORT_LIMITS.changes) return fitting;
  const shown = fitting.slice(0, REPORT_LIMITS.changes - 1);
  return [...shown, otherChange(`changes that do not fit in this report: ${changes.length - shown.length}`)];
}

export function reportOf({ bootId, boot, need, error }: Finding): AgentReport {
  if (error !== undefined) return { bootId, ...boot, error: reportText(error) };
  if (!need) return { bootId, ...boot, due: false };
  return {
    bootId,
    ...boot,
    due: true,
    reason: reportText(need.reason),
    changesId: need.id,
    changes: withinLimits(need.changes),
  };
}
