import { remediations } from '../../../api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace } from '../../../api/install.js';
import { shortList } from '../../../utils/text.js';
import { Replacements } from '../../replacements.js';
import { DATABASE, remediationManifest } from '../cluster.js';
import { ensure, type Scene, seconds } from '../scene.js';

export const deadNode: Scene = {
  title: 'A node with database pods dies',
  story:
    'Kubernetes will not start a pod of db elsewhere while the old one may still write. The demo asks for a fence, ' +
    'as a health checker would. rekindle switches the machine off with fence_ipmilan, makes sure that its ' +
    'heartbeats have stopped, and only then releases the pods. Each must start once on another node, and stay.',
  async play(stage) {
    const { lab, busiest: machine } = stage;
    const node = machine.name;
    const replacements = await Replacements.follow(lab, DATABASE, node);
    machine.crash();
    const noticed = await stage.see('not-ready', { node });
    await lab.apply(remediationManifest(lab, node));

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

    await stage.see('ready', { node });
    const ref = { namespace, name: node };
    await lab.waitFor('the remediation to succeed', () => lab.api.get(remediations, ref), {
      until: ({ status }) => status?.conditions?.some((c) => c.type === 'Succeeded' && c.status === 'True'),
    });
    await lab.api.delete(remediations, ref);
    await stage.untilSettled();
    stage.ensureMachineEvents({ [node]: ['crash', 'power-off', 'power-on', 'boot'] });
    return (
      `${node} was off ${seconds(off.at - noticed.at)} after Kubernetes marked it not Ready, ` +
      `and its ${moved} pods of ${DATABASE} ran elsewhere after ${seconds(runningAt - noticed.at)}. Each started once.`
    );
  },
};
