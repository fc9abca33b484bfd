import { beforeAll, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { remediations } from '../../src/api/fencing-vocabulary.js';
import { rebootPolicies } from '../../src/api/reboot-resources.js';
import { list } from '../../src/kube/list.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { LabPrometheus } from '../rigs/prometheus.js';
import { BMC_PASSWORD, consistently, IPMI_OPTIONS, useLab } from './support/lab.js';
import { ONE_REBOOT, reboots } from './support/reboots.js';

// With no controller manager, each test says itself when Kubernetes notices that a node is down.
const lab = useLab({ workloads: false, nodeMonitorGraceSeconds: 10 });
const { pool, status, policyStatus, reasons, lease, until, untilWaiting, untilDone, untilUnmarked, setSpec } =
  reboots(lab);

beforeAll(() => lab.startController());

const annotatePolicy = (name: string, annotations: object) =>
  lab.api.patch(rebootPolicies, { name }, { metadata: { annotations } });

async function queueUp(...machines: Machine[]) {
  for (const machine of machines) {
    machine.requireReboot('linux-image');
    await lab.waitFor(`${machine.name} to be due`, async () => (await status(machine.name)).dueSince);
  }
}

async function goesDownForGood(machine: Machine) {
  await lab.waitFor(`${machine.name} to go down`, () => machine.state !== 'running');
  await lab.setNodeReady(machine.name, 'Unknown');
}

function template(name: string, machine: Machine) {
  const spec = {
    agent: 'fence_ipmilan',
    sharedparameters: { ...IPMI_OPTIONS, '--password': BMC_PASSWORD },
    nodeparameters: { '--ipport': { [machine.name]: String(machine.bmc.port) } },
  };
  const metadata = { name, namespace: 'rekindle-system' };
  return {
    apiVersion: remediations.apiVersion,
    kind: 'FenceAgentsRemediationTemplate',
    metadata,
    spec: { template: { spec } },
  };
}

it.concurrent('frees the slot of a Node that is deleted in mid-reboot, and a new Node inherits nothing', async () => {
  const [gone, next] = await pool('gone', 2);
  gone.holdBoot();
  await queueUp(gone, next);
  await goesDownForGood(gone);
  expect(await untilWaiting(next.name, 'Budget')).toContain('gone-0 (in progress)');

  await lab.api.delete(nodes, { name: gone.name });

  await untilDone(next.name);
  await lab.addNode(gone.name, { labels: { pool: 'gone' } });
  const { history, work, dueSince } = await until(gone.name, { phase: 'Idle' });
  // The clean reboot since has ended the row of failures.
  expect([history, work, dueSince, (await policyStatus('gone')).failures]).toEqual([
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
  await untilUnmarked(gone.name);
});

it.concurrent('lets a node that stays down keep its slot, and cleans it up when it returns late', async () => {
  const [down, next] = await pool('down', 2, { rebootTimeout: '3s' });
  down.holdBoot();
  await queueUp(down, next);
  await goesDownForGood(down);

  await until(down.name, { phase: 'Failed', failure: { reason: 'RebootTimedOut' } });
  await consistently(async () => expect([await reasons(next.name), next.events()]).toEqual([['Budget'], []]), 3000);
  expect([(await lab.node(down.name)).spec?.unschedulable, await lease(down.name)]).toEqual([true, undefined]);

  down.releaseBoot();
  expect((await untilDone(down.name)).history).toMatchObject([
    { reason: 'RebootTimedOut' },
    { reason: 'ReturnedLate' },
  ]);
  await untilUnmarked(down.name);
  await untilDone(next.name);
});

it.concurrent('moves on after lockTtl, halts at maxFailures whatever becomes of the nodes, and resumes', async () => {
  const [first, second, third] = await pool('ttl', 3, { lockTtl: '2s' });
  for (const machine of [first, second]) machine.holdBoot();
  await queueUp(first, second, third);
  await goesDownForGood(first);
  await goesDownForGood(second);

  expect(await untilWaiting(third.name, 'Halted')).toContain('ttl');
  for (const { name } of [first, second]) await lab.api.delete(nodes, { name });
  await lab.eventually(async () => expect(await policyStatus('ttl')).toMatchObject({ nodes: 1, unavailable: 0 }));
  await lab.eventually(async () => expect(await reasons(third.name)).toEqual(['Halted']));
  await consistently(async () => expect([await reasons(third.name), third.events()]).toEqual([['Halted'], []]), 2000);
  expect((await policyStatus('ttl')).failures?.map(({ node }) => node)).toEqual([first.name, second.name]);
  expect(lab.controllers[0].log()).toMatch(/ttl-0.*LockExpired/);

  await annotatePolicy('ttl', { 'rekindle.dev/resume': '1' });
  await untilDone(third.name);
});

it.concurrent('keeps a manual pause past every time limit, and frees a slot that a person unlocks', async () => {
  const [dead, next] = await pool('pause', 2, { rebootTimeout: '1s', maxFailures: 0 });
  dead.holdBoot();
  await queueUp(dead, next);
  await goesDownForGood(dead);
  await until(dead.name, { phase: 'Failed', downSince: expect.any(String) });
  await annotatePolicy('pause', { 'rekindle.dev/paused': 'true' });
  await untilWaiting(next.name, 'Paused');

  await setSpec(dead.name, { unlockedAt: new Date().toISOString() });
  await untilUnmarked(dead.name);
  await lab.eventually(async () => expect(await reasons(next.name)).toEqual(['Paused']));
  await lab.api.patch(rebootPolicies, { name: 'pause' }, { spec: { lockTtl: '1ms' } });
  await consistently(() => expect(next.events()).toEqual([]), 3000);

  await lab.api.patch(rebootPolicies, { name: 'pause' }, { spec: { lockTtl: '0s', rebootTimeout: '30m' } });
  await annotatePolicy('pause', { 'rekindle.dev/paused': null });
  await untilDone(next.name);
});

it.concurrent('undoes a failed reboot command and frees the slot; one that did nothing is no reboot', async () => {
  const [failing, idle] = await pool('command', 2);
  failing.onRebootCommand = 'fail';
  idle.onRebootCommand = 'ignore';
  await queueUp(failing);

  const { failure } = await until(failing.name, { phase: 'Failed' });
  expect(failure).toMatchObject({ reason: 'RebootCommandFailed', message: expect.stringContaining('Access denied') });
  await untilUnmarked(failing.name);
  await lab.api.patch(rebootPolicies, { name: 'command' }, { spec: { rebootTimeout: '2s' } });
  await queueUp(idle);
  await until(idle.name, { phase: 'Failed', failure: { reason: 'RebootTimedOut' }, work: { step: 'Ordered' } });
  await lab.eventually(() =>
    expect([failing.events(), idle.events()]).toEqual([['reboot-command'], ['reboot-command']]),
  );
  expect((await policyStatus('command')).haltedAt).toBeDefined();
});

it.concurrent('drains nothing for an agent that does not answer, backs off, and lets the next node go', async () => {
  const [silent, next] = await pool('silent', 2);
  await lab.addPod('silent-web', { node: silent.name });
  await setSpec(silent.name, { hold: true });
  await queueUp(silent);
  await silent.agent.kill();
  await setSpec(silent.name, { hold: false });
  await until(silent.name, { work: { step: 'Confirming' } });
  await queueUp(next);

  await untilDone(next.name);
  expect(await status(silent.name)).toMatchObject({
    phase: 'Pending',
    backOff: { reason: 'AgentSilent', attempts: 1 },
  });
  expect([await lab.podsOn(silent.name), (await policyStatus('silent')).failures]).toEqual([
    [expect.anything()],
    undefined,
  ]);
});

it.concurrent(
  'escalates a hung reboot to exactly one power cycle, and deletes the remediation afterwards',
  async () => {
    const [hung] = await pool(
      'hung',
      1,
      { rebootTimeout: '5s', escalation: { fenceTemplate: { name: 'hung' } } },
      { bmc: true },
    );
    hung.onRebootCommand = 'hang';
    await queueUp(hung);
    await untilWaiting(hung.name, 'PolicyInvalid');
    await lab.apply(template('hung', hung));
    await goesDownForGood(hung);

    const { history } = await untilDone(hung.name);
    expect(hung.events()).toEqual(['reboot-command', 'power-off', 'power-on', 'boot']);
    expect(history?.map(({ type, outcome }) => `${type} ${outcome}`)).toEqual([
      'Reboot Failed',
      'Fence Succeeded',
      'Reboot Succeeded',
    ]);
    expect((await list(lab.api, remediations)).filter(({ metadata }) => metadata.name.startsWith('hung'))).toEqual([]);
    await untilUnmarked(hung.name);
    expect((await policyStatus('hung')).failures).toHaveLength(1);
  },
);

it.concurrent('counts a node that is being fenced against the budget', async () => {
  const [fenced, next] = await pool('shared', 2, {}, { bmc: true });
  const { metadata, spec } = template(fenced.name, fenced);
  fenced.holdBoot();
  fenced.crash();
  await lab.api.create(remediations, { metadata, spec: spec.template.spec });
  await until(fenced.name, { phase: 'Fencing' });
  await queueUp(next);

  expect(await untilWaiting(next.name, 'Budget')).toContain('shared-0 (being fenced)');
  await lab.waitFor('the power to be back', () => fenced.events().includes('power-on'));
  await consistently(() => expect(next.events()).toEqual([]), 2000);
  fenced.releaseBoot();
  await untilDone(next.name);
});

it.concurrent('asks a real Prometheus before the start and for verify, but not in between', async () => {
  const alert = { alert: 'DiskFull', expr: 'vector(1)' };
  const watchdog = { alert: 'Watchdog', expr: 'vector(1)' };
  const prometheus = await LabPrometheus.start(lab.workspace, { rules: [alert, watchdog] });
  await lab.waitFor('the alerts', async () => (await prometheus.query('ALERTS')).length === 2);
  const [machine] = await pool('alerts', 1, {
    blockers: { prometheus: { url: prometheus.url, alertFilterRegexp: '^Watchdog$' } },
    gates: { beforeDrain: ['go'] },
    verify: { queries: ['storage_health == 0'], timeout: '2s' },
  });
  await queueUp(machine);
  expect(await untilWaiting(machine.name, 'Prometheus')).toMatch(/^(?!.*Watchdog).*DiskFull/);

  await prometheus.configure({ rules: [watchdog] });
  await untilWaiting(machine.name, 'Gate');
  await prometheus.configure({ rules: [alert] });
  await lab.waitFor('the alert', async () => (await prometheus.query('ALERTS{alertname="DiskFull"}')).length);
  await lab.api.patch(nodes, { name: machine.name }, { metadata: { annotations: { 'gate.rekindle.dev/go': 'done' } } });

  const { failure } = await until(machine.name, { phase: 'Failed', work: { step: 'Verifying' } });
  expect(failure).toMatchObject({ reason: 'VerifyTimedOut', message: expect.stringContaining('storage_health == 0') });
  await prometheus.configure({ rules: [{ record: 'storage_health', expr: 'vector(0)' }] });
  await untilDone(machine.name);
  expect(machine.events()).toEqual(ONE_REBOOT);

  await prometheus.daemon.kill();
  await queueUp(machine);
  expect(await untilWaiting(machine.name, 'Prometheus')).toMatch(/refused|ECONNREFUSED/i);
  expect(machine.events()).toEqual(ONE_REBOOT);
});
