import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import type { Lab } from '../../../src/lab/lab.js';
import { messageOf } from '../../../src/utils/errors.js';
import { type Intercept, startApiProxy } from '../../support/api-proxy.js';
import { addFenceAgents, addMachine, CONTROLLER_FLAGS } from '../fixture.js';
import { fences } from './fences.js';
import { reboots } from './reboots.js';
import { Stage } from './stage.js';

/** Plays every scenario on the lab's build, and writes a fixture for each of their moments. */
export async function captureStates(lab: Lab, folder: string): Promise<void> {
  const stages: Stage[] = [];
  // The writer gets its reply only after the snapshot.
  const aroundWrite: Intercept = async ({ method, url, body }, send) => {
    if (method === 'GET' || url.includes('/events')) return send();
    let reply: IncomingMessage | undefined;
    const sendAndKeep = async () => (reply = await send());
    // A write of the ConfigMap names many nodes. Their turns are always taken in one order, so there is no deadlock.
    const concerned = stages.filter(({ name }) => `${url} ${body}`.includes(name));
    await concerned.reduce<() => Promise<unknown>>((write, stage) => () => stage.after(write), sendAndKeep)();
    return reply;
  };
  addFenceAgents(lab);
  const agentFlags = ['--kubeconfig', await startApiProxy(lab, 'rekindle-agent', aroundWrite)];
  const kubeconfig = await startApiProxy(lab, 'rekindle-controller', aroundWrite);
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
