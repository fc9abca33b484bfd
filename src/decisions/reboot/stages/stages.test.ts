import { describe, expect, it } from '@jest/globals';
import { policyOf } from '../../../../test/support/reboot-facts.js';
import { StagedCluster, type StagedNode } from '../../../../test/support/staged-cluster.js';
import { HOUR } from '../../../utils/duration.js';
import { withLinks } from './links.js';
import { promotionFor } from './own-need.js';
import { soakOf } from './soak.js';

// Times are hours from the start. A reboot takes a sixth of an hour.
const REBOOT = 1 / 6;
const after = (policy: string, soak = '24h') => ({ after: [{ policy, soak }] });

/** Its canaries have been quiet for longer than a soak, at hour 30. */
function quiet(specs: Record<string, object> = {}, names = ['canary-1', 'canary-2', 'prod-1'], kernel?: string) {
  const cluster = new StagedCluster({ canary: {}, prod: after('canary'), ...specs }, names);
  if (kernel) for (const node of cluster.nodes.values()) node.kernel = { running: kernel, next: kernel };
  cluster.runUntil(30);
  return { cluster, canary: cluster.node('canary-1'), prod: cluster.node('prod-1') };
}

const expectOrders = (node: StagedNode, ...hours: number[]) =>
  expect(node.orders).toEqual(hours.map((each) => expect.closeTo(each)));

describe('the soak', () => {
  it('counts from when the node fell due, if no canary does', () => {
    const { cluster, prod } = quiet();
    prod.patch();
    cluster.runUntil(53);
    expect(prod.reasons).toEqual(['Soak: The soak of policy canary ends at 2026-06-03 18:00 UTC']);
    expect(prod.status.stage?.soakEndsAt).toBe('2026-06-03T18:00:00.000Z');
    cluster.runUntil(60);
    expectOrders(prod, 54);
    expect(prod.status.stage).toBeUndefined();
  });

  it.each([
    { name: 'with the node', at: 30, want: 54 + REBOOT },
    { name: 'just within a soak of it', at: 54 - REBOOT, want: 78 },
  ])('counts from the end of the work of a canary that fell due $name', ({ at, want }) => {
    const { cluster, canary, prod } = quiet();
    prod.patch();
    cluster.runUntil(at);
    canary.patch();
    cluster.runUntil(90);
    expectOrders(prod, want);
  });

  it.each([
    {
      name: 'loses Ready',
      upset: (node: StagedNode) => [false, true].forEach((is) => node.setReady(is)),
      why: 'was down',
    },
    { name: 'boots', upset: (node: StagedNode) => node.boot(), why: 'had a boot that was not planned' },
  ])('begins again if a canary $name while no controller looks', ({ upset, why }) => {
    const { cluster, canary, prod } = quiet();
    cluster.patchAll();
    cluster.runUntil(50);
    upset(canary);
    // Before the canary's own status is written.
    expect(cluster.stages().get('canary')?.start).toEqual({ at: cluster.now, setback: `canary-1 ${why}` });
    cluster.runUntil(60);
    expect(prod.reasons).toEqual([expect.stringContaining(`It began again, because canary-1 ${why}`)]);
    cluster.runUntil(80);
    expectOrders(prod, 74);
  });

  it.each([
    { name: 'comes back', end: (cluster: StagedCluster) => cluster.node('canary-1').setReady(true) },
    { name: 'is deleted', end: (cluster: StagedCluster) => cluster.nodes.delete('canary-1') },
  ])('stands while a canary is dead, and begins again when it $name', ({ end }) => {
    const { cluster, canary, prod } = quiet();
    cluster.patchAll();
    cluster.runUntil(50);
    canary.setReady(false);
    cluster.runUntil(100);
    expect(prod.reasons).toEqual(['StageBlocked: Canary canary-1 of policy canary is down']);
    end(cluster);
    cluster.runUntil(130);
    expectOrders(prod, 124);
  });

  it('goes on through a requested reboot of a canary, which only the order waits for', () => {
    const { cluster, canary, prod } = quiet();
    prod.patch();
    cluster.runUntil(54 - 2 * REBOOT);
    canary.spec = { request: { id: 'r' } };
    canary.hangs = true;
    cluster.runUntil(54);
    expect([prod.status.phase, prod.reasons]).toEqual(['Draining', ['Stage: Waiting for canary canary-1 to be back']]);
    canary.hangs = false;
    cluster.runUntil(56);
    expectOrders(prod, 54 + REBOOT);
  });

  it('is owed in full by nodes that have only just become canaries', () => {
    const { cluster, canary, prod } = quiet();
    prod.patch();
    cluster.runUntil(50);
    canary.status = {};
    cluster.runUntil(80);
    expectOrders(prod, 74);
  });

  it('is owed by a machine that is older than its Node', () => {
    const { cluster, canary } = quiet();
    const bootedAt = '2025-12-01T00:00:00.000Z';
    const status = { agent: { ...canary.status.agent, due: true, bootedAt } };
    expect(soakOf({ ...cluster.factsOf(canary), status }, cluster.now)?.dueSince).toBe(bootedAt);
  });

  it('takes a need that arose with no leader for as old as it can be', () => {
    const { cluster, canary } = quiet();
    canary.patch();
    canary.runAgent(0);
    expect(soakOf(cluster.factsOf(canary), cluster.now)?.dueSince).toBe('2026-06-02T18:00:00.000Z');
    expect(soakOf({ ...cluster.factsOf(canary), fellDueUnseen: true }, cluster.now)?.dueSince).toBe(
      '2026-06-01T12:00:00.000Z',
    );
  });
});

