import { describe, expect, it } from '@jest/globals';
import { beat, healthPolicyOf, healthyPeers, peer, settle, TEMPLATE } from '../../../test/support/health-facts.js';
import { at, nodeOf, NOON } from '../../../test/support/reboot-facts.js';
import { MINUTE } from '../../utils/duration.js';

const STARTS = 'NodeLease';
const ports = (answers: object, more = {}) => ({
  findings: { renewTime: 'last', ports: { at: 0, answered: new Map(Object.entries(answers)) }, ...more },
});
const DEAD_PORT = ports({ a: false, p0: true });
const labelled = (key: string) => ({ node: nodeOf('a', { labels: { [key]: 'true' } }) });
const onOpenShift = (state: string, unschedulable: boolean) => ({
  node: nodeOf('a', { annotations: { 'machineconfiguration.openshift.io/state': state }, spec: { unschedulable } }),
});
const work = (more = {}) => ({ status: { work: { step: 'Ordered', claimed: true, actions: [] }, ...more } });
const remediation = (fencing: object) => ({ remediations: [{ metadata: { name: 'r' }, status: { fencing } }] });

describe('a silent node', () => {
  it.each([
    { name: 'with nothing in the way', want: STARTS },
    { name: 'before its time', heartbeat: beat(14.9), ...DEAD_PORT, want: 'Delay' },
    { name: 'with a paused policy', policy: healthPolicyOf({ paused: true }), want: 'Paused' },
    { name: 'with a policy at fault', policy: healthPolicyOf({ topologyKey: '?' }), want: 'PolicyInvalid' },
    { name: 'with a policy that ignores silence', policy: healthPolicyOf({ silence: undefined }), want: 'Exempt' },
    { name: 'with no policy', policy: undefined, want: undefined },
    { name: 'in a dry run', dryRun: true, want: 'DryRun' },
    { name: 'on hold', spec: { hold: true }, want: 'Exempt' },
    { name: 'excluded', ...labelled('remediation.medik8s.io/exclude-from-remediation'), want: 'Exempt' },
    { name: 'that OpenShift is rebooting', ...onOpenShift('Working', true), want: 'Exempt' },
    { name: 'long silent in that reboot', ...onOpenShift('Working', true), heartbeat: beat(1800), want: 'UpdateStuck' },
    { name: 'not that long', ...onOpenShift('Working', true), heartbeat: beat(1790), want: 'Exempt' },
    { name: 'that OpenShift updates with no drain', ...onOpenShift('Working', false), want: STARTS },
    { name: 'cordoned after an update by OpenShift', ...onOpenShift('Done', true), want: STARTS },
    { name: 'ignored', ...labelled('rekindle.dev/ignore'), want: undefined },
    { name: 'being removed', node: nodeOf('a', { deletionTimestamp: at(0) }), want: undefined },
    { name: 'joining', node: nodeOf('a', { ready: 'False', creationTimestamp: at(0) }), want: undefined },
    { name: 'in a planned reboot', ...work(), want: undefined },
    { name: 'whose planned reboot has failed', ...work({ failure: {} }), want: STARTS },
    { name: "under another's Lease", foreignLease: { until: NOON + 1, description: '' }, want: 'Exempt' },
    { name: "under another's remediation", ...remediation({ phase: 'Finished', bootId: 'first' }), want: 'Exempt' },
    {
      name: 'with the remediation of an earlier boot',
      ...remediation({ phase: 'Finished', bootId: '0' }),
      want: STARTS,
    },
    { name: 'that no template covers', coverage: { problem: 'none' }, want: 'NotCovered' },
    { name: 'while a watch is down', clusterProblem: 'refused', want: 'Cluster' },
    { name: 'that keeps no Lease and is Ready', heartbeat: beat(600, { renewTime: undefined }), want: undefined },
  ])('$name: $want', ({ name, want, ...facts }) => {
    expect([name, settle(facts).reason]).toEqual([name, want]);
  });

  it('gets its remediation only with the Lease in hand, and after a live read', () => {
    const { health } = settle();
    const held = { status: { health }, ourLeaseUntil: NOON + MINUTE };
    expect(settle({ status: { health } }).effect).toBeUndefined();
    expect(settle(held).effect).toEqual({ kind: 'readLive' });
    expect(settle({ ...held, isLive: true }).effect).toEqual({ kind: 'createFence', template: TEMPLATE });
    const renewed = settle({ ...held, isLive: true, heartbeat: beat(0, { renewTime: 'new' }) });
    expect([renewed.effect, renewed.health]).toEqual([undefined, undefined]);
  });
});

