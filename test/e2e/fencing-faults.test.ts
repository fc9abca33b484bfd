import { existsSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import type { Controller } from '../../src/lab/controller.js';
import { refuseNodeUpdates } from './support/admission.js';
import { ALL_TAINTS, fencing, forNode, NO_SCHEDULE, ONE_CYCLE, TIMED_OUT } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);
let controller: Controller;

beforeAll(async () => {
  far.addAgents();
  controller = await lab.startController({ args: ['--log-level', 'debug'] });
});

const isRunning = (pid: string) =>
  existsSync(`/proc/${pid}/stat`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));

describe('nothing is released when the agent', () => {
  it.concurrent.each([
    {
      name: 'fails',
      code: 'echo no such outlet >&2; exit 1',
      want: 'FenceAgentFailed',
      says: 'off exited with 1: no such outlet',
    },
    { name: 'hangs', code: 'sleep 600', want: 'FenceAgentTimedOut', says: 'did not finish within 3s' },
    { name: 'lies', code: 'exit 0', want: 'FenceAgentFailed', says: 'status says that the machine is on' },
    { name: 'floods', code: 'yes flood', want: 'FenceAgentFailed', says: 'wrote more than 1 MiB' },
    { name: 'crashes', code: 'kill -KILL $$', want: 'FenceAgentFailed', says: 'exited with 137' },
  ])('$name', async ({ name, code, want, says }) => {
    const { outlet, fence } = await far.addTarget(name);
    outlet.at('before-off', `sleep 600 & echo $! >>children; ${code}`);

    await fence({ timeout: '3s' });

    const { message } = await far.condition(name, 'Succeeded', `False/${want}`);
    expect(message).toContain(says);
    expect(message.length).toBeLessThan(1000);
    await far.finished(name);
    expect(outlet.calls.filter((call) => call === 'off')).toHaveLength(2);
    expect(await far.outcome(name, outlet)).toEqual({ switches: [], pods: [`${name}-db`], taints: [NO_SCHEDULE] });
    expect(outlet.read('children').trim().split('\n').map(isRunning)).toEqual([false, false]);
  });

  it.concurrent('cannot confirm its off, and the machine is switched on again', async () => {
    const { outlet, fence } = await far.addTarget('unconfirmed');
    outlet.at('before-status', 'exit 1');

    await fence({ timeout: '3s' });

    await far.condition('unconfirmed', 'Succeeded', 'False/FenceAgentFailed');
    outlet.at('before-status');
    await far.condition('unconfirmed', 'PoweredOn', 'True');
    expect([outlet.switches, await far.pods('unconfirmed')]).toEqual([ONE_CYCLE, ['unconfirmed-db']]);
  });
});

describe('retries', () => {
  it.concurrent('keep Succeeded unknown, so that a health check does not move on', async () => {
    const { outlet, fence } = await far.addTarget('flaky');
    outlet.at('before-off', 'if [ ! -e tried ]; then : >tried; exit 1; fi').holdAt('after-off');

    await fence({ timeout: '20s' });

    await lab.waitFor('the second attempt', () => outlet.isHeld);
    await far.condition('flaky', 'Succeeded', 'Unknown/RemediationStarted');
    expect([await far.pods('flaky'), await far.taints('flaky')]).toEqual([['flaky-db'], [NO_SCHEDULE]]);
    outlet.letGo();
    await far.finished('flaky');
    expect(await far.outcome('flaky', outlet)).toEqual({ switches: ONE_CYCLE, pods: [], taints: ALL_TAINTS });
  });

  it.concurrent('of the power-on go on until the machine is on', async () => {
    const { outlet, fence } = await far.addTarget('sleepy');
    outlet.at('before-on', 'exit 0');

    await fence({ retrycount: 1 });

    await far.condition('sleepy', 'Succeeded', 'True');
    await lab.waitFor('three attempts', () => outlet.calls.filter((call) => call === 'on').length >= 3);
    await far.condition('sleepy', 'PoweredOn', 'False/PoweringOn');
    outlet.at('before-on');
    await far.condition('sleepy', 'PoweredOn', 'True');
    expect(outlet.switches).toEqual(ONE_CYCLE);
  });

  it.concurrent('that are stopped end with a watch for an off that lands late', async () => {
    const { outlet, fence } = await far.addTarget('late');
    outlet.at('before-off', 'exit 1');

    await fence({ retrycount: 1, timeout: '20s' });
    await far.condition('late', 'Waiting', 'True/OffUnconfirmed');

    await far.annotate('late', TIMED_OUT);

    await far.condition('late', 'Succeeded', 'False');
    outlet.write('power', 'off');
    await lab.eventually(() => expect(outlet.switches).toEqual(['on']));
    expect(await far.pods('late')).toEqual(['late-db']);
  });
});