describe('a stage that needs a person', () => {
  it('holds after a failed canary has returned late, until it has had a clean reboot and a soak', () => {
    const { cluster, canary, prod } = quiet();
    canary.hangs = true;
    cluster.patchAll();
    cluster.runUntil(60);
    expect(prod.reasons).toEqual(['StageBlocked: Canary canary-1 of policy canary has failed']);
    canary.hangs = false;
    cluster.runUntil(100);
    expect(prod.reasons).toEqual([
      expect.stringContaining('has not had a clean reboot since it failed (RebootTimedOut)'),
    ]);
    canary.spec = { request: { id: 'r' } };
    cluster.runUntil(130);
    expectOrders(prod, 124 + REBOOT);
  });

  const change = (more: object) => (cluster: StagedCluster) => Object.assign(cluster.policies[0], more);
  const onCanary = (more: object) => (cluster: StagedCluster) => Object.assign(cluster.node('canary-1'), more);
  const noAgent = { type: 'AgentRunning', status: 'False', reason: 'PodGone', message: '', lastTransitionTime: '' };
  const failures = [{ id: 'w', node: 'canary-9', reason: 'NodeDeleted', at: '2026-06-02T00:00:00Z' }];
  it.each([
    {
      name: 'is missing',
      set: (cluster: StagedCluster) => cluster.policies.shift(),
      want: 'There is no policy canary',
    },
    {
      name: 'is empty',
      set: (cluster: StagedCluster) => cluster.nodes.delete('canary-1'),
      want: 'canary has no nodes',
    },
    {
      name: 'has only an ignored node',
      set: onCanary({ labels: { 'rekindle.dev/ignore': 'true' } }),
      want: 'has no nodes',
    },
    { name: 'is not valid', set: change({ faults: [{ path: 'spec.x', message: 'no' }] }), want: 'canary is not valid' },
    { name: 'has halted', set: change({ halted: true }), want: 'Policy canary has halted' },
    {
      name: 'is paused',
      set: change({ paused: true }),
      want: 'canary-1 of policy canary to finish, but that policy is paused',
    },
    { name: 'has a held node', set: onCanary({ spec: { hold: true } }), want: 'but canary-1 is held' },
    { name: 'has a broken check', set: onCanary({ report: { due: undefined, error: 'x' } }), want: 'its check fails' },
    {
      name: 'has lost an agent',
      set: (cluster: StagedCluster) => {
        const canary = cluster.node('canary-1');
        Object.assign(canary, { report: false, status: { ...canary.status, conditions: [noAgent] } });
      },
      want: 'has no agent',
    },
    {
      name: 'has lost a Node in its reboot',
      set: (cluster: StagedCluster) => cluster.statuses.set('canary', { failures }),
      want: 'Canary canary-9 of policy canary failed (NodeDeleted)',
    },
  ])('holds and says why if its policy $name', ({ set, want }) => {
    const { cluster, prod } = quiet({}, ['canary-1', 'prod-1']);
    set(cluster);
    cluster.patchAll();
    cluster.runUntil(90);
    expect(prod.orders).toEqual([]);
    expect(prod.status.waitingFor).toEqual([{ reason: 'StageBlocked', message: expect.stringContaining(want) }]);
  });

  it('undoes a drain if a canary dies before the order', () => {
    const { cluster, canary, prod } = quiet({ prod: { ...after('canary'), rebootDelay: '1h' } });
    prod.patch();
    cluster.runUntil(54.5);
    expect(prod.status.work?.step).toBe('Settling');
    canary.setReady(false);
    cluster.runUntil(60);
    expect([prod.orders, prod.status.work]).toEqual([[], undefined]);
    expect(prod.status.history).toMatchObject([{ outcome: 'Aborted', reason: 'StageBlocked' }]);
  });

  const repair = { id: 'r', reason: 'ill', actions: [{ type: 'Drain' }, { type: 'Reboot' }] };
  const asked = [
    { name: 'request', spec: { request: { id: 'r' } }, status: {} },
    { name: 'repair', spec: {}, status: { health: { repair } } },
    { name: 'maintenance', spec: {}, status: { maintenance: { id: 'm', requests: ['m'], reason: 'disk' } } },
  ];
  it.each(asked.flatMap((row) => ['missing', 'prod'].map((policy) => ({ ...row, policy }))))(
    'does not hold a $name under after: $policy',
    ({ spec, status, policy }) => {
      const { cluster, prod } = quiet({ prod: after(policy) });
      prod.patch();
      cluster.settle();
      expect(prod.status.work).toBeUndefined();
      Object.assign(prod, { spec, status: { ...prod.status, ...status } });
      cluster.settle();
      expect(prod.status.work?.step).toBe('Ordered');
    },
  );

  it('does not count the time for which a request was waiting', () => {
    const { cluster, prod } = quiet();
    prod.spec = { hold: true, request: { id: 'r' } };
    cluster.runUntil(60);
    prod.patch();
    prod.spec = {};
    cluster.runUntil(90);
    expectOrders(prod, 84);
  });
});

