import { bootIdOf } from '../../api/node.js';
import type { HistoryEntry } from '../../api/node-reboot.js';
import { MINUTE } from '../../utils/duration.js';
import { sentence } from '../../utils/text.js';
import { hasCome, timeOf } from '../reboot/time.js';
import type { Facts, Wait } from './facts.js';

/** A large server can take a quarter of an hour to boot. */
const BOOT_ALLOWANCE_MS = 20 * MINUTE;

export function wayOut({ node }: Facts): string {
  return `To let it be fenced again, run: rekindle release ${node.metadata.name}`;
}

export function bootWait(facts: Facts, fencedAt: string | number): Wait {
  if (!hasCome(fencedAt, facts.now, BOOT_ALLOWANCE_MS)) {
    return { reason: 'Boot', message: 'Waiting for the node to come back from its fence' };
  }
  const message = `The node has not come back from its fence. Look at the machine. ${wayOut(facts)}`;
  return { reason: 'StillDown', message };
}

/** A fence can fail after the machine was off, as when it cannot delete the pods. The power cycle counts all the same. */
function hasCycled({ type, outcome, reason, fencedAt }: HistoryEntry): boolean {
  return type === 'Fence' && (outcome === 'Succeeded' || (fencedAt !== undefined && reason !== 'NodeStillRunning'));
}

/** A fence from before `rekindle release` does not stand in the way of another. */
function lastFence({ status, health }: Facts): HistoryEntry | undefined {
  const last = status.history?.findLast(hasCycled);
  return last && timeOf(last.finishedAt) > timeOf(health.releasedAt ?? 0) ? last : undefined;
}

function fenceOfThisBoot(facts: Facts): HistoryEntry | undefined {
  const last = lastFence(facts);
  return last?.bootId !== undefined && last.bootId === bootIdOf(facts.node) ? last : undefined;
}

/** Our count of silence restarts after an outage. But if the node has not booted since a fence, it began before that. */
export function silentSince(facts: Facts, silentMs: number): number {
  const last = fenceOfThisBoot(facts);
  return Math.min(facts.now - silentMs, last ? timeOf(last.finishedAt) - 1 : Infinity);
}

/** One death gets one power cycle, whoever asked for it. The history outlives the remediation. */
export function earlierCycle(facts: Facts): Wait | undefined {
  const last = lastFence(facts);
  if (!last) return undefined;
  // A release can be so slow that the node boots and dies again before it has ended.
  const hasBooted = last.bootId !== undefined && !fenceOfThisBoot(facts);
  const cycledAt = (hasBooted ? last.fencedAt : undefined) ?? last.finishedAt;
  if (timeOf(cycledAt) <= timeOf(facts.health.silence?.since)) return undefined;
  if (last.outcome === 'Succeeded') return bootWait(facts, last.finishedAt);
  return { reason: 'FenceFailed', message: `A remediation failed: ${sentence(last.message)} ${wayOut(facts)}` };
}

/** The conditions of a node that has not come back from a fence date from before it, so they call for no repair. */
export function cycleBeforeRepair(facts: Facts): Wait | undefined {
  if (facts.health.silence) return earlierCycle(facts);
  const last = fenceOfThisBoot(facts);
  return last && !hasCome(last.finishedAt, facts.now, BOOT_ALLOWANCE_MS) ? bootWait(facts, last.finishedAt) : undefined;
}
