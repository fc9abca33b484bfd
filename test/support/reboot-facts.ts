import type { Node, Pod } from '../../src/api/builtin.js';
import type { Facts } from '../../src/decisions/reboot/facts.js';
import { compilePolicy, type Policy } from '../../src/decisions/reboot/policy.js';

/** A Monday. */
export const NOON = Date.parse('2026-06-01T12:00:00Z');
export const at = (laterMs: number) => new Date(NOON + laterMs).toISOString();

export function policyOf(spec: object = {}, name = 'all'): Policy {
  return { ...compilePolicy({ metadata: { name }, spec }), paused: false, halted: false };
}

export function nodeOf(name: string, { ready = 'True', bootId = 'first', spec = {}, ...metadata } = {}): Node {
  return {
    metadata: { name, uid: `uid-${name}`, creationTimestamp: '2026-01-01T00:00:00Z', ...metadata },
    spec,
    status: { nodeInfo: { bootID: bootId }, conditions: [{ type: 'Ready', status: ready, lastTransitionTime: at(0) }] },
  };
}

export function podOf(name: string, { phase = 'Running', spec = {}, ...metadata } = {}): Pod {
  return { metadata: { namespace: 'default', name, uid: `uid-${name}`, ...metadata }, spec, status: { phase } };
}

/** A Ready node that is due, with nothing in its way. */
export function factsOf(more: Partial<Facts> = {}): Facts {
  let ids = 0;
  const policy = more.policy ?? policyOf();
  return {
    ...{ node: nodeOf('a'), spec: {}, deleted: false, policy, workPolicy: policy, remediations: [] },
    status: { agent: { bootId: 'first', due: true } },
    ...{ dryRun: false, namespace: 'rekindle-system', pods: [], alerts: [], loading: false, kuredLocks: [] },
    ...{ granted: true, refusedEvictions: new Map() },
    newId: () => `id-${++ids}`,
    refusals: () => [],
    hasDaemonSet: () => true,
    ownPod: () => undefined,
    ...more,
  };
}