describe('the kernel', () => {
  it('must be one that a canary runs', () => {
    const { cluster, canary, prod } = quiet({}, undefined, '6.1.9');
    prod.patch('6.1.10');
    cluster.runUntil(70);
    expect(prod.reasons).toEqual([
      'Stage: The node would boot kernel 6.1.10, which no canary of policy canary runs. It waits until one does, with no ' +
        'time limit. If no canary will get that kernel, add one that has it, or run: rekindle promote prod',
    ]);
    canary.patch('6.1.10');
    cluster.runUntil(72);
    expectOrders(prod, 70 + REBOOT);
  });

  it('is not asked for after a promotion', () => {
    const { cluster, prod } = quiet({}, undefined, '6.1.9');
    prod.patch('6.1.10');
    cluster.runUntil(1000);
    prod.spec = { promoted: promotionFor(prod.status) };
    cluster.runUntil(1001);
    expectOrders(prod, 1000);
  });

  it('is not asked for if the node runs it already', () => {
    const { cluster, prod } = quiet({}, undefined, '6.1.9');
    prod.kernel = { running: '5.15.0', next: '5.15.0' };
    prod.patch();
    cluster.runUntil(60);
    expectOrders(prod, 54);
  });

  it.each([
    { name: 'counts after the canary has moved on', next: '6.1.11', crashes: false, orders: 1 },
    { name: 'does not count after a roll-back', next: '6.1.9', crashes: false, orders: 0 },
    { name: 'does not count if the canary crashed on it', next: '6.1.11', crashes: true, orders: 0 },
  ])('$name', ({ next, crashes, orders }) => {
    const { cluster, canary, prod } = quiet({}, undefined, '6.1.9');
    for (const node of [canary, prod]) node.patch('6.1.10');
    cluster.runUntil(35);
    if (crashes) canary.boot();
    cluster.runUntil(40);
    canary.patch(next);
    cluster.runUntil(100);
    expect(prod.orders).toHaveLength(orders);
  });
});

