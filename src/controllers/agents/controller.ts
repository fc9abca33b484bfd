import { nodeReboots } from '../../api/reboot-resources.js';
import { nextPresence } from '../../decisions/agent-presence.js';
import { updateStatus } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import type { Controller, Environment, Leading } from '../context.js';
import { nodeRebootSource } from '../reboot/sources.js';
import { agentPodSource, indexByNode } from './agent-pods.js';

async function lead({ clock, namespace }: Environment, leading: Leading): Promise<void> {
  const { api, nodes } = leading;
  const reboots = leading.cache(nodeRebootSource);
  const pods = leading.cache(agentPodSource(namespace));
  const caches = [nodes, reboots, pods];
  const doubts = new Map<string, number>();

  async function reconcile(name: string): Promise<Result> {
    // A copy that may be out of date gives no verdict. Its recovery brings every node back here.
    if (caches.some(({ problem }) => problem !== undefined)) return {};
    const [node, reboot] = [nodes.get(name), reboots.get(name)];
    const facts = node && reboot?.status && { node, status: reboot.status, pods: podsOn(name) };
    const decision = facts && nextPresence({ ...facts, doubtedSince: doubts.get(name) }, clock.now());
    if (decision?.kind === 'doubt') {
      doubts.set(name, decision.since);
      return { requeueAt: decision.until };
    }
    if (reboot && decision?.kind === 'store')
      reboots.remember(await updateStatus(api, nodeReboots, reboot, decision.status));
    doubts.delete(name);
    return {};
  }

  // One worker, so that a first round over a large fleet leaves the API server to the reboots and fences.
  const queue = leading.queue({ name: 'agents', workers: 1, reconcile });
  const podsOn = indexByNode(pods, (node) => queue.add(node));
  nodes.onChange((name) => queue.add(name));
  reboots.onChange((name) => queue.add(name));
  for (const cache of caches) {
    cache.onStateChange(() => {
      for (const { metadata } of nodes.values()) queue.add(metadata.name);
    });
  }
  await queue.run();
}

/** Says on each NodeReboot whether its agent runs. No reboot or fence depends on it. */
export function agentController(environment: Environment): Controller {
  return { run: (leading) => lead(environment, leading) };
}
