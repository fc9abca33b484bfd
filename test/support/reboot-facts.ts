import type { Node, Pod } from '../../src/api/builtin.js';
import type { Facts } from '../../src/decisions/reboot/next.js';
import { compilePolicy, type Policy } from '../../src/decisions/reboot/policy.js';

/** A Monday. */
export const NOON = Date.parse('2026-06-01T12:00:00Z');
export const at = (laterMs: number) => new Date(NOON + laterMs).toISOString();

export function policyOf(spec: object = {}, name = 'all'): Policy {
  return { ...compilePolicy({ metadata: { name }, spec }), paused: false, halted: false };
}

/** `network` is the status of the condition NetworkUnavailable. */
export function nodeOf(
  name: string,
  { ready = 'True', network = '', bootId = 'first', spec = {}, ...metadata } = {},
): Node {
  const conditions = [{ type: 'Ready', status: ready, lastTransitionTime: at(0) }];
  if (network) conditions.push({ type: 'NetworkUnavailable', status: network, lastTransitionTime: at(0) });
  return {
    metadata: { name, uid: `uid-${name}`, creationTimestamp: '2026-01-01T00:00:00Z', ...metadata },
    spec,
    status: { nodeInfo: { bootID: bootId }, conditions },
  };
}

export function podOf(name: string, { phase = 'Running', spec = {}, ...metadata } = {}): Pod {
  return { metadata: { namespace: 'default', name, uid: `uid-${name}`, ...metadata }, spec, status: { phase } };
}

/** A fleet of policy `all` in which these nodes are down. */
export function fleetOf(...down: { name: string; labels?: object }[]): Facts['fleet'] {
  const common = { policy: 'all', quorums: [], undisturbed: false, down: true, slotReason: 'NotReady' };
  const notable = new Map(down.map((node) => [node.name, { ...common, ...node }]));
  return { size: 10, notable, policySizes: new Map([['all', 10]]) };
}

/** A Ready node that is due, with nothing in its way. */
export function factsOf(more: Partial<Facts> = {}): Facts {
  const policy = more.policy ?? policyOf();
  return {
    ...{ node: nodeOf('a'), spec: {}, deleted: false, policy, workPolicy: policy, remediations: [] },
    status: { agent: { bootId: 'first', due: true } },
    ...{ dryRun: false, namespace: 'rekindle-system', pods: [], alerts: [], loading: false, kuredLocks: [] },
    ...{ granted: true, refusals: [], fleet: fleetOf(), freshId: 'id' },
    ...{ orphanedPods: new Set(), ownPods: new Map(), hasFinalizer: false, tried: [] },
    ...more,
  };
}