describe('a promotion', () => {
  function promoted() {
    const staged = quiet();
    staged.canary.setReady(false);
    staged.prod.spec = { hold: true };
    staged.prod.patch();
    staged.cluster.runUntil(31);
    staged.prod.spec = { promoted: promotionFor(staged.prod.status) };
    return staged;
  }

  it('covers what is due, and not the next patch', () => {
    const { cluster, prod } = promoted();
    cluster.runUntil(40);
    prod.patch();
    cluster.runUntil(100);
    expectOrders(prod, 31);
  });

  it('ends if more changes on the node before its turn', () => {
    const { cluster, prod } = promoted();
    prod.patch();
    cluster.runUntil(100);
    expectOrders(prod);
  });
});

describe('three stages', () => {
  const chain = () =>
    quiet({ middle: after('canary'), prod: after('middle') }, ['canary-1', 'middle-1', 'prod-1'], '6.1.0');

  it('go one after the other', () => {
    const { cluster, prod } = chain();
    cluster.patchAll('6.1.1');
    cluster.runUntil(90);
    expectOrders(cluster.node('middle-1'), 54 + REBOOT);
    expectOrders(prod, 78 + 2 * REBOOT);
  });

  it('stop if the first dies after the second is through', () => {
    const { cluster, canary, prod } = chain();
    cluster.patchAll();
    cluster.runUntil(60);
    canary.setReady(false);
    cluster.runUntil(100);
    expect(prod.reasons).toEqual(['StageBlocked: Canary canary-1 of policy canary is down']);
  });

  // Rules 1 and 2 allow two soaks for each link, and the next patch may take a day to come.
  it.each([
    { name: 'a kernel each day', every: 24, lag: 0, days: 14 },
    { name: 'a kernel each day, which the canaries get a day sooner', every: 24, lag: 1, days: 14 },
    // That is 36 in a soak, and a canary remembers 32.
    { name: 'a patch every 40 minutes', every: 2 / 3, lag: undefined, days: 8 },
  ])('starve nobody under $name', ({ every, lag, days }) => {
    const { cluster, canary } = chain();
    for (let count = 1; cluster.hours < 30 + days * 24; count++) {
      for (const node of cluster.nodes.values())
        node.patch(lag === undefined ? undefined : `6.1.${node === canary ? count + lag : count}`);
      if (lag && count === 1) canary.kernel = { running: '6.1.1', next: '6.1.2' };
      cluster.runUntil(30 + count * every);
    }
    for (const [name, longest] of [
      ['middle-1', 73],
      ['prod-1', 121],
    ] as const) {
      const times = [30, ...cluster.node(name).orders];
      const gaps = times.map((time, index) => (times[index + 1] ?? cluster.hours) - time);
      expect(Math.max(...gaps)).toBeLessThanOrEqual(longest);
      expect(Math.min(...gaps.slice(0, -1))).toBeGreaterThanOrEqual(24);
    }
    expect(canary.status.soak?.finished?.length).toBe(every < 1 ? 32 : 1);
  });
});

describe('after', () => {
  const faults = (specs: Record<string, object>) =>
    withLinks(Object.entries(specs).map(([name, spec]) => policyOf(spec, name))).map((policy) =>
      policy.faults.map(({ path, message }) => `${path}: ${message}`).join(),
    );

  it('soaks for a day by default', () => {
    expect(policyOf({ after: [{ policy: 'a' }] }).after).toEqual([{ policy: 'a', soakMs: 24 * HOUR }]);
  });

  it('is at fault in the policies of a circle, and in no other', () => {
    expect(faults({ a: after('b'), b: after('c'), c: after('a'), d: after('a') })).toEqual([
      expect.stringContaining('spec.after[0].policy: makes a circle (a after b after c after a)'),
      expect.stringContaining('(b after c after a after b)'),
      expect.stringContaining('(c after a after b after c)'),
      '',
    ]);
  });

  it.each([
    { list: [{ policy: '' }], want: 'spec.after[0].policy: must be the name of a RebootPolicy' },
    { list: [{ policy: 'x', soak: 'a day' }], want: 'spec.after[0].soak: must be a duration' },
    { list: [{ policy: 'x', soak: '999999999d' }], want: 'spec.after[0].soak: is longer than a duration can be' },
    { list: [{ policy: 'x' }, { policy: 'x' }], want: 'spec.after[1].policy: names x a second time' },
  ])('says: $want', ({ list, want }) => {
    expect(faults({ a: { after: list } })).toEqual([expect.stringContaining(want)]);
  });
});
