import { findCondition } from '../../../api/conditions.js';
import { MaintenanceCondition, maintenanceRequests } from '../../../api/maintenance-vocabulary.js';
import { KERNEL } from '../cluster.js';
import { ensure, type Scene, seconds } from '../scene.js';

const REQUEST = { name: 'disk-swap' };

export const diskSwap: Scene = {
  title: 'A disk is swapped',
  story:
    'A person asks for a node with a MaintenanceRequest, and switches it off once it is drained. Meanwhile another ' +
    'node gets a new kernel. Both use the one slot of the policy, so that reboot must wait until the first is back.',
  async play(stage) {
    const { lab, observer, busiest: machine } = stage;
    const node = machine.name;
    const other = stage.machines.find((each) => each !== machine);
    ensure(other !== undefined, 'there is only one machine');
    await lab.api.create(maintenanceRequests, { metadata: REQUEST, spec: { nodeName: node, reason: 'disk swap' } });
    await lab.waitFor('the go-ahead', async () => {
      const request = await lab.api.get(maintenanceRequests, REQUEST);
      return findCondition(request?.status?.conditions, MaintenanceCondition.Ready)?.status === 'True';
    });
    ensure((await lab.podsOn(node)).length === 0, `${node} was handed over with pods on it`);

    machine.powerOff();
    const off = await stage.see('power-off', { node });
    other.requireReboot(KERNEL);
    await lab.waitFor(`${other.name} to wait for the slot`, () =>
      observer.nodeReboots.get(other.name)?.status?.waitingFor?.some(({ reason }) => reason === 'Budget'),
    );
    machine.powerOn();
    await lab.api.delete(maintenanceRequests, REQUEST);

    await stage.see('uncordoned', { node: other.name });
    await stage.untilSettled();
    stage.ensureMachineEvents({ [node]: ['power-off', 'power-on', 'boot'], [other.name]: ['reboot-command', 'boot'] });
    const order = stage.sightings.flatMap((seen) =>
      seen.what.endsWith('cordoned') || seen.what === 'boot' ? `${seen.node} ${seen.what}` : [],
    );
    const wanted = [node, other.name].flatMap((name) => [`${name} cordoned`, `${name} boot`, `${name} uncordoned`]);
    ensure(order.join() === wanted.join(), `the nodes did not take turns: ${order.join(', ')}`);
    return `${node} was drained for a disk swap in ${seconds(off.at - stage.startedAt)}, and the reboot of ${other.name} waited for its return.`;
  },
};
