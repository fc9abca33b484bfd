import { remediations } from '../../../api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace } from '../../../api/install.js';
import { DATABASE_POD, remediationManifest } from '../cluster.js';
import { ensure, type Scene, seconds } from '../scene.js';

export const deadNode: Scene = {
  title: 'The node with the database dies',
  story:
    'Kubernetes will not start db-0 elsewhere while the old one may still write. The demo asks for a fence, as a ' +
    'health checker would. rekindle switches the machine off with fence_ipmilan, sees that its next heartbeat ' +
    'stays out, and only then releases the pods.',
  async play(stage) {
    const { lab } = stage;
    const machine = stage.hostOf(DATABASE_POD);
    const node = machine.name;
    machine.crash();
    const noticed = await stage.see('not-ready', { node });
    await lab.apply(remediationManifest(lab, node));

    const off = await stage.see('power-off', { node });
    const tainted = await stage.see('out-of-service', { node });
    const released = await stage.see('pod-gone', { pod: DATABASE_POD });
    const running = await stage.see('pod-ready', { pod: DATABASE_POD });
    ensure(off.at <= Math.min(tainted.at, released.at), `${node} was released before it was off`);
    ensure(running.node !== node, `${DATABASE_POD} did not move`);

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
      `and ${DATABASE_POD} ran on ${running.node} after ${seconds(running.at - noticed.at)}.`
    );
  },
};
