import type { ConditionUpdate } from '../../api/conditions.js';
import { PolicyCondition } from '../../api/reboot-vocabulary.js';
import { shortList } from '../../utils/text.js';
import { covers, matchesNothing, reachOf } from '../selector-overlap.js';
import { matches } from '../selector.js';
import type { Availability } from './fleet.js';
import { byPrecedence, type CompiledPolicy } from './policy.js';

// A node follows one policy. The windows, freezes and gates of another that selects it too do nothing for it.

function isNarrower({ nodeSelector: inner }: CompiledPolicy, { nodeSelector: outer }: CompiledPolicy): boolean {
  return !!inner && !!outer && covers(reachOf(outer), reachOf(inner)) && !covers(reachOf(inner), reachOf(outer));
}

function isTie(a: CompiledPolicy, b: CompiledPolicy): boolean {
  return a.spec.priority === b.spec.priority;
}

function advice(loser: CompiledPolicy, winners: readonly CompiledPolicy[]): string {
  const highest = winners.reduce((most, { spec }) => Math.max(most, spec.priority), loser.spec.priority);
  return `Set its spec.priority to ${highest + 1}, or change a nodeSelector.`;
}

/** The condition `SelectsNodes`. To lose some nodes to a higher priority, or any to a narrower selector, is no surprise. */
export function selectionOf(
  policy: CompiledPolicy,
  all: readonly CompiledPolicy[],
  nodes: readonly Pick<Availability, 'labels' | 'policy'>[],
): ConditionUpdate {
  const type = PolicyCondition.SelectsNodes;
  const { name, nodeSelector } = policy;
  const hasNodes = nodes.some((node) => node.policy === name);
  const lost = nodes.filter((node) => node.policy !== name && nodeSelector && matches(nodeSelector, node.labels));
  const takers = new Set(lost.map((node) => node.policy));
  const winners = all.filter(
    (other) => takers.has(other.name) && !isNarrower(other, policy) && (!hasNodes || isTie(other, policy)),
  );
  if (winners.length > 0) {
    const names = shortList(winners.map((winner) => winner.name));
    const message = `Policy ${name} loses ${hasNodes ? 'some of' : 'all'} its nodes to ${names}. ${advice(policy, winners)}`;
    return { type, status: 'False', reason: 'Shadowed', message };
  }
  if (hasNodes) return { type, status: 'True', reason: 'Selected', message: '' };
  const why = lost.length > 0 ? 'narrower policies take them all.' : 'none matches its nodeSelector. Check the labels.';
  return { type, status: 'False', reason: 'NoNodes', message: `Policy ${name} has no nodes: ${why}` };
}

/** For a node with these labels that follows `winner`: a warning for each policy that one might expect it to follow. */
export function shadowedOn(
  labels: Availability['labels'],
  winner: CompiledPolicy,
  all: readonly CompiledPolicy[],
): string[] {
  return all
    .filter(({ name, nodeSelector }) => name !== winner.name && nodeSelector && matches(nodeSelector, labels))
    .filter((other) => !isNarrower(winner, other))
    .map((other) => {
      const why = isTie(other, winner) ? 'comes first by name' : 'has a higher priority';
      return `Policy ${other.name} also selects this node, but does not apply: ${winner.name} ${why}. ${advice(other, [winner])}`;
    });
}

/** The policies that no node of any cluster could follow, each with the reason. */
export function uselessPolicies(all: readonly CompiledPolicy[]): Map<CompiledPolicy, string> {
  const ranked = all
    .toSorted(byPrecedence)
    .flatMap((policy) => (policy.nodeSelector ? [{ policy, reach: reachOf(policy.nodeSelector) }] : []));
  const entries = ranked.flatMap(({ policy, reach }, place): [CompiledPolicy, string][] => {
    if (matchesNothing(reach)) return [[policy, 'it contradicts itself, so no node can match it']];
    // Two of one name are two versions of one policy.
    const winner = ranked
      .slice(0, place)
      .find((other) => other.policy.name !== policy.name && covers(other.reach, reach))?.policy;
    if (!winner) return [];
    return [[policy, `policy ${policy.name} would lose all its nodes to ${winner.name}. ${advice(policy, [winner])}`]];
  });
  return new Map(entries);
}
