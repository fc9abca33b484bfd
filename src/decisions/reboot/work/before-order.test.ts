import { describe, expect, it } from '@jest/globals';
import { budgetOf, ownedBy, readyPod, TOLERANT } from '../../../../test/support/drain-facts.js';
import { at, factsOf, nodeOf, NOON, podOf, policyOf } from '../../../../test/support/reboot-facts.js';
import { HOUR, MINUTE } from '../../../utils/duration.js';
import { nextStatus } from '../next-status.js';
import { isAhead } from '../returning-pods.js';

const actions = [{ type: 'Drain' }, { type: 'Reboot' }];

/** The step and the reasons that follow for a cordoned node. */
function decide({ work = {}, drain = {}, inUse = undefined, now = NOON, ...more }) {
  const node = nodeOf('a', { spec: { unschedulable: true } });
  const usual = { id: 'w', reason: 'due', policy: 'all', bootId: 'first', actions, step: 'Evicting', evictOnce: [] };
  const facts = factsOf({
    node: { ...node, status: { ...node.status, volumesInUse: inUse } },
    policy: policyOf({ drain }),
    status: { agent: { bootId: 'first', due: true }, work: { ...usual, ...work } },
    ...more,
  });
  const status = nextStatus(facts, now);
  return [
    status.work.drainForced ? 'Forced' : status.work.step,
    ...(status.waitingFor ?? []).map(({ reason }) => reason),
  ];
}

describe('a pod that came back', () => {
  const returned = (name: string) => readyPod(name, { ...ownedBy('ReplicaSet'), spec: TOLERANT });
  const read = (disruptionsAllowed: number, more = {}) => ({
    ...{ budgets: [budgetOf({ minAvailable: 1 }, { disruptionsAllowed })], podsAhead: [], namespaces: ['default'] },
    ...more,
  });
  const held = ['Evicting', 'DisruptionBudget'];

  it.each([
    { name: 'room in its budget', budgetRead: read(1), want: ['Ordered'] },
    { name: 'no room', budgetRead: read(0), want: held },
    { name: 'room that another node is about to use', budgetRead: read(1, { podsAhead: [returned('b')] }), want: held },
    {
      name: 'no room, while it is not Ready',
      budgetRead: read(0),
      pods: [{ ...returned('a'), status: {} }],
      want: ['Ordered'],
    },
    { name: 'budgets that cannot be read', budgetRead: read(1, { problem: 'denied' }), want: ['Evicting', 'Cluster'] },
    {
      name: 'no room after rebootDelay',
      budgetRead: read(0),
      work: { step: 'Settling', deadline: at(0) },
      want: ['Evicting'],
    },
    { name: 'no room before the claim', budgetRead: read(0), work: { step: 'Ordered' }, want: ['Evicting'] },
  ])('with $name', ({ want, ...facts }) => {
    expect(decide({ pods: [returned('a')], ...facts })).toEqual(want);
  });

  it('makes only the later of two draining nodes wait', () => {
    const [first, second] = ['a', 'b'].map((id) => ({ id, actions, step: 'Evicting', startedAt: at(0) }));
    expect([isAhead(first, second), isAhead(second, first)]).toEqual([true, false]);
    expect(isAhead({ ...second, step: 'Ordered' }, first)).toBe(true);
  });
});

const volumeRead = (spec: object) => ({ volumes: [{ spec }] });
const waits = ['Evicting', 'Volumes'];

it.each([
  { name: 'holds the order', want: waits },
  { name: 'holds it past drain.timeout', work: { drainDeadline: at(0) }, want: waits },
  { name: 'holds it no longer than its own limit', work: { volumeDeadline: at(0) }, want: ['Ordered'] },
  {
    name: 'with 0s holds it until drain.timeout',
    drain: { volumeTimeout: '0s' },
    work: { drainDeadline: at(0) },
    want: ['Ordered'],
  },
  {
    name: 'may be that of a pod that stays',
    volumeRead: volumeRead({ csi: { driver: 'd', volumeHandle: 'h' } }),
    want: ['Ordered'],
  },
  {
    name: 'may be its iSCSI volume',
    inUse: ['kubernetes.io/iscsi/x'],
    volumeRead: volumeRead({ iscsi: {} }),
    want: ['Ordered'],
  },
  { name: 'is not its NFS volume', volumeRead: volumeRead({ nfs: {} }), want: waits },
])('a volume in use $name', ({ want, ...facts }) => {
  expect(decide({ inUse: ['kubernetes.io/csi/d^h'], ...facts })).toEqual(want);
});

