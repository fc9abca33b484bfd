import { installer, step } from '../../../src/lab/install/progress.js';
import type { Lab } from '../../../src/lab/lab.js';
import { projectPath } from '../../../src/lab/project.js';
import { startControlPlane, untilJoined } from '../nodes/cluster.js';
import { runContained } from '../nodes/contained.js';
import { NODE_NUMBERS } from '../nodes/network.js';
import { currentSandbox } from '../nodes/sandbox.js';
import { Guest, type Model } from './guest.js';
import { chooseAccelerator } from './qemu.js';

interface GuestCluster {
  readonly lab: Lab;
  readonly guests: readonly Guest[];
}

async function makeModel({ workspace }: Lab): Promise<Model> {
  const { system, images } = currentSandbox();
  const context = installer({ signal: workspace.signal });
  const accelerator = await chooseAccelerator(system, context);
  const script = projectPath('test/rigs/vm/disk.sh');
  await step(context, "Making the guests' disk", () =>
    runContained(['bash', script, system, images, workspace.path('model')], context),
  );
  return { system, accelerator, disk: workspace.path('model/disk') };
}

/** A control plane with nothing installed, and up to three Ready guests. */
export async function startGuests(count: number): Promise<GuestCluster> {
  const lab = await startControlPlane();
  try {
    const model = await makeModel(lab);
    const start = async (number: number): Promise<Guest> => {
      const guest = await Guest.start(number, lab, model);
      await step(installer({}), `Booting ${guest.name}`, () => untilJoined(lab, guest));
      return guest;
    };
    return { lab, guests: await Promise.all(NODE_NUMBERS.slice(0, count).map(start)) };
  } catch (error) {
    await lab.stop();
    throw error;
  }
}