describe('a silent node that somebody else has fenced, and whose remediation is gone', () => {
  const fenced = (minutesAgo: number, outcome = 'Succeeded') => ({
    status: {
      history: [{ type: 'Fence', outcome, finishedAt: at(-minutesAgo * MINUTE) }],
      health: { silence: { since: at(-30 * MINUTE), renewTime: 'last' } },
    },
  });
  const fencedInBoot = (bootId: string) => ({
    status: { history: [{ type: 'Fence', outcome: 'Succeeded', finishedAt: at(-5 * MINUTE), bootId }] },
  });
  const failedAfterOff = (reason: string) => {
    const { history, health } = fenced(1, 'Failed').status;
    return { status: { history: [{ ...history[0], fencedAt: at(-6 * MINUTE), reason, message: 'so' }], health } };
  };
  const endedLate = (fencedAt: string, bootId: string) => {
    const { history, health } = fenced(1).status;
    return { status: { history: [{ ...history[0], fencedAt, bootId }], health } };
  };

  it.each([
    {
      name: 'is fenced if it booted and died before that fence ended',
      ...endedLate(at(-31 * MINUTE), 'earlier'),
      want: STARTS,
    },
    { name: 'but not if it never reported a boot', ...endedLate(at(-31 * MINUTE), 'first'), want: 'Boot' },
    { name: 'nor if that boot came before the off', ...endedLate(at(-29 * MINUTE), 'earlier'), want: 'Boot' },
    { name: 'is left to boot', ...fenced(1), want: 'Boot' },
    { name: 'gets no second cycle', ...fenced(20), want: 'StillDown' },
    { name: 'gets one after its release', ...fenced(20), spec: { release: 'x' }, want: STARTS },
    { name: 'is fenced if that fence failed', ...fenced(1, 'Failed'), want: STARTS },
    { name: 'but not if it failed after the off', ...failedAfterOff('ReleaseFailed'), want: 'FenceFailed' },
    { name: 'unless the node ran on', ...failedAfterOff('NodeStillRunning'), want: STARTS },
    { name: 'is fenced if it has been back since', ...fenced(31), want: STARTS },
    { name: 'is left to boot although its silence was counted afresh', ...fencedInBoot('first'), want: 'Boot' },
    { name: 'unless it has booted since', ...fencedInBoot('earlier'), want: STARTS },
  ])('$name', ({ name, want, ...facts }) => {
    expect([name, settle(facts).reason]).toEqual([name, want]);
  });

  it('is fenced after a release that came before its silence was noticed', () => {
    const { status } = fencedInBoot('first');
    const spec = { release: 'x' };
    const { health } = settle({ status, spec, heartbeat: beat(1) });
    expect(settle({ status: { ...status, health }, spec }).reason).toBe(STARTS);
  });
});

describe('before 50 s of silence', () => {
  const device = (power: string) => ({ device: { at: 0, power } });
  const late = (count: number, more = {}) =>
    healthyPeers(9).map(({ name }, index) => peer(name, index < count ? 9 : 1, index < count ? more : {}));

  it.each([
    { name: 'nothing is known yet', want: 'probe' },
    { name: 'only its port is dead', ...DEAD_PORT, want: STARTS },
    { name: 'that finding is old', ...DEAD_PORT, monotonic: 4001, want: 'probe' },
    {
      name: 'that finding is about an earlier silence',
      ...DEAD_PORT,
      heartbeat: beat(15, { renewTime: 'x' }),
      want: 'probe',
    },
    { name: 'its port answers', ...ports({ a: true, p0: true }), want: 'Witness' },
    { name: 'its port answers, and a device says off', ...ports({ a: true }, device('Off')), want: 'Witness' },
    { name: 'no port answers', ...ports({ a: false, p0: false }), want: 'askDevice' },
    { name: 'no other port could be tried', ...ports({ a: false }), want: 'askDevice' },
    {
      name: 'its port has never answered',
      ...DEAD_PORT,
      heartbeat: beat(15, { hasOpenPort: false }),
      want: 'askDevice',
    },
    { name: 'its device says off', ...ports({}, device('Off')), want: STARTS },
    { name: 'its device says on', ...ports({}, device('On')), want: 'Witness' },
    { name: 'its device does not answer', ...ports({}, device('Unknown')), want: 'Witness' },
    { name: 'it is nearly 50 s', ...ports({ a: true }), heartbeat: beat(49.9), want: 'Witness' },
    { name: 'it is 50 s', ...ports({ a: true }), heartbeat: beat(50), want: STARTS },
    {
      name: 'its Lease is longer',
      ...ports({ a: true }),
      heartbeat: beat(69, { durationMs: 60_000 }),
      want: 'Witness',
    },
    {
      name: 'those that may have died with it answer',
      others: late(2),
      ...ports({ a: false, p0: true, p1: true }),
      want: STARTS,
    },
    {
      name: 'too many of them do not',
      others: late(2),
      ...ports({ a: false, p0: false, p1: false, p2: true, p3: true, p4: true }),
      want: 'OtherNodes',
    },
    {
      name: 'its Lease had stalled, and then it died with others that have just renewed',
      ...ports({ a: false, p0: false, p1: false, p2: true, p3: true, p4: true }),
      want: 'OtherNodes',
    },
    {
      name: 'they cannot be probed',
      others: late(2, { heartbeat: beat(9, { hasOpenPort: false }) }),
      ...ports({}, device('Off')),
      want: 'OtherNodes',
    },
  ])('$name: $want', ({ name, want, ...facts }) => {
    const { effect, reason } = settle({ heartbeat: beat(15), ...facts });
    expect([name, effect?.kind ?? reason]).toEqual([name, want]);
  });
});

