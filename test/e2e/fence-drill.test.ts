import { randomUUID } from 'node:crypto';
import { beforeAll, expect, it } from '@jest/globals';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { list } from '../../src/kube/list.js';
import type { Controller } from '../../src/lab/controller.js';
import { BMC_LOGIN, redfishBmc } from '../support/redfish-bmc.js';
import { fencing, ipmi, ONE_CYCLE } from './support/fencing.js';
import { BMC_PASSWORD, useLab } from './support/lab.js';
import { closedSchedule, ONE_REBOOT, reboots } from './support/reboots.js';

const lab = useLab();
const [far, rb] = [fencing(lab), reboots(lab)];
const POWER_CYCLE = ['power-off', 'power-on', 'boot'];
let controller: Controller;
// With no check in the background, a fence has only its own question to go by.
const startController = () => lab.startController({ args: ['--fence-check-interval=0s'] });

beforeAll(async () => {
  far.addAgents();
  controller = await startController();
  await far.setSecret('ipmi', { '--password': BMC_PASSWORD });
  await far.setSecret('redfish', BMC_LOGIN);
});

async function rekindle(line: string) {
  const { code, stdout, stderr } = await lab.rekindle(line.split(' '));
  return { code, text: (stdout || stderr).replaceAll(/\s+/g, ' ') };
}

const said = (code: number, words: string) => ({ code, text: expect.stringMatching(words) });
async function ask(name: string, template = name) {
  // A drill is refused for good if the controller has yet to see its template. It annotates each one that it sees.
  await lab.waitFor('the template to be seen', async () => (await far.template(template)).metadata.annotations);
  await lab.eventually(() => rb.setSpec(name, { drill: { id: 'one', fenceTemplate: { name: template } } }));
}

const lastEntry = (name: string) =>
  lab.waitFor(`the drill of ${name}`, async () => (await rb.status(name)).history?.findLast(({ drill }) => drill));

async function untilClean(name: string) {
  await rb.untilUnmarked(name);
  const isOwn = ({ metadata }) => metadata.name.startsWith(name);
  await lab.eventually(async () => expect((await list(lab.api, remediations)).filter(isOwn)).toEqual([]));
}

it.concurrent('waits for the slot and the window, drains, fences once, and leaves the agent alone', async () => {
  const [first, second] = await rb.pool('rack', 2, { schedule: closedSchedule() }, { bmc: true });
  await far.createTemplate('rack', ipmi(first, second));
  await lab.addPod('rack-web', { node: second.name });
  await ask(second.name, 'rack');
  await rb.untilWaiting(second.name, 'Window');
  first.holdBoot();
  await rekindle(`reboot ${first.name} --now`);
  await rb.until(first.name, { phase: 'Rebooting' });

  const drill = rekindle(`fence drill ${second.name} --now --yes`);
  await rb.untilWaiting(second.name, 'Budget');
  expect([second.events(), await far.pods(second.name)]).toEqual([[], ['rack-web']]);
  first.releaseBoot();

  expect(await drill).toEqual(said(0, 'rack-1: passed'));
  expect([first.events(), second.events()]).toEqual([ONE_REBOOT, POWER_CYCLE]);
  expect(lab.requests()).toContainEqual(expect.objectContaining({ resource: 'pods/eviction', name: 'rack-web' }));
  await untilClean(second.name);
});

