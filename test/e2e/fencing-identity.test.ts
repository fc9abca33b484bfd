import { randomUUID } from 'node:crypto';
import { beforeAll, expect, it } from '@jest/globals';
import { configMaps, nodes } from '../../src/api/builtin.js';
import { MACHINES_NAME } from '../../src/api/fencing-vocabulary.js';
import { DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import type { Controller } from '../../src/lab/controller.js';
import { BMC_LOGIN, redfishBmc, redfishError } from '../support/redfish-bmc.js';
import { fencing, ipmi, ONE_CYCLE } from './support/fencing.js';
import { BMC_PASSWORD, useLab } from './support/lab.js';

const lab = useLab({ nodeMonitorGraceSeconds: 3600 });
const far = fencing(lab);
let controller: Controller;

beforeAll(async () => {
  far.addAgents();
  controller = await lab.startController();
  await far.setSecret('redfish', BMC_LOGIN);
  await far.setSecret('ipmi', { '--password': BMC_PASSWORD });
});

const setUuid = (name: string, systemUUID: string) =>
  lab.api.patch(nodes, { name }, { status: { nodeInfo: { systemUUID } } }, { subresource: 'status' });
const recordOf = async (name: string) =>
  (await lab.api.get(configMaps, { namespace, name: MACHINES_NAME }))?.data?.[name];
const refusal = (name: string, reason: string) =>
  far.condition(name, 'Succeeded', `False/${reason}`).then(({ message }) => message);

/** Gives its UUID, once the controller knows it. */
async function addNode(name: string) {
  const systemUUID = randomUUID();
  await far.addTarget(name, { ready: 'True', systemUUID });
  await lab.waitFor(`${name} to be seen`, () => lab.api.get(nodeReboots, { name }));
  return systemUUID;
}

function redfish(agent: string, bmcs: Record<string, { port: number }>) {
  const ports = Object.fromEntries(Object.entries(bmcs).map(([name, { port }]) => [name, String(port)]));
  const sharedparameters = { '--ip': '127.0.0.1', '--ssl-insecure': '' };
  return { agent, sharedSecretName: 'redfish', sharedparameters, nodeparameters: { '--ipport': ports } };
}

async function checked(name: string, spec: object) {
  await far.createTemplate(name, spec);
  return lab.waitFor(`the check of ${name}`, async () => (await far.template(name)).status?.deviceCheck?.nodes);
}

/** Two nodes, each with the other's BMC in `swapped`. */
async function pair(agent: string, dead: string, healthy: string) {
  if (agent === 'fence_ipmilan') {
    const [a, b] = await Promise.all([dead, healthy].map((name) => lab.addMachine(name, { bmc: true })));
    await lab.addPod(`${dead}-db`, { node: dead });
    return {
      right: ipmi(a, b),
      swapped: ipmi({ name: dead, bmc: b.bmc }, { name: healthy, bmc: a.bmc }),
      switches: () => a.history.length + b.history.length,
    };
  }
  const [a, b] = await Promise.all([dead, healthy].map(async (name) => redfishBmc({ uuids: [await addNode(name)] })));
  return {
    right: redfish(agent, { [dead]: a, [healthy]: b }),
    swapped: redfish(agent, { [dead]: b, [healthy]: a }),
    switches: () => a.system.switches.length + b.system.switches.length,
  };
}

it.concurrent.each(['fence_rekindle_redfish', 'fence_redfish', 'fence_ipmilan'])(
  'with %s, a check tells of swapped addresses, and a fence switches nothing',
  async (agent) => {
    const name = agent.replaceAll('_', '-');
    const [dead, healthy] = [`${name}-dead`, `${name}-healthy`];
    const { right, swapped, switches } = await pair(agent, dead, healthy);

    expect((await checked(`${name}-right`, right))[dead]).toMatchObject({ result: 'On', identity: 'Verified' });
    await checked(name, swapped);
    const { code, stdout } = await lab.rekindle(['fence', 'check', name, '--cached']);
    expect([code, stdout]).toEqual([1, expect.stringMatching(`${dead} +Misconfigured +WrongMachine`)]);
    await lab.eventually(async () =>
      expect(await controller.metrics()).toContain(
        `template="${name}",node="${dead}",device="main",identity="WrongMachine"} 1`,
      ),
    );

    lab.machines.get(dead)?.crash();
    const before = switches();
    await lab.setNodeReady(dead, 'Unknown');
    await far.create(dead, swapped);

    expect(await refusal(dead, 'WrongMachine')).toContain(`the UUID of the machine of node ${healthy}`);
    expect([switches() - before, await far.pods(dead)]).toEqual([0, [`${dead}-db`]]);
  },
);

it.concurrent('goes by the last check when the BMC is too slow to ask', async () => {
  await addNode('slow');
  const bmc = await redfishBmc({ uuids: [await addNode('slow-neighbour')] });
  const spec = redfish('fence_rekindle_redfish', { slow: bmc });
  await checked('slow', spec);
  bmc.intercept = () => true;

  await far.create('slow', spec);

  expect(await refusal('slow', 'WrongMachine')).toContain('slow-neighbour');
});

it.concurrent.each([
  { agent: 'fence_rekindle_redfish', switches: [] },
  { agent: 'fence_redfish', switches: ['ForceOff', 'On'] },
])('with $agent, a slow BMC and no check, switches the wrong machine once at most', async ({ agent, switches }) => {
  const name = `late-${agent.replaceAll('_', '-')}`;
  await addNode(name);
  const bmc = await redfishBmc({ uuids: [await addNode(`${name}-neighbour`)] });
  bmc.delayMs = 1200;
  const spec = { ...redfish(agent, { [name]: bmc }), timeout: '30s' };
  spec.sharedparameters['--systems-uri'] = '/redfish/v1/Systems/1';

  await far.create(name, spec);
  expect(await refusal(name, 'WrongMachine')).toContain(`${name}-neighbour`);
  await far.finished(name);
  await far.remove(name);
  await far.gone(name);
  await far.create(name, spec);
  await refusal(name, 'WrongMachine');

  expect([bmc.system.switches, await far.pods(name)]).toEqual([switches, [expect.anything()]]);
});

it.concurrent('leaves the wrong machine off if its off was withheld', async () => {
  await addNode('spared');
  const bmc = await redfishBmc({ uuids: [await addNode('spared-neighbour')] });
  bmc.system.power = 'Off';
  bmc.delayMs = 1200;
  const spec = { ...redfish('fence_rekindle_redfish', { spared: bmc }), timeout: '30s' };
  spec.sharedparameters['--systems-uri'] = '/redfish/v1/Systems/1';

  await far.create('spared', spec);

  await refusal('spared', 'WrongMachine');
  await far.finished('spared');
  expect(bmc.system.switches).toEqual([]);
});

it.concurrent('does not pay the debt of an earlier off to the wrong machine that a changed Secret names', async () => {
  const first = await redfishBmc({ uuids: [await addNode('moved')] });
  const second = await redfishBmc({ uuids: [await addNode('moved-neighbour')] });
  first.intercept = ({ method }, response) =>
    method === 'POST' && redfishError(response, [500, 'Base.1.8.InternalError']);
  second.system.power = 'Off';
  second.delayMs = 1200;
  const useBmc = ({ port }) => far.setSecret('moved', { ...BMC_LOGIN, '--ipport': String(port) });
  const sharedparameters = { '--ip': '127.0.0.1', '--ssl-insecure': '', '--systems-uri': '/redfish/v1/Systems/1' };
  const retries = { timeout: '8s', retrycount: 50, retryinterval: '1s' };
  await useBmc(first);
  await far.create('moved', {
    agent: 'fence_rekindle_redfish',
    nodeSecretNames: { moved: 'moved' },
    sharedparameters,
    ...retries,
  });
  await far.condition('moved', 'PoweredOn', 'Unknown/Fencing');

  await useBmc(second);

  await refusal('moved', 'WrongMachine');
  await far.finished('moved');
  expect(second.system.switches).toEqual([]);
});

it.concurrent('releases nothing if the wrong machine is found off after the last attempt', async () => {
  await addNode('late');
  await lab.setNodeReady('late', 'Unknown');
  const bmc = await redfishBmc({ uuids: [await addNode('late-neighbour')] });
  bmc.system.power = 'Off';
  // It answers neither the question of its identity nor the attempt.
  bmc.intercept = (_request, response) =>
    bmc.requests.length <= 2 && redfishError(response, [404, 'Base.1.8.ResourceMissing']);
  const spec = { ...redfish('fence_rekindle_redfish', { late: bmc }), timeout: '30s', retrycount: 1 };
  spec.sharedparameters['--systems-uri'] = '/redfish/v1/Systems/1';

  await far.create('late', spec);

  await refusal('late', 'WrongMachine');
  expect(await far.pods('late')).not.toEqual([]);
});

it.concurrent('fences without an answer that does not come', async () => {
  const bmc = await redfishBmc({ uuids: [await addNode('mute')] });
  await lab.setNodeReady('mute', 'Unknown');
  bmc.intercept = () => bmc.requests.length === 1;

  await far.create('mute', { ...redfish('fence_rekindle_redfish', { mute: bmc }), timeout: '1h' });

  await far.finished('mute');
  expect([bmc.system.switches, await far.pods('mute')]).toEqual([['ForceOff', 'On'], []]);
});

it.concurrent(
  "finds a chassis' system by the UUID that its node had when healthy, which fence_redfish cannot",
  async () => {
    const [own, last] = [await addNode('blade'), randomUUID()];
    const bmc = await redfishBmc({ uuids: [randomUUID(), own, last] });
    const theirs = redfish('fence_redfish', { blade: bmc });
    expect((await checked('blade', theirs)).blade).toMatchObject({ result: 'Misconfigured', severalSystems: true });
    await lab.waitFor('its UUID to be pinned', () => recordOf('blade'));
    await lab.setNodeReady('blade', 'Unknown');
    await setUuid('blade', last);

    await far.create('blade-theirs', theirs, { annotations: { 'remediation.medik8s.io/node-name': 'blade' } });
    expect(await refusal('blade-theirs', 'InvalidSpec')).toContain('--systems-uri');
    await far.create('blade', { ...theirs, agent: 'fence_rekindle_redfish', requireIdentity: true });

    await far.finished('blade');
    expect(bmc.systems.map(({ switches }) => switches)).toEqual([[], ['ForceOff', 'On'], []]);
  },
);

it.concurrent('refuses a device that cannot be verified, with requireIdentity', async () => {
  const { fence, outlet } = await far.addTarget('strict');
  await fence({ requireIdentity: true });
  expect([await far.outcomeOf('strict'), outlet.switches]).toEqual(['False/IdentityUnverified', []]);
});

// Not beside the others: a fence gives the search for a shared address only a second.
it.each(['secrets', 'template'])('refuses an address that two nodes have through %s', async (name) => {
  const twin = `${name}-twin`;
  const [, { outlet }] = [await far.addTarget(name), await far.addTarget(twin)];
  for (const node of [name, twin]) await far.setSecret(node, { '--plug': outlet.plug });
  const spec =
    name === 'secrets'
      ? { agent: 'fence_script', nodeSecretNames: { [name]: name, [twin]: twin } }
      : { ...far.device(name, outlet), sharedparameters: { '--plug': outlet.plug.replace(twin, '{{.NodeName}}') } };

  await far.create(name, spec);

  expect([await refusal(name, 'WrongMachine'), outlet.switches]).toEqual([expect.stringContaining(twin), []]);
});

it('remembers options whose off a node outlived, past the remediation and the leader, until they change', async () => {
  const machine = await lab.addMachine('alive');
  const [wrong, own] = [far.outlet('stranger'), far.outlet('alive', machine.powerCommand)];
  const fenceWith = async (outlet: typeof own) => {
    await far.create('alive', far.device('alive', outlet));
    const outcome = await far.outcomeOf('alive');
    await far.finished('alive');
    await far.remove('alive');
    await far.gone('alive');
    return outcome;
  };
  expect(await fenceWith(wrong)).toBe('False/NodeStillRunning');
  await controller.terminate();
  controller = await lab.startController();

  expect([await fenceWith(wrong), wrong.switches]).toEqual(['False/WrongMachine', ONE_CYCLE]);
  expect((await checked('alive', far.device('alive', wrong))).alive).toMatchObject({ identity: 'WrongMachine' });
  expect([await fenceWith(own), own.switches]).toEqual(['True/RemediationFinishedSuccessfully', ONE_CYCLE]);
});

it('keeps a deleted remediation until what it showed of its device is stored', async () => {
  const machines = { namespace, name: MACHINES_NAME };
  await lab.addMachine('unstored');
  const wrong = far.outlet('bystander');
  await lab.api.patch(configMaps, machines, { immutable: true });
  await far.create('unstored', far.device('unstored', wrong));
  expect(await far.outcomeOf('unstored')).toBe('False/NodeStillRunning');
  await far.finished('unstored');
  await far.remove('unstored');
  await lab.waitFor('the taint to go', async () => !(await lab.api.get(nodes, { name: 'unstored' })).spec.taints);

  await controller.terminate();
  await lab.api.delete(configMaps, machines);
  controller = await lab.startController();
  await far.gone('unstored');

  await far.create('unstored', far.device('unstored', wrong));
  expect([await far.outcomeOf('unstored'), wrong.switches]).toEqual(['False/WrongMachine', ONE_CYCLE]);
});
