import type { Pod } from '../../src/api/builtin.js';
import type { DisruptionBudget } from '../../src/api/workloads.js';
import { podOf } from './reboot-facts.js';

export const TOLERANT = { tolerations: [{ operator: 'Exists' }] };

export function ownedBy(kind: string) {
  return { ownerReferences: [{ apiVersion: 'apps/v1', kind, name: 'web-1a', uid: 'owner', controller: true }] };
}

/** It is labelled as a pod of the Deployment `web`. */
export function readyPod(name: string, more = {}): Pod {
  const pod = podOf(name, { labels: { app: 'web', 'pod-template-hash': '1a' }, ...more });
  return { ...pod, status: { ...pod.status, conditions: [{ type: 'Ready', status: 'True' }] } };
}

/** For the pods of `web`. By default there is one, which may not be disrupted. */
export function budgetOf(limit: object, status = {}, metadata = {}): DisruptionBudget {
  return {
    metadata: { namespace: 'default', name: 'web', ...metadata },
    spec: { selector: { matchLabels: { app: 'web' } }, ...limit },
    status: { expectedPods: 1, currentHealthy: 1, disruptionsAllowed: 0, ...status },
  };
}
