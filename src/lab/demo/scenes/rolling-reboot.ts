import { KERNEL, WEB_REPLICAS } from '../cluster.js';
import type { Sighting } from '../observer.js';
import { ensure, type Scene, seconds } from '../scene.js';

/** Replays what was seen, given the node of each pod at the start. Throws at the first unsafe moment. */
export function ensureOrderlyRollout(sightings: readonly Sighting[], podsAtStart: ReadonlyMap<string, string>): void {
  const pods = new Map(podsAtStart);
  let cordoned: string | undefined;
  for (const { what, node, pod = '' } of sightings) {
    if (what === 'pod-ready') pods.set(pod, node);
    if (what === 'pod-gone') pods.delete(pod);
    if (what === 'uncordoned') cordoned = undefined;
    if (what === 'cordoned') {
      ensure(cordoned === undefined, `${node} was cordoned together with ${cordoned ?? ''}`);
      cordoned = node;
    }
    if (what === 'reboot-command') {
      ensure(cordoned === node, `${node} was rebooted without a cordon`);
      ensure(![...pods.values()].includes(node), `${node} was rebooted with pods on it`);
    }
    const web = [...pods.keys()].filter((name) => name.startsWith('web-'));
    ensure(web.length >= WEB_REPLICAS - 1, 'the PodDisruptionBudget of web was broken');
  }
}

export const rollingReboot: Scene = {
  title: 'Three nodes get a new kernel',
  story:
    'Each agent sees that a reboot is due. The policy allows one node at a time, and a PodDisruptionBudget ' +
    'allows one web pod to be down.',
  async play(stage) {
    const { machines, observer } = stage;
    const pods = new Map(observer.pods().map(({ metadata, spec }) => [metadata.name, spec?.nodeName ?? '']));
    for (const machine of machines) machine.requireReboot(KERNEL);
    const back = await Promise.all(machines.map(({ name }) => stage.see('uncordoned', { node: name })));
    await stage.untilSettled();

    stage.ensureMachineEvents(Object.fromEntries(machines.map(({ name }) => [name, ['reboot-command', 'boot']])));
    ensureOrderlyRollout(stage.sightings, pods);
    const took = seconds(Math.max(...back.map(({ at }) => at)) - stage.startedAt);
    return `Three nodes were drained and rebooted, one at a time, in ${took}.`;
  },
};
