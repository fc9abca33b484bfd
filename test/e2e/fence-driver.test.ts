import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { projectPath } from '../../src/lab/project.js';
import { scriptedAgent } from '../support/scripted-fence-agent.js';
import { fencing, ONE_CYCLE } from './support/fencing.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);
const MAX_PROCESSES = 4;

/** An agent on the real common library. A plug is an outlet's folder, and its first `on` fails if it holds `jam`. */
const PDU = `#!/usr/bin/python3
import os, sys
sys.path.append("/usr/share/fence")
from fencing import *

def get(_, options):
    return open(options["--plug"] + "/power").read().strip()

def switch(_, options):
    plug, action = options["--plug"], options["--action"]
    if action == "on" and os.path.exists(plug + "/jam"):
        os.remove(plug + "/jam")
        sys.exit(1)
    open(plug + "/power", "w").write(action)
    open(plug + "/switches", "a").write(action + "\\n")

names = ["port", "no_password"]
options = check_input(names, process_input(names))
show_docs(options, {"shortdesc": "PDU", "longdesc": "PDU", "vendorurl": ""})
sys.exit(fence_action(None, options, switch, get))
`;

const withOption = (xml: string) => scriptedAgent().replace('</parameters>', `${xml}</parameters>`);

beforeAll(async () => {
  far.addAgents();
  lab.addProgram('fence_pdu', PDU);
  for (const name of ['fence_virsh', 'fence_kdump']) lab.addProgram(name, scriptedAgent());
  lab.addProgram(
    'fence_azure_arm',
    withOption('<parameter name="network_fencing"><content type="boolean"/></parameter>'),
  );
  lab.addProgram(
    'fence_wti',
    withOption('<parameter name="telnet_path"><content default="/absent/telnet"/></parameter>'),
  );
  await lab.startController({ env: { REKINDLE_MAX_FENCE_PROCESSES: String(MAX_PROCESSES), NODE_IP: '192.0.2.1' } });
});

it('runs no more agents at once than it may, and gives each machine one cycle', async () => {
  const names = Array.from({ length: 12 }, (_, n) => `crowd-${n}`);
  const targets = await Promise.all(names.map((name) => far.addTarget(name)));
  const log = lab.workspace.write('crowd.log', '');
  for (const { outlet } of targets) {
    for (const action of ['off', 'on'] as const)
      outlet.at(`before-${action}`, `echo 1 >>${log}; sleep 0.5; echo -1 >>${log}`);
  }

  await Promise.all(targets.map(({ fence }) => fence({ remediationStrategy: 'ResourceDeletion' })));
  for (const name of names) await far.finished(name);

  let running = 0;
  const counts = readFileSync(log, 'utf8')
    .split('\n')
    .map((change) => (running += Number(change)));
  expect(Math.max(...counts)).toBeLessThanOrEqual(MAX_PROCESSES);
  expect(targets.map(({ outlet }) => outlet.switches)).toEqual(names.map(() => ONE_CYCLE));
});

it('fences a node and checks a device while the `off` of another hangs', async () => {
  const [hung, other, checked] = await Promise.all(['hung', 'other', 'checked'].map((name) => far.addTarget(name)));
  hung.outlet.holdAt('before-off');
  await hung.fence({ timeout: '10m' });
  await lab.waitFor('the off to hang', () => hung.outlet.isHeld);
  try {
    await other.fence();
    await far.createTemplate('checked', checked.spec);

    await far.finished('other');
    await lab.waitFor('the check', async () => (await far.template('checked')).status?.deviceCheck?.nodes?.checked);
  } finally {
    hung.outlet.letGo();
  }
  await far.finished('hung');
  expect([hung.outlet.switches, other.outlet.switches]).toEqual([ONE_CYCLE, ONE_CYCLE]);
});

it('refuses the two nodes that have one address, and fences the third', async () => {
  const [left, , single] = await Promise.all(['left', 'right', 'single'].map((name) => far.addTarget(name)));
  const nodeparameters = { '--plug': { left: left.outlet.plug, right: left.outlet.plug, single: single.outlet.plug } };

  await Promise.all([left.fence({ nodeparameters }), single.fence({ nodeparameters })]);

  await Promise.all([far.finished('left'), far.finished('single')]);
  expect([left.outlet.calls, single.outlet.switches]).toEqual([[], ONE_CYCLE]);
  expect((await far.condition('left', 'Succeeded', 'False/InvalidSpec')).message).toContain('nodes left and right');
});