describe('a storm', () => {
  const dead = (count: number, more = {}) => Array.from({ length: count }, (_, index) => peer(`d${index}`, 60, more));
  const racks = {
    policy: healthPolicyOf({ topologyKey: 'rack', maxUnhealthy: '40%' }),
    node: nodeOf('a', { labels: { rack: 'r1' } }),
  };
  const over = (minutes: number) => ({ storms: [{ since: at(-60 * MINUTE), endedAt: at(-minutes * MINUTE) }] });
  const busy = (name: string, activity: string) => ({ others: [...healthyPeers(8), peer(name, 1, { activity })] });

  it.each([
    { name: 'is not two of ten', others: [...dead(1), ...healthyPeers(8)], want: STARTS },
    { name: 'is three of ten', others: [...dead(2), ...healthyPeers(7)], want: 'Storm' },
    { name: 'is not three of eleven', others: [...dead(2), ...healthyPeers(8)], want: STARTS },
    {
      name: 'leaves out planned reboots',
      others: [...dead(5, { state: 'Excused' }), ...healthyPeers(4)],
      want: STARTS,
    },
    {
      name: 'is also half of the cluster',
      others: [...dead(9, { policy: 'other' }), ...healthyPeers(10)],
      want: 'Storm',
    },
    ...[
      ['49%', 'Storm'],
      ['50%', STARTS],
    ].map(([maxUnhealthy, want]) => ({
      name: `with three of six and a limit of ${maxUnhealthy}`,
      ...{ policy: healthPolicyOf({ maxUnhealthy }), others: [...dead(2), ...healthyPeers(3)], want },
    })),
    { name: 'is not one of two', others: healthyPeers(1), want: STARTS },
    {
      name: 'in its rack stops it',
      ...racks,
      others: [...dead(1, { domain: 'r1' }), ...healthyPeers(8)],
      want: 'Storm',
    },
    {
      name: 'in another rack does not',
      ...racks,
      others: [...dead(2, { domain: 'r2' }), ...healthyPeers(8)],
      want: STARTS,
    },
    { name: 'cools down', ...over(4.9), want: 'Storm' },
    { name: 'ends', ...over(5), want: STARTS },
    {
      name: 'lets repairs resume one at a time',
      ...over(5),
      others: [...healthyPeers(8), peer('y', 1, { activity: 'Fencing' }), peer('z', 1, { activity: 'WaitingToFence' })],
      want: 'Storm',
    },
    { name: 'lets them go by name', ...over(5), ...busy('0', 'WaitingToFence'), want: 'Storm' },
    { name: 'lets silent nodes go before ill ones', ...over(5), ...busy('0', 'WaitingToRepair'), want: STARTS },
  ])('$name', ({ name, want, ...facts }) => {
    expect([name, settle(facts).reason]).toEqual([name, want]);
  });
});

it.each(['it timed out', 'it timed out.'])('ends the sentence "%s" before it says when it tries again', (message) => {
  const retry = { attempts: 1, at: at(MINUTE), inputs: 'v1', message };
  const { health } = settle({ status: { health: { silence: { since: at(-MINUTE), renewTime: 'last' }, retry } } });
  expect(health.waitingFor.message).toContain('it timed out. It is tried again at');
});
