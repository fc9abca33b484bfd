import type { HistoryEntry, NodeReboot, NodeRebootStatus } from '../../../api/node-reboot.js';
import { bootIdOf } from '../../../api/node.js';
import type { Stage } from '../../../api/stages.js';
import { digest } from '../../../utils/digest.js';
import { toTimestamp } from '../../../utils/timestamp.js';
import { checkedPlan, hostWorkOf } from '../due-work.js';
import type { NodeFacts } from '../facts.js';

/** Whether the node is due with nobody asking. Undefined if its agent does not tell. */
export function isDueByItself(facts: NodeFacts): boolean | undefined {
  if (hostWorkOf(facts)) return true;
  return checkedPlan(facts) ? false : undefined;
}

/** Repairs, drills and maintenance say nothing about a patch. */
export function isPatching({ type, repair, drill }: HistoryEntry): boolean {
  return (type === 'Reboot' || type === 'Apply') && !(repair ?? drill);
}

export function isPatched(ended: readonly HistoryEntry[]): boolean {
  return ended.some((entry) => isPatching(entry) && entry.outcome === 'Succeeded');
}

/**
 * The need for which a node waits for its canaries. `status.dueSince` will not do: it may date from a request or a
 * maintenance. `ended` is the work that has just ended.
 */
export function stageOf(facts: NodeFacts, now: number, ended: readonly HistoryEntry[] = []): Stage | undefined {
  if (!facts.policy?.after.length) return undefined;
  const isDue = isDueByItself(facts);
  const { stage } = facts.status;
  const bootId = bootIdOf(facts.node) ?? '';
  if (isDue !== false && stage?.bootId === bootId && !isPatched(ended)) return { dueSince: stage.dueSince, bootId };
  return isDue ? { dueSince: toTimestamp(now), bootId } : undefined;
}

/** Stands for exactly what is due on the node now, so that a promotion ends with the next change there. */
export function promotionFor({ stage, agent }: NodeRebootStatus = {}): string | undefined {
  if (!stage || agent?.bootId !== stage.bootId) return undefined;
  return digest([stage.dueSince, stage.bootId, agent.changesId ?? '', agent.kernel?.next ?? '']);
}

export function isPromoted({ spec, status }: Pick<NodeReboot, 'spec' | 'status'>): boolean {
  return spec?.promoted !== undefined && spec.promoted === promotionFor(status);
}