describe('bad input switches nothing, deletes nothing and says why', () => {
  const shared = (sharedparameters: Record<string, string>) => ({ sharedparameters });
  it.concurrent.each([
    { name: 'unknown-agent', spec: { agent: 'fence_absent' }, says: 'spec.agent: fence_absent is not installed' },
    { name: 'agent-path', spec: { agent: '../bin/fence_script' }, says: 'spec.agent: must be the bare name' },
    { name: 'no-fence', spec: { agent: 'fence_heuristics_ping' }, says: 'without fencing anything' },
    { name: 'fabric-reboot', spec: { agent: 'fence_fabric' }, says: 'Set --action to off' },
    { name: 'unknown-option', spec: shared({ '--colour': 'red' }), says: 'has no option "--colour"' },
    { name: 'prefix', spec: shared({ '--act': 'status' }), says: 'Did you mean --action?' },
    { name: 'help', spec: shared({ '--help': '' }), says: 'without doing anything' },
    { name: 'action', spec: shared({ '--action': 'status' }), says: '--action: must be reboot or off' },
    { name: 'line-break', spec: shared({ '--ip': 'a\naction=on' }), says: '--ip: holds a line break' },
    { name: 'script', spec: shared({ '--password-script': 'true' }), says: '--allow-fence-option=password_script' },
    { name: 'template', spec: shared({ '--ip': '{{.Zone}}' }), says: 'a template other than {{.NodeName}}' },
    { name: 'negative', spec: { retrycount: -1 }, says: 'spec.retrycount: must not be negative' },
  ])('$name', async ({ name, spec, says }) => {
    const { outlet, fence } = await far.addTarget(name);

    await fence(spec);

    expect((await far.condition(name, 'Succeeded', 'False/InvalidSpec')).message).toContain(says);
    await far.condition(name, 'Processing', 'False');
    expect([outlet.calls, await far.pods(name), await far.taints(name)]).toEqual([[], [`${name}-db`], []]);
  });

  it.concurrent('a node that the options leave out', async () => {
    const [listed] = [await far.addTarget('listed'), await far.addTarget('unlisted')];

    await far.create('unlisted', { ...listed.spec, ...shared({ '--plug': listed.outlet.plug }) });

    const { message } = await far.condition('unlisted', 'Succeeded', 'False/InvalidSpec');
    expect(message).toContain('no option is specific to node unlisted');
    expect([listed.outlet.calls, await far.pods('unlisted')]).toEqual([[], ['unlisted-db']]);
  });

  it.concurrent('no spec at all', async () => {
    await far.addTarget('bare');
    await far.create('bare');
    expect((await far.condition('bare', 'Succeeded', 'False/InvalidSpec')).message).toContain('spec: is missing');
  });

  it.concurrent('a missing Node, also if it joins later', async () => {
    const outlet = far.outlet('newcomer');
    await far.create('newcomer', far.device('newcomer', outlet));
    const { message } = await far.condition('newcomer', 'Succeeded', 'False/RemediationFinishedNodeNotFound');
    expect(message).toBe('There is no Node "newcomer".');

    await lab.addNode('newcomer');
    await far.annotate('newcomer', { touched: 'true' });

    await consistently(async () => expect([outlet.calls, await far.taints('newcomer')]).toEqual([[], []]), 1500);
  });
});

