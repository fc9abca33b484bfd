import { beforeAll, describe, expect, it } from '@jest/globals';
import { FAR_LEASE_NAME } from '../../src/api/fencing-vocabulary.js';
import { leases } from '../../src/kube/lease.js';
import { toMicroTimestamp } from '../../src/utils/timestamp.js';
import { scriptedAgent } from '../support/scripted-fence-agent.js';
import { ALL_TAINTS, fencing, NO_SCHEDULE, ONE_CYCLE } from './support/fencing.js';
import { consistently, useLab } from './support/lab.js';

// What happens when a device, a Lease or a clock does not tell the truth.

const lab = useLab({ workloads: false });
const far = fencing(lab);
const CYCLE = { sharedparameters: { '--method': 'cycle' } };

beforeAll(async () => {
  far.addAgents();
  lab.addProgram('fence_vmware_rest', scriptedAgent());
  await lab.startController();
});

describe("an agent's own cycle", () => {
  it.concurrent('that lands and then fails is not repeated, by a retry or by a fallback', async () => {
    const [{ outlet, fence }, pdu] = [await far.addTarget('cycled'), far.outlet('cycled-pdu')];
    outlet.at('after-reboot', 'exit 1');

    await fence({ ...CYCLE, retrycount: 3, timeout: '5s', fallbacks: [{ devices: [far.device('cycled', pdu)] }] });

    await far.finished('cycled');
    expect(await far.outcome('cycled', outlet)).toEqual({
      ...{ switches: ONE_CYCLE, pods: ['cycled-db'] },
      taints: [NO_SCHEDULE],
    });
    expect(pdu.calls).toEqual([]);
    expect((await far.condition('cycled', 'Succeeded', 'False/FenceAgentFailed')).message).toContain(
      'does not repeat it',
    );
  });

  it.concurrent('is not spent on a device that does not answer, so the fallback is still tried', async () => {
    const [{ outlet, fence }, pdu] = [await far.addTarget('deaf'), far.outlet('deaf-pdu')];
    outlet.breakDown();

    await fence({ ...CYCLE, fallbacks: [{ devices: [far.device('deaf', pdu)] }] });

    await far.finished('deaf');
    expect([outlet.calls, pdu.switches, await far.pods('deaf')]).toEqual([['status', 'status'], ONE_CYCLE, []]);
  });

  it.concurrent.each([
    { name: 'self-booted', ends: 'exit 1', want: 'False/FenceAgentFailed' },
    { name: 'quick-booted', ends: 'exit 0', want: 'False/NodeStillRunning' },
  ])('releases nothing from a node that has booted again: $ends', async ({ name, ends, want }) => {
    const { outlet, fence } = await far.addTarget(name);
    await far.setBootId(name, 'first');
    outlet.holdAt('before-reboot').at('after-reboot', ends);
    await fence({ ...CYCLE, retryinterval: '3s' });
    await lab.waitFor('the agent', () => outlet.isHeld);

    await far.setBootId(name, 'second');
    await lab.setNodeReady(name, 'False');
    outlet.letGo();

    expect(await far.outcomeOf(name)).toBe(want);
    expect([await far.pods(name), await far.taints(name)]).toEqual([[`${name}-db`], [NO_SCHEDULE]]);
  });
});

it.concurrent('a machine that stops only after the last attempt has failed is released all the same', async () => {
  const { outlet, fence } = await far.addTarget('stopping');
  outlet.breakDown('Failed: Unable to obtain correct plug status');
  await fence({ timeout: '15s' });
  await far.until('stopping', 'to use up its attempts', ({ status }) => {
    return (status?.fencing?.failures ?? 0) >= 2 || status?.fencing?.finishedAt;
  });

  outlet.write('power', 'off');
  outlet.at('before-status').at('before-on');

  await far.finished('stopping');
  expect(await far.outcome('stopping', outlet)).toEqual({ switches: ['on'], pods: [], taints: ALL_TAINTS });
});

it.concurrent('an off that lands after a later one does not hit a machine that is on again', async () => {
  const { outlet, fence } = await far.addTarget('echoing');
  outlet.at('before-off', 'if [ ! -e tried ]; then : >tried; exit 1; fi');
  await fence({ timeout: '15s' });

  await far.condition('echoing', 'Succeeded', 'True');

  const { watchUntil } = (await far.get('echoing'))!.status!.fencing!.switched![0];
  await lab.waitFor('the power', () => outlet.power === 'on');
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(watchUntil!));
});

