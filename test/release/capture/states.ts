import { join } from 'node:path';
import type { Lab } from '../../../src/lab/lab.js';
import { messageOf } from '../../../src/utils/errors.js';
import { addFenceAgents, addMachine, CONTROLLER_FLAGS } from '../fixture.js';
import { fences } from './fences.js';
import { type AroundWrite, startProxy } from './proxy.js';
import { reboots } from './reboots.js';
import { Stage } from './stage.js';

/** Plays every scenario on the lab's build, and writes a fixture for each of their moments. */
export async function captureStates(lab: Lab, folder: string): Promise<void> {
  const stages: Stage[] = [];
  const aroundWrite: AroundWrite = async (subject, send) => {
    // A write of the ConfigMap names many nodes. All take their turns in one order, so none waits for another.
    const concerned = stages.filter(({ name }) => subject.includes(name));
    await concerned.reduce<() => Promise<unknown>>((write, stage) => () => stage.after(write), send)();
  };
  addFenceAgents(lab);
  const agentFlags = ['--kubeconfig', await startProxy(lab, 'rekindle-agent', aroundWrite)];
  const kubeconfig = await startProxy(lab, 'rekindle-controller', aroundWrite);
  await lab.startController({ args: [...CONTROLLER_FLAGS, '--kubeconfig', kubeconfig] });

  const plays = Object.entries({ ...fences, ...reboots }).map(async ([name, scenario], index) => {
    const machine = await addMachine(lab, `captured-${100 + index}`, scenario.hasAgent ?? false, agentFlags);
    await lab.addPod(machine.name, { node: machine.name });
    const stage = new Stage(lab, machine, scenario, join(folder, name));
    stages.push(stage);
    try {
      await scenario.play(stage);
      await stage.until('its last moments', () => stage.missing.length === 0);
      return [];
    } catch (error) {
      return [`${name} never came to ${stage.missing.join(', ')}: ${messageOf(error)}`];
    }
  });
  const failures = (await Promise.all(plays)).flat();
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
}
