import { beforeAll, describe, expect, it } from '@jest/globals';
import { HOUR } from '../../src/utils/duration.js';
import { fencing } from './support/fencing.js';
import { health } from './support/health.js';
import { consistently, useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const [far, hp] = [fencing(lab), health(lab)];
const LONG = { timeoutMs: 150_000 };
const AGENT = { agent: { args: ['--allow-unit', 'containerd.service'] } };
const RESTART = { type: 'Restart', unit: 'containerd.service', timeout: '4s' };
const [REBOOT, FENCE] = ['Reboot', 'Fence'].map((type) => ({ type, timeout: '4s' }));

const ill = (repairs: object[], more = {}) => ({
  maxUnhealthy: 20,
  conditions: [{ type: 'RuntimeUnhealthy', status: 'True', for: '1s', repairs, ...more }],
});
const restarts = ({ systemctlCalls }) => systemctlCalls.filter((args) => args.includes('restart')).length;
const rebootPolicy = (name: string, spec = {}) =>
  lab.apply({
    ...{ apiVersion: 'rekindle.dev/v1alpha1', kind: 'RebootPolicy', metadata: { name } },
    spec: { nodeSelector: { matchLabels: { pool: name } }, ...spec },
  });
const agentOf = (name: string) => lab.waitFor('its agent', async () => (await hp.statusOf(name)).agent, LONG);

beforeAll(async () => {
  far.addAgents();
  await lab.startController();
});

describe('an ill node', () => {
  it.concurrent('climbs its whole ladder with no RebootPolicy, and is quarantined until its release', async () => {
    const [machine] = await hp.addPool('worst', 1, ill([RESTART, REBOOT, FENCE]), AGENT);
    await Promise.all([agentOf(machine.name), lab.addPod('worst-db', { node: machine.name })]);

    await hp.report(machine.name, 'RuntimeUnhealthy', 'True');

    await lab.waitFor('the quarantine', () => hp.statusOf(machine.name), {
      until: ({ phase }) => phase === 'Quarantined',
      ...LONG,
    });
    expect(restarts(machine)).toBe(1);
    expect(machine.events()).toEqual(['reboot-command', 'boot', 'power-off', 'power-on', 'boot']);
    await lab.eventually(async () => expect((await lab.node(machine.name)).spec.unschedulable).toBe(true));
    expect(await far.pods(machine.name)).toEqual([]);

    await hp.report(machine.name, 'RuntimeUnhealthy', 'False');
    const [status, explained] = [await lab.rekindle(['status']), await lab.rekindle(['explain', machine.name])];
    expect(status.stdout).toMatch(/worst-0 +Quarantined/);
    expect(explained.stdout).toMatch(/still holds\s+after\s+all\s+its\s+repairs[^]*rekindle release worst-0/);
    expect((await lab.rekindle(['release', machine.name])).stdout).toContain('its repairs are forgotten');

    await lab.eventually(async () => expect((await lab.node(machine.name)).spec.unschedulable).toBeUndefined());
    await lab.eventually(async () =>
      expect([await hp.fencesOf(machine.name), await far.taints(machine.name)]).toEqual([[], []]),
    );
  });

  it.concurrent('gets no more than the restart that cures it', async () => {
    await rebootPolicy('cured');
    const [machine] = await hp.addPool('cured', 1, ill([{ ...RESTART, timeout: '15s' }, REBOOT]), AGENT);
    await agentOf(machine.name);

    await hp.report(machine.name, 'RuntimeUnhealthy', 'True');
    await lab.waitFor('the restart', () => restarts(machine), LONG);
    await hp.report(machine.name, 'RuntimeUnhealthy', 'False');

    const status = await lab.waitFor('the end', () => hp.statusOf(machine.name), {
      until: ({ health }) => !health.illness,
      ...LONG,
    });
    expect([machine.events(), status.history]).toMatchObject([
      [],
      [{ type: 'Apply', outcome: 'Succeeded', repair: true }],
    ]);
  });

  it.concurrent('skips a unit that its agent does not allow', async () => {
    await rebootPolicy('barred');
    const [machine] = await hp.addPool(
      'barred',
      1,
      ill([
        { ...RESTART, unit: 'sshd' },
        { ...REBOOT, timeout: '1h' },
      ]),
      AGENT,
    );
    await agentOf(machine.name);

    await hp.report(machine.name, 'RuntimeUnhealthy', 'True');

    await lab.waitFor('the reboot', () => machine.events().includes('boot'), LONG);
    await lab.eventually(async () => {
      const skipped = (await far.events(machine.name)).find(({ reason }) => reason === 'RepairSkipped');
      expect([restarts(machine), skipped.message]).toEqual([0, "sshd is not in the agent's --allow-unit"]);
    });
  });

  it.concurrent('waits out a freeze, unless its condition ignores the schedule', async () => {
    await rebootPolicy('frozen', { schedule: { freezes: [{ from: '2000-01-01', until: '2099-01-01' }] } });
    const repairs = [{ ...REBOOT, timeout: '1h' }];
    const [machine] = await hp.addPool('frozen', 1, ill(repairs), AGENT);
    await agentOf(machine.name);

    await hp.report(machine.name, 'RuntimeUnhealthy', 'True');

    await lab.waitFor('the freeze', () => hp.statusOf(machine.name), {
      until: ({ waitingFor }) => waitingFor?.[0].reason === 'Freeze',
      ...LONG,
    });
    expect(machine.events()).toEqual([]);
    await hp.setPolicy('frozen', ill(repairs, { ignoreSchedule: true }));
    await lab.waitFor('the reboot', () => machine.events().includes('boot'), LONG);
  });

  it.concurrent('is left alone once the reporter of its condition has gone silent', async () => {
    const [machine] = await hp.addPool('stale', 1, ill([FENCE]));

    await hp.report(machine.name, 'RuntimeUnhealthy', 'True', Date.now() - HOUR);

    await hp.waitsFor(machine.name, 'StaleCondition');
    await consistently(() => expect(machine.events()).toEqual([]), 30_000);
  });
});
