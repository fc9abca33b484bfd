import type { NodeRebootSpec } from '../../api/node-reboot.js';
import { isReady } from '../../api/node.js';
import { printable, truncate } from '../../utils/text.js';
import { localTime } from '../calendar/local-time.js';
import type { NodeFacts } from './facts.js';
import { hasCome, timeOf } from './time.js';

// Only `spec.hold` says whether a node is held. The controller takes it away when its time is up.

/** `until 2026-01-05 22:00 UTC: disk swap`, or what there is of that. */
export function holdTerms({ holdUntil, holdReason }: NodeRebootSpec): string | undefined {
  const until = holdUntil && `until ${localTime(timeOf(holdUntil))}`;
  return [until, truncate(printable(holdReason ?? ''), 200)].filter(Boolean).join(': ') || undefined;
}

export function holdMessage(spec: NodeRebootSpec): string {
  return `The node is on hold (${holdTerms(spec) ?? 'spec.hold'})`;
}

export function withoutHold(spec: NodeRebootSpec = {}): NodeRebootSpec {
  return { ...spec, hold: undefined, holdReason: undefined, holdUntil: undefined };
}

/** Whether there is a hold, or the rest of one, to take away. */
export function isHoldOver({ spec, node }: Pick<NodeFacts, 'spec' | 'node'>, now: number): boolean {
  // An end that was left behind would cut the next hold short.
  if (!spec.hold) return (spec.holdUntil ?? spec.holdReason) !== undefined;
  // Somebody may have switched the machine off to work on it, and a fence would switch it on.
  return hasCome(spec.holdUntil, now) && isReady(node);
}
