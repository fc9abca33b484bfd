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

beforeAll(async () => {
  far.addAgents();
  controller = await lab.startController({ args: ['--log-level', 'debug'] });
});

describe("a template's devices", () => {
  const results = async (name: string) => {
    const nodes = (await far.template(name)).status?.deviceCheck?.nodes ?? {};
    return Object.fromEntries(Object.entries(nodes).map(([node, { result }]) => [node, result]));
  };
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
      { ...spec, fallbacks: [{ devices: [far.device('t-on', dead)] }] },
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

  it.concurrent('include templated hosts, also one that joins later', async () => {
    const sharedparameters = { '--plug': lab.workspace.path('outlets/hosts/{{.NodeName}}') };
    await far.createTemplate('hosts', { agent: 'fence_script', sharedparameters });
    await lab.waitFor('the first round', async () => (await far.template('hosts')).status?.deviceCheck);

    far.outlet('hosts/latecomer');
    await lab.addNode('latecomer');

    await lab.eventually(async () => expect(await results('hosts')).toMatchObject({ latecomer: 'On' }));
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
