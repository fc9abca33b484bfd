import { beforeAll, expect, it } from '@jest/globals';
import { pods } from '../../src/api/builtin.js';
import { findCondition } from '../../src/api/conditions.js';
import { DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { fencing, ipmi } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';
import { reboots } from './support/reboots.js';

const lab = useLab({ workloads: false });
const { pool, policy, status, policyStatus } = reboots(lab);
const far = fencing(lab);

const rekindle = async (line: string) => (await lab.rekindle(line.split(' '))).stdout;
const agentCondition = async (name: string) => {
  const condition = findCondition((await status(name)).conditions, 'AgentRunning');
  return condition && `${condition.status}/${condition.reason}`;
};
const untilAgent = (name: string, wanted: string | undefined) =>
  lab.eventually(async () => expect(await agentCondition(name)).toBe(wanted));
const missing = async (name: string) =>
  (await lab.controllers[0].metrics()).match(new RegExp(`^rekindle_node_agent_missing.*"${name}".*`, 'm'))?.[0];

/** A machine whose agent, a process of the lab, has a pod that stands for it. */
async function withAgentPod(name: string) {
  const [machine] = await pool(name, 1);
  const labels = { 'app.kubernetes.io/name': 'rekindle', 'app.kubernetes.io/component': 'agent' };
  await lab.addPod(name, { namespace, node: machine.name, labels });
  await untilAgent(machine.name, 'True/PodReady');
  return machine;
}

beforeAll(() => lab.startController());

it.concurrent('shows and counts a node that never had an agent, but only if a policy selects it', async () => {
  await lab.addNode('fencing-only');
  await lab.addNode('ignored', { labels: { pool: 'never', 'rekindle.dev/ignore': 'true' } });
  const [outside] = await pool('never', 1);
  await lab.addNode('bare', { labels: { pool: 'never' } });

  await untilAgent('bare', 'False/NoReport');

  await lab.eventually(async () =>
    expect(await missing('bare')).toBe('rekindle_node_agent_missing{node="bare",policy="never",reason="NoReport"} 1'),
  );
  expect(await rekindle('status')).toMatch(/^bare +NoAgent +\w+ +Agent: No agent has reported/m);
  expect(await rekindle('explain bare')).not.toContain('Nothing is due');
  for (const name of ['fencing-only', 'ignored', outside.name]) expect(await agentCondition(name)).toBeUndefined();
});

it.concurrent('notices an agent whose pod keeps failing, and its return', async () => {
  const machine = await withAgentPod('crash');
  const setReady = (ready: string) =>
    lab.api.patch(
      pods,
      { namespace, name: 'crash' },
      { metadata: { annotations: { 'lab.rekindle.dev/ready': ready } } },
    );
  await machine.agent.kill();
  await setReady('false');

  await untilAgent(machine.name, 'False/PodNotReady');
  await lab.eventually(async () => expect(await missing(machine.name)).toContain('PodNotReady'));
  expect(await rekindle(`explain ${machine.name}`)).toMatch(/^Agent: .*rekindle-system\/crash is not Ready/m);
  await lab.eventually(async () =>
    expect(findCondition((await status(machine.name)).conditions, 'RebootRequired').status).toBe('Unknown'),
  );

  await setReady('true');
  await untilAgent(machine.name, 'True/PodReady');
  await lab.eventually(async () => expect(await missing(machine.name)).toBeUndefined());
});

it.concurrent('notices an agent whose pod has gone, and believes one that then starts outside a pod', async () => {
  const machine = await withAgentPod('moved');
  await machine.agent.kill();
  await lab.api.delete(pods, { namespace, name: 'moved' });
  await untilAgent(machine.name, 'False/PodGone');

  await machine.agent.launch();

  await untilAgent(machine.name, undefined);
  await lab.eventually(async () =>
    expect(findCondition((await status(machine.name)).conditions, 'RebootRequired').status).toBe('False'),
  );
  const version = async () => (await lab.api.get(nodeReboots, { name: machine.name })).metadata.resourceVersion;
  const settled = await version();
  await consistently(async () => expect(await version()).toBe(settled), 3000);
});

it.concurrent('warns of a policy whose nodes another takes, until its priority is raised', async () => {
  const spec = { nodeSelector: { matchLabels: { tier: 'x', role: 'db' } } };
  const selects = async (name: string) => findCondition((await policyStatus(name)).conditions, 'SelectsNodes')?.reason;
  await policy('databases', spec);
  await lab.eventually(async () => expect(await selects('databases')).toBe('NoNodes'));
  await policy('all-workers', { nodeSelector: { matchLabels: { tier: 'x' } } });
  await lab.addNode('db', { labels: { tier: 'x', role: 'db' } });

  await lab.eventually(async () => expect(await selects('databases')).toBe('Shadowed'));
  expect(await rekindle('status')).toMatch(/^! Policy databases .*all-workers.*spec.priority/m);
  expect(await rekindle('explain db')).toMatch(/^Warning: +Policy databases also selects/m);

  await policy('databases', { ...spec, priority: 1 });
  await lab.eventually(async () => expect(await selects('databases')).toBe('Selected'));
  await lab.eventually(async () => expect(await selects('all-workers')).toBe('NoNodes'));
});

it.concurrent('says what a wrong IPMI password looks like', async () => {
  const machine = await lab.addMachine('bmc', { bmc: true });
  await far.setSecret('ipmi', { '--password': 'not-the-password' });
  await far.createTemplate('ipmi', ipmi(machine));

  expect(await rekindle('fence check ipmi')).toMatch(/^bmc .*plug status.*wrong user name or password/m);
});

it.concurrent('warns in validate of a policy that no node could follow, across files, and still passes', async () => {
  const write = (name: string, spec: object) =>
    lab.workspace.write(
      `${name}.yaml`,
      JSON.stringify({ apiVersion: 'rekindle.dev/v1alpha1', kind: 'RebootPolicy', metadata: { name }, spec }),
    );
  const role = (operator: string) => ({ key: 'role', operator, values: ['db'] });
  const files = [
    write('all-workers', {}),
    write('databases', { nodeSelector: { matchExpressions: [role('In')] } }),
    write('neither', { priority: 1, nodeSelector: { matchExpressions: [role('In'), role('NotIn')] } }),
  ];

  const { code, stdout } = await lab.rekindle(['validate', ...files]);

  expect(stdout).toMatch(/databases.yaml:1: spec.nodeSelector: warning: .* lose all its nodes to all-workers/);
  expect(stdout).toMatch(/neither.yaml:1: spec.nodeSelector: warning: .*no node can match/);
  expect([code, stdout.split('\n').at(-2)]).toEqual([0, 'Checked 3 objects: no faults, 2 warnings.']);
});
