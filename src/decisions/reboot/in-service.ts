import { isNetworkUnavailable, isReady } from '../../api/node.js';
import type { NodeFacts } from './facts.js';

type Facts = Pick<NodeFacts, 'node' | 'status'>;

/** Some clusters leave NetworkUnavailable true for ever, so it counts only on a node that we have seen without it. */
export function hasLostNetwork({ node, status }: Facts): boolean {
  return status.seenNetwork === true && isReady(node) && isNetworkUnavailable(node);
}

/** Ready, and with its network. Planned work takes any other node for down. */
export function isInService(facts: Facts): boolean {
  return isReady(facts.node) && !hasLostNetwork(facts);
}

/** For a node that is not in service, to follow "The node". */
export function whyDown(facts: Facts): string {
  return hasLostNetwork(facts) ? 'has the condition NetworkUnavailable' : 'is not Ready';
}
