import { beforeAll, describe, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { findCondition } from '../../src/api/conditions.js';
import { remediationTemplates } from '../../src/api/fencing-vocabulary.js';
import type { Controller } from '../../src/lab/controller.js';
import { fencing, ipmi } from './support/fencing.js';
import { BMC_PASSWORD, useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);
let controller: Controller;

const reports = async (name: string) => (await far.template(name)).status?.deviceCheck?.nodes ?? {};
const results = async (name: string) =>
  Object.fromEntries(Object.entries(await reports(name)).map(([node, { result }]) => [node, result]));
const health = async (name: string) => findCondition((await far.template(name)).status?.conditions, 'DevicesHealthy');
const plugsOf = (...names: string[]) => ({
  agent: 'fence_script',
  nodeparameters: { '--plug': Object.fromEntries(names.map((name) => [name, far.outlet(name).plug])) },
});

beforeAll(async () => {
  far.addAgents();
  controller = await lab.startController({ args: ['--log-level', 'debug'] });
});

describe("a template's devices", () => {
  const annotate = (name: string, annotations: object) =>
    lab.api.patch(remediationTemplates, { namespace: 'rekindle-system', name }, { metadata: { annotations } });

  it.concurrent('are checked over IPMI, and again when their Secret changes', async () => {
    const machine = await lab.addMachine('checked', { bmc: true });
    await far.setSecret('rotated', { '--password': 'not-the-password' });

    await far.createTemplate('ipmi', { ...ipmi(machine), sharedSecretName: 'rotated' });

    await lab.eventually(async () => expect(await results('ipmi')).toEqual({ checked: 'Failed' }));
    await far.setSecret('rotated', { '--password': BMC_PASSWORD });
    await lab.eventually(async () => expect(await results('ipmi')).toEqual({ checked: 'On' }));
    const { status, metadata } = await far.template('ipmi');
    expect(findCondition(status?.conditions, 'DevicesHealthy')?.status).toBe('True');
    expect(metadata.annotations).toEqual({ 'remediation.medik8s.io/multiple-templates-support': 'true' });
    expect(machine.events()).toEqual([]);
  });

  it.concurrent('tell off from unreachable from a refused login, on the template and in metrics', async () => {
    const names = ['t-dead', 't-login', 't-off', 't-on', 't-secret'];
    await Promise.all(names.map((name) => lab.addNode(name)));
    const [dead, login, off, on] = names.map((name) => far.outlet(name));
    dead.breakDown();
    login.breakDown('HTTP 401 Unauthorized');
    off.write('power', 'off');
    const plugs = Object.fromEntries(names.map((name) => [name, lab.workspace.path(`outlets/${name}`)]));
    const spec = {
      agent: 'fence_script',
      nodeparameters: { '--plug': plugs },
      nodeSecretNames: { 't-secret': 'absent' },
    };

    await far.createTemplate(
      'kinds',
      { ...spec, fallbacks: [{ devices: [far.device('t-on', far.outlet('t-spare').breakDown())] }] },
      { statusValidationSample: '80%' },
    );

    const expected = {
      't-dead': 'Unreachable',
      't-login': 'LoginRefused',
      't-off': 'Off',
      't-on': 'On',
      't-secret': 'Misconfigured',
    };
    await lab.eventually(async () => expect(await results('kinds')).toEqual(expected));
    const { status } = await far.template('kinds');
    expect(status?.deviceCheck?.nodes['t-on'].fallbacks).toMatchObject({
      'fallbacks[0].devices[0]': { result: 'Unreachable' },
    });
    expect(status?.validationFailed).toEqual({
      't-dead': 'Unreachable: fence_script status exited with 1: Connection timed out',
      't-login': expect.stringContaining('LoginRefused'),
      't-off': 'Off',
    });
    expect(status?.validationPassed).toBeUndefined();
    expect(findCondition(status?.conditions, 'FenceAgentStatusValidationSucceeded')).toMatchObject({
      reason: 'ValidationFailed',
      observedGeneration: 1,
    });
    const series = (node: string) =>
      `rekindle_fence_device_healthy{template_namespace="rekindle-system",template="kinds",node="${node}",device="main"}`;
    await lab.eventually(async () => expect(await controller.metrics()).toContain(`${series('t-dead')} 0`));
    expect(await controller.metrics()).toContain(`${series('t-off')} 1`);

    await lab.api.delete(nodes, { name: 't-dead' });
    await lab.eventually(async () => expect(await controller.metrics()).not.toContain(series('t-dead')));
    on.write('power', 'off');
    await annotate('kinds', { 'rekindle.dev/check-request': 'again' });
    await lab.waitFor('the answer', async () => (await far.template('kinds')).status?.deviceCheck?.request === 'again');
    expect(await results('kinds')).toEqual({ ...expected, 't-dead': undefined, 't-on': 'Off' });
    expect(new Set([dead, login, off, on].flatMap(({ calls }) => calls))).toEqual(new Set(['status']));
  });

  it.concurrent('are faults if they cannot confirm an off and share a level', async () => {
    await lab.addNode('grouped');
    const feed = (name: string) => ({
      ...far.device('grouped', far.outlet(name)),
      sharedparameters: { '--method': 'cycle' },
    });

    await far.createTemplate('grouped', {
      ...plugsOf('grouped'),
      fallbacks: [{ devices: [feed('one'), feed('two')] }],
    });

    await lab.eventually(async () => expect((await health('grouped'))?.message).toContain('(Misconfigured)'));
  });

  it.concurrent('are not doubted for being off while a fence waits for their Ready node to fall silent', async () => {
    const { spec, fence } = await far.addTarget('fading', { ready: 'True' });
    await far.renewLease('fading', 600);
    await fence();
    await far.until('fading', 'to wait', ({ status }) => status?.fencing?.heartbeat);

    await far.createTemplate('fading', spec);

    await lab.eventually(async () => expect(await results('fading')).toEqual({ fading: 'Busy' }));
  });

  it.concurrent('include templated hosts, also one that joins later', async () => {
    const sharedparameters = { '--plug': lab.workspace.path('outlets/hosts/{{.NodeName}}') };
    await far.createTemplate('hosts', { agent: 'fence_script', sharedparameters });
    await lab.waitFor('the first round', async () => (await far.template('hosts')).status?.deviceCheck);

    far.outlet('hosts/latecomer');
    await lab.addNode('latecomer');

    await lab.eventually(async () => expect(await results('hosts')).toMatchObject({ latecomer: 'On' }));
  });

  it.concurrent('are faults of both nodes if Secrets give them one address, until one node leaves', async () => {
    const outlet = far.outlet('twins');
    for (const name of ['twin-a', 'twin-b']) await far.setSecret(name, { '--plug': outlet.plug });
    await lab.addNode('twin-a');
    const nodeSecretNames = { 'twin-a': 'twin-a', 'twin-b': 'twin-b' };
    await far.createTemplate('twins', { agent: 'fence_script', nodeSecretNames });
    await lab.eventually(async () => expect(await results('twins')).toEqual({ 'twin-a': 'On' }));

    await lab.addNode('twin-b');

    await lab.waitFor('the new node', async () => (await reports('twins'))['twin-b']);
    const fault = (node: string, other: string) => ({
      ...{ result: 'Misconfigured', message: expect.stringContaining(`${node} and ${other} have the same address`) },
      ...{ identity: 'WrongMachine', sameAddressAs: other, optionsDigest: expect.any(String) },
    });
    expect(await reports('twins')).toEqual({
      'twin-a': fault('twin-a', 'twin-b'),
      'twin-b': fault('twin-b', 'twin-a'),
    });
    expect(JSON.stringify((await far.template('twins')).status)).not.toContain(outlet.plug);
    await lab.api.delete(nodes, { name: 'twin-b' });
    await lab.eventually(async () => expect(await results('twins')).toEqual({ 'twin-a': 'On' }));
  });

  it.concurrent("are faults of both nodes if one's own address is what {{.NodeName}} gives the other", async () => {
    await Promise.all(['filled', 'copied'].map((name) => lab.addNode(name)));
    await far.createTemplate('copied', {
      agent: 'fence_script',
      sharedparameters: { '--plug': lab.workspace.path('outlets/by-name/{{.NodeName}}') },
      nodeparameters: { '--plug': { copied: far.outlet('by-name/filled').plug } },
    });

    await lab.waitFor('the round', async () => (await reports('copied')).filled && (await reports('copied')).copied);
    const fault = { result: 'Misconfigured', message: expect.stringMatching(/filled and copied|copied and filled/) };
    expect(await reports('copied')).toMatchObject({ filled: fault, copied: fault });
  });
});

describe('fence check', () => {
  const check = (template: string, ...args: string[]) =>
    lab.rekindle(['fence', 'check', template, '--timeout=60s', ...args]);

  it('finds a name that matches no Node', async () => {
    await Promise.all(['spelt-right', 'spelt-wrong'].map((name) => lab.addNode(name)));
    await far.createTemplate('spelling', plugsOf('spelt-right', 'spelt-wrnog'));

    const { code, stdout } = await check('spelling');

    const hint = 'No Node is named "spelt-wrnog" (did you mean spelt-wrong?)';
    expect([code, stdout]).toEqual([1, expect.stringContaining(hint)]);
    expect(await health('spelling')).toMatchObject({ status: 'False', message: expect.stringContaining(hint) });
  });

  it('doubts a device that is off while its node is Ready, whatever the clock of that node says', async () => {
    await lab.addNode('fast-clock');
    const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: '2099-01-01T00:00:00Z' }];
    await lab.api.patch(nodes, { name: 'fast-clock' }, { status: { conditions } }, { subresource: 'status' });
    const spec = plugsOf('fast-clock');
    far.outlet('fast-clock').write('power', 'off');
    await far.createTemplate('clock', spec);

    expect(await check('clock')).toMatchObject({ code: 1, stdout: expect.stringContaining('the node is Ready') });
    await lab.setNodeReady('fast-clock', 'True');
    expect(await check('clock', '--cached')).toMatchObject({ code: 0 });
  });

  it('answers while a fence tries a dead device', async () => {
    const [stuck] = await Promise.all([far.addTarget('stuck'), lab.addNode('bystander')]);
    await far.createTemplate('during', plugsOf('stuck', 'bystander'));
    await lab.waitFor('the first round', () => health('during'));
    stuck.outlet.holdAt('before-off');
    await stuck.fence({ timeout: '10m' });
    await lab.waitFor('the fence to hang', () => stuck.outlet.isHeld);

    const [json, text] = [await check('during', '-o', 'json'), await check('during', '--cached')];
    stuck.outlet.letGo();

    expect(json).toMatchObject({ code: 0, stderr: expect.not.stringContaining('error') });
    expect(JSON.parse(json.stdout).templates[0].nodes).toEqual([
      { name: 'bystander', result: 'On', ok: true },
      { name: 'stuck', result: 'Busy', ok: true, message: expect.stringContaining('A fence is using this device') },
    ]);
    expect(text.stdout).toContain('1 can be fenced, 1 has its device in use by a fence');
    await far.finished('stuck');
  });
});

describe('afterwards', () => {
  it('no password is in a log, event, status or metric', async () => {
    const objects = await lab.kubectl(['get', 'events,fartemplate,nodes', '-A', '-o', 'json']);
    const everything = [objects, controller.log(), await controller.metrics()].join('\n');
    expect(everything).toContain('DevicesHealthy');
    for (const secret of [BMC_PASSWORD, btoa(BMC_PASSWORD), 'not-the-password'])
      expect(everything).not.toContain(secret);
  });
});