it.concurrent(
  'fails if the node never reboots, releases nothing, and drills no further node',
  async () => {
    const labels = { group: 'miswired' };
    const [a, b] = await Promise.all(['a', 'b'].map((id) => lab.addMachine(`miswired-${id}`, { labels })));
    await rb.policy('miswired', { nodeSelector: { matchLabels: labels }, drain: { podSelector: 'app=web' } });
    await lab.addPod('miswired-db', { node: a.name });
    const [stranger, own] = [far.outlet('stranger'), far.outlet(b.name, b.powerCommand)];
    const nodeparameters = { '--plug': { [a.name]: stranger.plug, [b.name]: own.plug } };
    await far.createTemplate('miswired', { agent: 'fence_script', nodeparameters });
    await lab.waitFor('its policy', async () => (await rb.status(a.name)).policy && (await rb.status(b.name)).policy);

    expect(await rekindle('fence drill -l group=miswired --yes')).toEqual(
      said(1, 'miswired-a: The drill failed.*address or plug.*fence check miswired.*miswired-b: not drilled'),
    );

    expect([a.events(), stranger.switches, own.switches]).toEqual([[], ONE_CYCLE, []]);
    expect(await far.pods(a.name)).toEqual(['miswired-db']);
    expect(await rb.status(a.name)).not.toHaveProperty('drilledOptions');
    await untilClean(a.name);
    expect(await rekindle('fence check miswired')).toEqual(said(1, 'miswired-a Misconfigured WrongMachine'));
  },
  240_000,
);

it.concurrent("switches no machine that is another node's, however slowly its BMC says so", async () => {
  const systemUUID = randomUUID();
  const [machine] = await Promise.all([lab.addMachine('swapped'), lab.addMachine('neighbour', { systemUUID })]);
  const bmc = await redfishBmc({ uuids: [systemUUID] });
  const sharedparameters = { '--ip': '127.0.0.1', '--ssl-insecure': '' };
  const nodeparameters = { '--ipport': { swapped: String(bmc.port) } };
  const fallbacks = [{ devices: [far.device('swapped', far.outlet('swapped', machine.powerCommand))] }];
  const spec = { agent: 'fence_rekindle_redfish', sharedSecretName: 'redfish', sharedparameters, nodeparameters };
  await far.createTemplate('swapped', { ...spec, fallbacks });
  bmc.delayMs = 1000;

  await ask('swapped');

  const message = expect.stringContaining('machine of node neighbour');
  expect(await lastEntry('swapped')).toMatchObject({ outcome: 'Failed', reason: 'DrillFailed', message });
  expect([bmc.system.switches, machine.events()]).toEqual([[], []]);
  await untilClean('swapped');

  bmc.delayMs = 0;
  await rekindle('fence check swapped');
  expect(await rekindle('fence drill swapped --yes')).toEqual(said(1, 'cannot drill swapped.*node neighbour'));
});

it.concurrent('asks first, and withdraws a drill that waits', async () => {
  const [machine] = await rb.pool('later', 1, { schedule: closedSchedule() }, { bmc: true });
  await far.createTemplate('later', ipmi(machine));
  expect(await rekindle('fence drill later-0')).toEqual(said(1, '--yes'));
  await ask('later-0', 'later');
  await rb.untilWaiting('later-0', 'Window');

  expect(await rekindle('fence drill later-0 --cancel')).toEqual(said(0, 'drill cancelled'));

  await rb.until('later-0', { phase: 'Idle' });
  expect(machine.events()).toEqual([]);
});

it('verifies a device that has no UUID, with one cycle across two leaders, until its options change', async () => {
  const machine = await lab.addMachine('pdu');
  const outlet = far.outlet('pdu', machine.powerCommand).holdAt('before-on');
  const spec = { ...far.device('pdu', outlet), requireIdentity: true, timeout: '10s' };
  await far.createTemplate('pdu', spec);
  expect(await rekindle('fence check pdu')).toEqual(said(1, 'pdu Misconfigured Unverified'));

  await ask('pdu');
  await lab.waitFor('the on', () => outlet.isHeld);
  await controller.terminate();
  outlet.letGo();
  controller = await startController();

  expect(await lastEntry('pdu')).toMatchObject({ outcome: 'Succeeded' });
  expect(machine.events()).toEqual(POWER_CYCLE);
  await untilClean('pdu');
  await controller.terminate();
  await lab.api.delete(nodeReboots, { name: 'pdu' });
  controller = await startController();
  expect(await rekindle('fence check pdu')).toEqual(said(0, 'pdu On Verified'));
  await far.createTemplate('moved', { ...spec, ...far.device('pdu', far.outlet('moved')) });
  expect(await rekindle('fence check moved')).toEqual(said(1, 'pdu Misconfigured Unverified'));
}, 240_000);
