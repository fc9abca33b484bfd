import type { NodeRebootStatus } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { IGNORE_LABEL } from '../../api/reboot-vocabulary.js';
import { parseTimestamp, toTimestamp } from '../../utils/timestamp.js';
import type { NodeFacts } from './facts.js';
import { timeOf } from './time.js';

type Uptime = NonNullable<NodeRebootStatus['uptime']>;
type UptimeFacts = Pick<NodeFacts, 'node' | 'status' | 'policy'>;

/** When the present boot reaches `maxUptime`. A node that is never rebooted has no such time. */
export function uptimeEndsAt({ node, status: { uptime }, policy }: UptimeFacts): number {
  const limit = node.metadata.labels?.[IGNORE_LABEL] === 'true' ? 0 : policy?.ms.maxUptime;
  return limit && uptime?.bootId === bootIdOf(node) ? timeOf(uptime?.since, limit) : Infinity;
}

/** The stored flag decides, not the clock, so that all who ask what a node needs get the same answer. */
export function isUpTooLong(facts: UptimeFacts): boolean {
  return facts.status.uptime?.exceeded === true && uptimeEndsAt(facts) < Infinity;
}

/** The boot is not older than the last order that led to one, whatever the host's clock says. */
function lastOrderedBoot({ history = [], work }: NodeRebootStatus, bootId: string): number {
  const past = history.map(({ type, backAt, orderedAt }) => (type === 'Reboot' && backAt ? orderedAt : undefined));
  const inHand = work?.bootId === bootId ? undefined : work?.startedAt;
  return Math.max(...[...past, inHand].map((time) => parseTimestamp(time) ?? 0));
}

function startOf(status: NodeRebootStatus, bootId: string, now: number): Pick<Uptime, 'since' | 'source'> {
  const { uptime, agent } = status;
  // By our own clock: a host whose clock is far behind would else be due again after every boot.
  if (uptime && uptime.bootId !== bootId) return { since: toTimestamp(now), source: 'NewBoot' };
  const known = uptime ?? { since: toTimestamp(now), source: 'FirstSeen' };
  const reported = agent?.bootId === bootId ? parseTimestamp(agent.bootedAt) : undefined;
  if (known.source !== 'FirstSeen' || reported === undefined) return known;
  const since = Math.min(timeOf(known.since), Math.max(reported, lastOrderedBoot(status, bootId)));
  return { since: toTimestamp(since), source: 'Host' };
}

/** The record begins with the first `maxUptime` and outlives it, so that a slip in the policy restarts no count. */
export function trackUptime(facts: UptimeFacts, now: number): Uptime | undefined {
  const { node, status, policy } = facts;
  const bootId = bootIdOf(node);
  if (!bootId || !(status.uptime ?? policy?.ms.maxUptime)) return status.uptime;
  const uptime = { ...startOf(status, bootId, now), bootId };
  return { ...uptime, exceeded: uptimeEndsAt({ ...facts, status: { uptime } }) <= now || undefined };
}