it.each([
  { name: 'is migrating', reason: 'Migration', want: 'Evicting' },
  { name: 'has not been asked yet', want: 'Evicting' },
  { name: 'got an error', reason: 'Eviction', want: 'Evicting' },
  { name: 'has two budgets', reason: 'DisruptionBudget', message: 'has more than one', want: 'Evicting' },
  { name: "is held by its owner's budget", reason: 'DisruptionBudget', want: 'Forced' },
  { name: 'cannot migrate', reason: 'NotMigratable', want: 'Forced' },
  { name: 'has been migrating for 59 minutes more', reason: 'Migration', now: NOON + 59 * MINUTE, want: 'Evicting' },
  { name: 'has been migrating for an hour more', reason: 'Migration', now: NOON + HOUR, want: 'Releasing' },
])('a forced time-out with a VM that $name: $want', ({ reason, message = '', now, want }) => {
  const pods = [podOf('vm', { labels: { 'kubevirt.io': 'virt-launcher' } })];
  const evictions = reason && { attempts: new Map([['uid-vm', { refusal: { reason, message } }]]) };
  expect(decide({ drain: { onTimeout: 'Reboot' }, work: { drainDeadline: at(0) }, pods, evictions, now })[0]).toBe(
    want,
  );
});

it.each([
  { name: 'its window', step: 'WaitingForPods', spec: { schedule: { windows: [{ start: '01:00', end: '02:00' }] } } },
  { name: 'a long job', step: 'WaitingForPods', spec: { drain: { waitForPods: { selectors: ['app=job'] } } } },
  { name: 'a gate', step: 'BeforeDrain', spec: { gates: { beforeDrain: ['ceph'] } } },
])('a node that has died after a failed restart does not wait for $name, which would keep off its fence', (given) => {
  const work = { id: 'w', reason: 'due', policy: 'all', bootId: 'first', actions, step: given.step };
  const stepWith = (health?: object) =>
    decide({
      node: nodeOf('a', { ready: 'Unknown' }),
      policy: policyOf(given.spec),
      pods: [podOf('job', { labels: { app: 'job' } })],
      status: { agent: { bootId: 'first', due: true }, rebootInstead: 'first', work, health },
    })[0];
  expect([stepWith(undefined), stepWith({ silence: { since: at(0) } })]).toEqual([given.step, 'Releasing']);
});

describe('a repair that the agent does not claim', () => {
  const restart = [{ type: 'Restart', unit: 'crio' }];

  it.each([
    { name: 'a Restart, with an agent of 0.1.0', actions: restart, want: 'release 0.1.0' },
    { name: 'a Restart, with a later agent', actions: restart, boot: { bootedAt: at(-HOUR) }, want: 'check its pod' },
    { name: 'a Reboot, which 0.1.0 can do', actions: [{ type: 'Reboot' }], want: 'check its pod' },
  ])('says what to do for $name', ({ actions, boot, want }) => {
    const repair = { id: 'r', actions, reason: 'Sick=True', bootId: 'first' };
    const work = { ...repair, id: 'w', policy: 'all', repair: true, step: 'Ordered', deadline: at(0) };
    const order = { id: 'o', bootId: 'first', actions };
    const status = { agent: { bootId: 'first', due: false, ...boot }, health: { repair }, work, order };
    const { result } = nextStatus(factsOf({ status }), NOON).work;
    expect(result).toMatchObject({ reason: 'AgentSilent', message: expect.stringContaining(want) });
  });
});
