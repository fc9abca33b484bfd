import { RUNTIME, writeRuntimeConfig } from '../cluster.js';
import { ensure, type Scene, seconds } from '../scene.js';

export const serviceRestart: Scene = {
  title: 'A change needs no reboot',
  story:
    `${RUNTIME.config} changes on node-1. A rule of the policy says that a restart of ${RUNTIME.unit} is enough, ` +
    'so the node is neither drained nor rebooted.',
  async play(stage) {
    const node = 'node-1';
    writeRuntimeConfig(stage.lab, node, 'max_concurrent_downloads = 6');
    const { detail, at } = await stage.see('systemctl', { node });
    await stage.untilSettled();

    ensure(detail === `restart ${RUNTIME.unit}`, `the agent ran systemctl ${detail ?? ''}`);
    ensure(stage.sightings.length === 1, 'more happened than one restart');
    const last = stage.observer.nodeReboots.get(node)?.status?.history?.at(-1);
    ensure(last?.type === 'Apply' && last.outcome === 'Succeeded', `the history of ${node} does not show the restart`);
    return `A service was restarted ${seconds(at - stage.startedAt)} after its file changed, and no pod moved.`;
  },
};
