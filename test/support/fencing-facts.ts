import { toTimestamp } from '../../src/utils/timestamp.js';

export const NOW = Date.UTC(2026, 0, 5, 12);
/** Seconds from now, as a stored time. */
export const at = (seconds: number) => toTimestamp(NOW + seconds * 1000);

export const nodeWith = ({ ready = 'Unknown', bootID = 'first', taints = [] } = {}) => ({
  metadata: { name: 'n', uid: 'n-uid' },
  spec: { taints },
  status: { conditions: [{ type: 'Ready', status: ready }], nodeInfo: { bootID } },
});

export const levelsOf = (...levels: string[][]) =>
  levels.map((paths) => ({ devices: paths.map((path) => ({ path, agent: 'fence_x', parameters: {} })) }));

/** A power switch, unless `more` says otherwise. */
export const device = (more = {}) => ({
  ...{ path: '', agent: 'fence_x', action: 'reboot', method: 'Power', command: 'off', canSwitchOn: true },
  ...{ offMayBeSuspended: false, hasSeveralPlugs: false, ...more },
});

export const failure = (cause = 'Failed') => ({ cause, message: 'it broke' });
export const UNKNOWN = { power: 'Unknown', failure: failure() };

/** A dead node with one device, and two attempts of 20 s. `state` is merged, the rest replaces. */
export function fencingFacts({ state = {}, metadata = {}, ...more } = {}) {
  return {
    ...{ now: NOW, monotonic: 1_000_000, policy: { attempts: 2, intervalMs: 1000, timeoutMs: 20_000 } },
    settings: { brakes: { maxConcurrent: 0, maxPerNode: 0, perNodePeriodMs: 0 }, farNamespaces: [], dryRun: false },
    remediation: { metadata: { name: 'n', namespace: 'own', creationTimestamp: at(-10), ...metadata } },
    state: { nodeName: 'n', nodeUid: 'n-uid', bootId: 'first', levels: levelsOf(['']), startedAt: at(-5), ...state },
    ...{ node: nodeWith(), peers: [], memory: {}, recent: {} },
    ...more,
  };
}