describe('a virtual machine', () => {
  it.concurrent('that was off before the fence may be suspended, and is left off with a warning', async () => {
    const { outlet, fence } = await far.addTarget('suspended');
    outlet.write('power', 'off');

    await fence({ agent: 'fence_vmware_rest' });

    await far.finished('suspended');
    expect(await far.outcome('suspended', outlet)).toEqual({ switches: [], pods: [], taints: ALL_TAINTS });
    expect((await far.condition('suspended', 'PoweredOn', 'False/LeftOff')).message).toContain('may only be suspended');
    await lab.eventually(async () =>
      expect(await far.events('suspended')).toContainEqual(
        expect.objectContaining({ type: 'Warning', reason: 'LeftOff' }),
      ),
    );
  });

  it.concurrent('that was on is switched on again', async () => {
    const { outlet, fence } = await far.addTarget('running-vm');
    await fence({ agent: 'fence_vmware_rest' });
    await far.finished('running-vm');
    expect(await far.outcome('running-vm', outlet)).toEqual({ switches: ONE_CYCLE, pods: [], taints: ALL_TAINTS });
  });
});

describe('a node that lives on, because its options name another machine, keeps its pods', () => {
  async function expectRefusal(name: string, renew: () => Promise<unknown>) {
    await lab.waitFor('the fence to end', async () => {
      await renew();
      return (await far.get(name))?.status?.fencing?.finishedAt;
    });
    expect([await far.outcomeOf(name), await far.pods(name)]).toEqual(['False/NodeStillRunning', [`${name}-db`]]);
  }

  it.concurrent.each(['False', 'Unknown'] as const)(
    'with Ready=%s and a clock that is a minute slow',
    async (ready) => {
      const name = `slow-${ready.toLowerCase()}`;
      const { fence } = await far.addTarget(name, { ready });
      const renew = () => far.renewLease(name, 10, Date.now() - 60_000);
      await consistently(renew, 1500);

      await fence();

      await expectRefusal(name, renew);
    },
  );

  it.concurrent.each(['False', 'Unknown'] as const)('with Ready=%s and a Lease of five minutes', async (ready) => {
    const name = `long-${ready.toLowerCase()}`;
    const { outlet, fence } = await far.addTarget(name, { ready });
    await far.renewLease(name, 75, Date.now() - 50_000);

    await fence();

    await lab.waitFor('the off', () => outlet.switches.length > 0);
    await consistently(async () => expect(await far.pods(name)).toEqual([`${name}-db`]), 16_000);
    await expectRefusal(name, () => far.renewLease(name, 75));
  });
});

it.concurrent('a node whose Lease claims to last for years gets a refusal, and its power back', async () => {
  const { outlet, fence } = await far.addTarget('eternal', { ready: 'True' });
  await far.renewLease('eternal', 100_000_000);

  await fence();

  await far.finished('eternal');
  expect([await far.outcomeOf('eternal'), outlet.switches]).toEqual(['False/FenceUnconfirmed', ONE_CYCLE]);
});

describe("a Lease with the name of fence-agents-remediation's, dated 2099,", () => {
  async function plant(namespace: string, leaseDurationSeconds: number) {
    const spec = { holderIdentity: 'x', leaseDurationSeconds, renewTime: toMicroTimestamp(Date.UTC(2099, 0)) };
    await lab.api.create(leases, { metadata: { namespace, name: FAR_LEASE_NAME }, spec });
  }

  it('stops no fence from a namespace where that does not run', async () => {
    await plant('default', 1_000_000);
    await (await far.addTarget('unimpressed')).fence();
    await far.condition('unimpressed', 'Succeeded', 'True');
  });

  it('holds fences up in our own namespace only until it is seen not to change', async () => {
    await plant('rekindle-system', 10);
    await (await far.addTarget('patient')).fence();
    await far.condition('patient', 'Waiting', 'True/OtherOperatorActive');
    await far.condition('patient', 'Succeeded', 'True');
  });
});
