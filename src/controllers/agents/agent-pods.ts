import { type Pod, pods } from '../../api/builtin.js';
import { isPodReady } from '../../api/pod.js';
import { AGENT_POD_SELECTOR } from '../../api/reboot-vocabulary.js';
import type { Cache, CacheSource } from '../../kube/cache.js';

const READY: Pod['status'] = { conditions: [{ type: 'Ready', status: 'True' }] };

/** There is one for each node, so next to nothing is kept. */
function trimAgentPod(pod: Pod): Pod {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = pod.metadata;
  return {
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    spec: { nodeName: pod.spec?.nodeName },
    status: isPodReady(pod) ? READY : undefined,
  };
}

/** Only in our own namespace: anybody can give a pod elsewhere these labels. */
export function agentPodSource(namespace: string): CacheSource<Pod> {
  return { resource: pods, query: { namespace, labelSelector: AGENT_POD_SELECTOR }, trim: trimAgentPod };
}

/** Gives a function that finds the pods of a node. The listener is told of each node whose pods have changed. */
export function indexByNode(cache: Cache<Pod>, listener: (node: string) => void): (node: string) => readonly Pod[] {
  const byNode = new Map<string, readonly Pod[]>();
  cache.onChange((_key, now, before) => {
    const name = (now ?? before)?.metadata.name;
    for (const node of new Set([before?.spec?.nodeName, now?.spec?.nodeName])) {
      if (!node) continue;
      const others = (byNode.get(node) ?? []).filter(({ metadata }) => metadata.name !== name);
      const all = now?.spec?.nodeName === node ? others.concat(now) : others;
      if (all.length > 0) byNode.set(node, all);
      else byNode.delete(node);
      listener(node);
    }
  });
  return (node) => byNode.get(node) ?? [];
}