it('`validate` names the nodes that have one address, and not the address', async () => {
  const spec = {
    agent: 'fence_ipmilan',
    sharedSecretName: 'login',
    nodeparameters: { '--ip': { a: 'bmc-7', b: 'BMC-7' } },
  };
  const template = {
    ...{ apiVersion: 'fence-agents-remediation.medik8s.io/v1alpha1', kind: 'FenceAgentsRemediationTemplate' },
    ...{ metadata: { name: 'one-address' }, spec: { template: { spec } } },
  };
  const { code, stdout } = await lab.rekindle(['validate', lab.workspace.write('one.yaml', JSON.stringify(template))]);
  expect([code, stdout]).toEqual([1, expect.stringContaining('nodes a and b have the same address')]);
  expect(stdout).not.toMatch(/bmc-7/i);
});

it('switches on each of two plugs, though the first `on` of the second fails', async () => {
  const { outlet, fence } = await far.addTarget('two-feeds');
  const second = far.outlet('second-feed');
  second.write('jam', '');

  await fence({ agent: 'fence_pdu', nodeparameters: { '--plug': { 'two-feeds': `${outlet.plug},${second.plug}` } } });

  await far.condition('two-feeds', 'PoweredOn', 'True');
  expect([outlet.switches, second.switches, existsSync(`${second.plug}/jam`)]).toEqual([ONE_CYCLE, ONE_CYCLE, false]);
});

it('does not resume a virtual machine that may be suspended', async () => {
  const { outlet, fence } = await far.addTarget('suspended');
  outlet.write('power', 'off');

  await fence({ agent: 'fence_virsh' });

  await far.finished('suspended');
  expect(await far.outcome('suspended', outlet)).toMatchObject({ switches: [], pods: [] });
});

it('does not reconnect a machine whose network was cut', async () => {
  const { outlet, fence } = await far.addTarget('cut-off');

  await fence({ agent: 'fence_azure_arm', sharedparameters: { '--network-fencing': '' } });

  await far.finished('cut-off');
  expect(await far.outcome('cut-off', outlet)).toMatchObject({ switches: ['off'], pods: [] });
});

it.each([
  { name: 'wti', says: 'needs /absent/telnet, which is not installed' },
  { name: 'kdump', says: 'hostNetwork' },
])('refuses fence_$name with the cause, and goes on to a fallback', async ({ name, says }) => {
  const agent = `fence_${name}`;
  const [alone, helped] = await Promise.all([far.addTarget(name), far.addTarget(`${name}-helped`)]);
  const pdu = far.outlet(`${name}-pdu`);

  await alone.fence({ agent });
  await helped.fence({ agent, fallbacks: [{ devices: [far.device(`${name}-helped`, pdu)] }] });

  await Promise.all([far.finished(name), far.finished(`${name}-helped`)]);
  expect([alone.outlet.calls, helped.outlet.calls, pdu.switches]).toEqual([[], [], ONE_CYCLE]);
  expect((await far.condition(name, 'Succeeded', 'False/InvalidSpec')).message).toContain(says);
});

it("the controller's pod can write where agents keep their tokens", () => {
  const [deployment] = parseAllDocuments(readFileSync(projectPath('config/default/controller.yaml'), 'utf8'));
  const { containers, volumes } = deployment.toJS().spec.template.spec;
  const mount = containers[0].volumeMounts.find(({ mountPath }) => mountPath === '/run/fence-agents');
  expect(volumes).toContainEqual({ name: mount?.name, emptyDir: expect.anything() });
});

it('an agent ends at its time-out while the controller is stopped', async () => {
  const { outlet, fence } = await far.addTarget('frozen');
  const [controller] = lab.controllers;
  // The agent does the stopping, so that no busy machine lets the controller's own timer come first.
  outlet.at('before-off', `rm before-off; kill -STOP ${controller.pid}; sleep 300 & echo $! >child; wait`);
  try {
    await fence({ timeout: '3s' });
    const child = await lab.waitFor('the agent to start', () => outlet.read('child').trim());

    await lab.waitFor('the agent to end', () => !existsSync(`/proc/${child}/cwd`));
    expect(outlet.switches).toEqual([]);
  } finally {
    process.kill(controller.pid, 'SIGCONT');
  }
});
