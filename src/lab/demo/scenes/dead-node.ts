import { remediations } from '../../../api/fencing-vocabulary.js';
import { list } from '../../../kube/list.js';
import { shortList } from '../../../utils/text.js';
import { Replacements } from '../../replacements.js';
import { DATABASE, RENEWAL_SECONDS, SILENCE_SECONDS } from '../cluster.js';
import { ensure, type Scene, seconds } from '../scene.js';

export const deadNode: Scene = {
  title: 'A node with database pods dies',
  story:
    'Kubernetes will not start a pod of db elsewhere while the old one may still write. A kubelet renews its Lease ' +
    `every ${RENEWAL_SECONDS} s. When this one has been silent for ${SILENCE_SECONDS} s and its port gives no answer, ` +
    'rekindle switches the machine off with fence_ipmilan, and only then releases the pods. Each must start once on ' +
    'another node, and stay.',
  async play(stage) {
    const { lab, busiest: machine } = stage;
    const node = machine.name;
    const replacements = await Replacements.follow(lab, DATABASE, node);
    machine.crash();
    const died = await stage.see('crash', { node });

    const off = await stage.see('power-off', { node });
    const released = await stage.see('pod-gone', { node });
    const tainted = await stage.see('out-of-service', { node });
    ensure(off.at <= Math.min(tainted.at, released.at), `${node} was released before it was off`);
    const { moved, deletedAgain } = await replacements.outcome();
    ensure(
      deletedAgain.length === 0,
      `${shortList(new Set(deletedAgain))} had to start twice, after a deletion on a healthy node`,
    );
    const starts = stage.sightings.filter(({ what, app }) => what === 'pod-ready' && app === DATABASE);
    const runningAt = Math.max(...starts.map(({ at }) => at));

    await stage.see('boot', { node });
    await lab.waitFor(
      'rekindle to remove its remediation',
      async () => (await list(lab.api, remediations)).length === 0,
    );
    await stage.untilSettled();
    stage.ensureMachineEvents({ [node]: ['crash', 'power-off', 'power-on', 'boot'] });
    return (
      `${node} was off ${seconds(off.at - died.at)} after it died, with nobody's help, ` +
      `and its ${moved} pods of ${DATABASE} ran elsewhere after ${seconds(runningAt - died.at)}. Each started once.`
    );
  },
};
