import type { Probe } from '../../../../src/controllers/health/probe.js';
import { SECOND } from '../../../../src/utils/duration.js';
import type { Process } from './process.js';
import type { World } from './world.js';

/** Connects to a kubelet's port. As TCP does, it tries again after a second. */
export function probeOf(world: World, process: Process): Probe {
  return ({ host }) =>
    new Promise((resolve) => {
      const machine = [...world.machines.values()].find(({ kubelet }) => kubelet.address === host);
      const answers = (): boolean =>
        machine?.isOnNetwork === true && !machine.isFirewalled && world.now >= world.portsCutOffUntil;
      const end = (isAnswered: boolean): void => void process.later(isAnswered ? 1 : SECOND, () => resolve(isAnswered));
      if (answers()) end(true);
      else world.loop.after(SECOND, () => end(answers()));
    });
}