describe('a deletion', () => {
  it.concurrent('before the off ends the agent, and nothing is switched', async () => {
    const { outlet, fence } = await far.addTarget('before');
    outlet.holdAt('before-off');
    await fence({ timeout: '8s' });
    await lab.waitFor('the agent', () => outlet.isHeld);
    const agent = outlet.read('process').trim().split(' ')[1];

    await far.remove('before');

    await lab.eventually(() => expect(isRunning(agent)).toBe(false));
    outlet.letGo();
    await far.gone('before');
    expect(await far.outcome('before', outlet)).toEqual({ switches: [], pods: ['before-db'], taints: [] });
  });

  it.concurrent.each(['after-off', 'after-status'] as const)(
    'at %s releases nothing, and waits for the power',
    async (hook) => {
      const { outlet, fence } = await far.addTarget(hook);
      outlet.holdAt(hook, '[ ! -e held ]');
      await fence({ timeout: '8s' });
      await lab.waitFor('the agent', () => outlet.isHeld);

      await far.remove(hook);

      await far.gone(hook);
      expect(await far.outcome(hook, outlet)).toEqual({ switches: ONE_CYCLE, pods: [`${hook}-db`], taints: [] });
    },
  );

  it.concurrent('during the power-on lifts the taints at once, and lets it finish', async () => {
    const { outlet, fence } = await far.addTarget('during-on');
    outlet.holdAt('before-on');
    await fence();
    await lab.waitFor('the agent', () => outlet.isHeld);

    await far.remove('during-on');

    await lab.eventually(async () => expect(await far.taints('during-on')).toEqual([]));
    expect(await far.get('during-on')).toBeDefined();
    outlet.letGo();
    await far.gone('during-on');
    expect(outlet.switches).toEqual(ONE_CYCLE);
  });

  it.concurrent('gives up on a machine that will not come on, with a warning', async () => {
    const { outlet, fence } = await far.addTarget('stays-off');
    outlet.at('before-on', 'exit 1');
    await fence({ timeout: '3s' });
    await far.condition('stays-off', 'Succeeded', 'True');

    await far.remove('stays-off');

    await far.gone('stays-off');
    await lab.eventually(async () =>
      expect(await far.events('stays-off')).toContainEqual(
        expect.objectContaining({ type: 'Warning', reason: 'PowerOnAbandoned' }),
      ),
    );
  });

  it.concurrent('with the finalizer forced off still ends with the machine on', async () => {
    const { outlet, fence } = await far.addTarget('forced');
    outlet.holdAt('after-off');
    await fence({ timeout: '8s' });
    await lab.waitFor('the agent', () => outlet.isHeld);

    await far.remove('forced');
    await far.patch('forced', { metadata: { finalizers: null } });

    await lab.eventually(async () =>
      expect(await far.outcome('forced', outlet)).toEqual({ switches: ONE_CYCLE, pods: ['forced-db'], taints: [] }),
    );
  });

  it.concurrent('with the finalizer forced off makes way for the next fence of its node', async () => {
    const { outlet, spec, fence } = await far.addTarget('queued');
    outlet.holdAt('after-reboot');
    await fence({ agent: 'fence_blind', timeout: '20s' });
    await lab.waitFor('the agent', () => outlet.isHeld);
    await far.create('queued-next', spec, forNode('queued'));
    await far.condition('queued-next', 'Waiting', 'True/OtherRemediationActive');

    await far.patch('queued', { metadata: { finalizers: null } });
    await far.remove('queued');

    await far.condition('queued-next', 'Succeeded', 'True');
  });

  it.concurrent('works when the Node is gone, timed out or not, and a success stays one', async () => {
    const { outlet, spec, fence } = await far.addTarget('vanished');
    await far.create('vanished-first', spec, { annotations: { ...forNode('vanished').annotations, ...TIMED_OUT } });
    await far.condition('vanished-first', 'Succeeded', 'False/RemediationInterruptedByNHC');
    await fence();
    await far.finished('vanished');

    await lab.api.delete(nodes, { name: 'vanished' });

    await consistently(() => far.condition('vanished', 'Succeeded', 'True'), 500);
    await Promise.all(['vanished', 'vanished-first'].map((name) => far.remove(name).then(() => far.gone(name))));
    expect(outlet.switches).toEqual(ONE_CYCLE);
  });

  it.concurrent('of the Node in mid-fence spares a new Node of that name', async () => {
    const { outlet, fence } = await far.addTarget('replaced');
    outlet.holdAt('after-off');
    await fence({ timeout: '8s' });
    await lab.waitFor('the agent', () => outlet.isHeld);

    await lab.api.delete(nodes, { name: 'replaced' });
    await lab.addNode('replaced');
    outlet.letGo();

    await far.condition('replaced', 'Succeeded', 'False/RemediationFinishedNodeNotFound');
    await far.finished('replaced');
    expect(await far.outcome('replaced', outlet)).toEqual({ switches: ONE_CYCLE, pods: ['replaced-db'], taints: [] });
  });
});

it.concurrent("NodeHealthCheck's time-out stops the fence, switches the machine on and keeps the taint", async () => {
  const { outlet, fence } = await far.addTarget('overdue');
  outlet.holdAt('after-off');
  await fence({ timeout: '8s' });
  await lab.waitFor('the agent', () => outlet.isHeld);

  await far.annotate('overdue', TIMED_OUT);

  await far.condition('overdue', 'Succeeded', 'False/RemediationInterruptedByNHC');
  await far.finished('overdue');
  const left = { switches: ONE_CYCLE, pods: ['overdue-db'], taints: [NO_SCHEDULE] };
  expect(await far.outcome('overdue', outlet)).toEqual(left);
});

