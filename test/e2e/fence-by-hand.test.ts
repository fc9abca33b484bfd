import { readFileSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { nodes } from '../../src/api/builtin.js';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { list } from '../../src/kube/list.js';
import { projectPath } from '../../src/lab/project.js';
import { fencing, ONE_CYCLE } from './support/fencing.js';
import { useLab } from './support/lab.js';
import { reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const [far, rb] = [fencing(lab), reboots(lab)];

beforeAll(async () => {
  far.addAgents();
  // As the chart installs it with the agent off.
  const roles = parse(readFileSync(projectPath('charts/rekindle/generated/rules.yaml'), 'utf8'));
  const patch = JSON.stringify({ rules: roles.controllerWithoutDrain.cluster });
  await lab.kubectl(['patch', 'clusterrole', 'rekindle-controller', '--type=merge', '-p', patch]);
  await lab.startController({ args: ['--drain=false', '--max-fences-per-node=1'] });
});

async function rekindle(line: string) {
  const { code, stdout, stderr } = await lab.rekindle(line.split(' '));
  return { code, text: (stdout || stderr).replaceAll(/\s+/g, ' ') };
}

const said = (code: number, words: string) => ({ code, text: expect.stringMatching(words) });

async function addMachine(name: string) {
  const machine = await lab.addMachine(name);
  const outlet = far.outlet(name, machine.powerCommand);
  await lab.addPod(`${name}-db`, { node: name });
  await far.createTemplate(name, far.device(name, outlet));
  return { machine, outlet };
}

const untilClean = (name: string) =>
  lab.eventually(async () => {
    const own = (await list(lab.api, remediations)).filter(({ metadata }) => metadata.name.startsWith(name));
    expect([own, await far.taints(name)]).toEqual([[], []]);
  });

it.concurrent('fences once, however often it is asked, and cleans up when the node is back', async () => {
  const { machine, outlet } = await addMachine('hung');
  machine.crash();
  expect([await rekindle('fence now hung'), outlet.switches]).toEqual([said(1, '--yes'), []]);
  outlet.holdAt('before-on');

  expect(await rekindle('fence now hung --yes')).toEqual(said(0, 'hung: being fenced by'));
  expect(await rekindle('fence now hung --yes')).toEqual(said(0, 'already being fenced'));
  expect(await rekindle('fence power-on hung --yes')).toEqual(said(1, 'still at work'));
  outlet.letGo();

  await untilClean('hung');
  expect([outlet.switches, await far.pods('hung')]).toEqual([ONE_CYCLE, []]);
});

it.concurrent(
  'leaves a machine off, and switches it on though the node has had its share of fences',
  async () => {
    const { outlet } = await addMachine('burnt');
    expect(await rekindle('fence power-on burnt --yes')).toEqual(said(0, 'it is Ready'));

    expect(await rekindle('fence now burnt --leave-off --wait --yes')).toEqual(
      said(0, 'off, and .*fence power-on burnt'),
    );
    expect([outlet.switches, await far.pods('burnt')]).toEqual([['off'], []]);

    expect(await rekindle('fence power-on burnt --yes')).toEqual(said(0, 'back, on a new boot'));
    await untilClean('burnt');
    expect(outlet.switches).toEqual(ONE_CYCLE);
  },
  200_000,
);

it.concurrent('warns before it fences a node that is in maintenance', async () => {
  const { spec } = await far.addTarget('opened');
  await far.createTemplate('opened', spec);
  await lab.kubectl(['annotate', 'node', 'opened', 'rekindle.dev/in-maintenance=2026-01-01T00:00:00Z']);
  expect(await rekindle('fence now opened')).toEqual(said(1, 'somebody\\s+may\\s+be\\s+working'));
});

it.concurrent('does not power-cycle a machine that is on in order to switch it on', async () => {
  const { outlet, spec } = await far.addTarget('cut-off');
  await far.createTemplate('cut-off', spec);
  expect(await rekindle('fence power-on cut-off --yes')).toEqual(said(1, 'The machine is on'));
  expect([outlet.switches, await far.pods('cut-off')]).toEqual([[], ['cut-off-db']]);
});

it.concurrent('checks and fences only the nodes that a nodeSelector selects', async () => {
  await far.addTarget('blade-in', { labels: { chassis: 'c1' } });
  const { outlet } = await far.addTarget('blade-out');
  const sharedparameters = { '--plug': outlet.plug.replace('blade-out', '{{.NodeName}}') };
  const nodeSelector = { matchLabels: { chassis: 'c1' } };
  await far.createTemplate('chassis', { agent: 'fence_script', sharedparameters }, { nodeSelector });
  const untilChecked = (names: string[]) =>
    lab.eventually(async () => {
      expect(Object.keys((await far.template('chassis')).status?.deviceCheck?.nodes ?? {})).toEqual(names);
    });
  await untilChecked(['blade-in']);
  expect(await rekindle('fence now blade-out --template chassis --yes')).toEqual(said(1, 'is not covered'));

  await lab.api.patch(nodes, { name: 'blade-out' }, { metadata: { labels: nodeSelector.matchLabels } });
  await untilChecked(['blade-in', 'blade-out']);
  await far.createTemplate('second', far.device('blade-out', outlet));
  expect(await rekindle('fence now blade-out --yes')).toEqual(said(1, 'several templates cover.*--template'));
  expect(outlet.switches).toEqual([]);
});

it.concurrent('refuses a drill without the right to drain, and names the chart value', async () => {
  const { outlet } = await addMachine('undrained');
  await rb.until('undrained', { phase: 'Idle' });
  expect(await rekindle('fence drill undrained --yes')).toEqual(said(1, 'refused.*controller.allowDrain'));
  expect([outlet.switches, await far.pods('undrained')]).toEqual([[], ['undrained-db']]);
});