describe('Secrets', () => {
  const PASSWORD = 'sw0rd{{fish}}/+&';

  it.concurrent('reach the agent on standard input, and are masked when it echoes them', async () => {
    const { outlet, fence } = await far.addTarget('echo');
    outlet.at('before-off', 'echo "$input"; printf "admin:$password" | base64; exit 1');
    await far.setSecret('echo', { '--password': `${PASSWORD}\n` });

    await fence({ sharedSecretName: 'echo', timeout: '3s' });

    expect((await far.condition('echo', 'Succeeded', 'False')).message).toContain('password=[redacted]');
    await far.finished('echo');
    expect(outlet.read('input')).toContain(`password=${PASSWORD}\n`);
    expect(outlet.read('process')).toMatch(/^0 /);
    const objects = await lab.kubectl(['get', 'events,far,nodes', '-A', '-o', 'yaml']);
    const everything = [objects, controller.log(), await controller.metrics()].join('\n');
    for (const form of ['sw0rd', btoa(`admin:${PASSWORD}`)]) expect(everything).not.toContain(form);
  });

  it.concurrent('that are late delay only their own node', async () => {
    const [waiting, other] = [await far.addTarget('waiting'), await far.addTarget('other')];
    const spec = { agent: 'fence_script', nodeSecretNames: { waiting: 'waiting', other: 'other' } };
    await far.setSecret('other', { '--plug': other.outlet.plug });

    await Promise.all([far.create('waiting', spec), far.create('other', spec)]);

    await far.condition('other', 'Succeeded', 'True');
    const { message } = await far.condition('waiting', 'Waiting', 'True/SecretUnavailable');
    expect(message).toContain('Secret rekindle-system/waiting does not exist');
    await far.setSecret('waiting', { '--plug': waiting.outlet.plug });
    await far.finished('waiting');
    expect(waiting.outlet.switches).toEqual(ONE_CYCLE);
  });

  it.concurrent('are read afresh for each attempt', async () => {
    const { outlet, fence } = await far.addTarget('rotated');
    outlet.holdAt('before-off').at('after-off', '[ "$password" = new ] || exit 1');
    await far.setSecret('rotated', { '--password': 'old' });
    await fence({ sharedSecretName: 'rotated' });
    await lab.waitFor('the agent', () => outlet.isHeld);

    await far.setSecret('rotated', { '--password': 'new' });
    outlet.letGo();

    await far.condition('rotated', 'Succeeded', 'True');
  });

  it.concurrent('that come to name another machine leave the first one on', async () => {
    const [{ outlet }, mistaken] = [await far.addTarget('corrected'), far.outlet('mistaken')];
    mistaken.holdAt('before-off').at('after-off', 'exit 1');
    await far.setSecret('corrected', { '--plug': mistaken.plug });
    await far.create('corrected', {
      agent: 'fence_script',
      nodeSecretNames: { corrected: 'corrected' },
      retryinterval: '0s',
      timeout: '20s',
    });
    await lab.waitFor('the agent', () => mistaken.isHeld);

    await far.setSecret('corrected', { '--plug': outlet.plug });
    mistaken.letGo();

    await far.condition('corrected', 'PoweredOn', 'True');
    expect([mistaken.switches, outlet.switches]).toEqual([ONE_CYCLE, ONE_CYCLE]);
  });
});

it.concurrent('a Node that cannot be written is fenced and switched on, and its taints go when it can', async () => {
  const [untainted, tainted] = [await far.addTarget('untainted'), await far.addTarget('tainted')];
  const refuse = (name: string) => refuseNodeUpdates(lab, name, 'false', { spec: { unschedulable: true } });
  tainted.outlet.holdAt('after-off');
  await tainted.fence();
  await lab.waitFor('the agent', () => tainted.outlet.isHeld);
  const [{ lift }] = await Promise.all([refuse('tainted'), refuse('untainted')]);

  await far.remove('tainted');
  await untainted.fence({ remediationStrategy: 'ResourceDeletion' });

  await far.finished('untainted');
  expect(await far.outcome('untainted', untainted.outlet)).toEqual({ switches: ONE_CYCLE, pods: [], taints: [] });
  await lab.eventually(() => expect(tainted.outlet.switches).toEqual(ONE_CYCLE));
  await lab.eventually(async () =>
    expect((await far.events('tainted')).map(({ reason }) => reason)).toContain('TaintsRefused'),
  );
  await lift();
  await lab.eventually(async () => expect(await far.taints('tainted')).toEqual([]));
});

it.concurrent(
  'no write to the Node, which a dead webhook may hold for long, comes between readings of its Lease',
  async () => {
    const { fence } = await far.addTarget('listened', { ready: 'True' });
    await refuseNodeUpdates(lab, 'listened', 'false', { spec: { unschedulable: true } });

    await fence({ remediationStrategy: 'ResourceDeletion' });

    await far.condition('listened', 'Succeeded', 'True');
    const own = (await lab.requests()).filter(({ name }) => name === 'listened');
    const fencedAt = Date.parse((await far.get('listened'))!.status!.fencing!.fencedAt!);
    const readings = own.filter(({ resource, at }) => resource === 'leases' && at < fencedAt).map(({ at }) => at);
    const writes = own.filter(({ resource, verb }) => resource === 'nodes' && verb === 'patch');
    expect(writes.length).toBeGreaterThan(0);
    expect(writes.filter(({ at }) => at > readings[0] && at < readings.at(-1)!)).toEqual([]);
  },
);
