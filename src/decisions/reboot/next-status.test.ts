import { describe, expect, it } from '@jest/globals';
import { at, factsOf, fleetOf, nodeOf, NOON, podOf, policyOf } from '../../../test/support/reboot-facts.js';
import { HOUR, MINUTE } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { withMarks } from './marks.js';
import { nextStatus } from './next-status.js';
import { wantedMarks } from './wanted-marks.js';

/** One node with a slot and a live agent. `after` changes its facts, and decides until nothing more happens. */
function play(spec: object, more = {}) {
  let facts = factsOf({ policy: policyOf(spec), ...more });
  let now = NOON;
  let ids = 0;
  const after = (ms: number, change = {}, agent = {}) => {
    now += ms;
    facts = { ...facts, ...change };
    for (let rounds = 0; rounds < 20; rounds++) {
      const report = { ...facts.status.agent, confirmed: facts.status.work?.id, ...agent };
      facts = { ...facts, freshId: `id-${++ids}`, status: { ...facts.status, agent: report } };
      facts = { ...facts, node: withMarks(facts.node, wantedMarks(facts, now)) };
      const status = nextStatus(facts, now);
      if (sameJson(status, facts.status)) return { ...status, node: facts.node };
      facts = { ...facts, status, granted: false };
    }
    throw new Error('it does not come to rest');
  };
  const boot = (ready = 'True', bootId = 'second', network = '') => ({
    node: { ...facts.node, status: nodeOf('a', { bootId, ready, network }).status },
  });
  const claim = () => after(0, {}, { claim: { orderId: facts.status.order.id } });
  return { first: after(0), after, boot, claim };
}

const busy = { pods: [podOf('web', { labels: { app: 'web' } })] };
const EMPTY = { pods: [] };
const NEW_BOOT = { bootId: 'second', due: false };
const last = ({ history }) => history.at(-1);

describe('when the window closes', () => {
  const until13 = (onClose: string, drain = {}) => ({
    schedule: { windows: [{ start: '12:00', end: '13:00' }], onClose },
    drain: { timeout: '0s', ...drain },
  });

  it('a drain that is freed afterwards leads to no reboot', () => {
    const { first, after } = play(until13('Abort'), busy);
    expect(first.node.spec.unschedulable).toBe(true);
    const status = after(HOUR, EMPTY);
    expect([status.order, status.node.spec.unschedulable, last(status).reason]).toEqual([
      undefined,
      undefined,
      'Window',
    ]);
  });

  it('Finish lets it go on', () => {
    expect(play(until13('Finish'), busy).after(HOUR, EMPTY).phase).toBe('Rebooting');
  });

  it('an order expires with it', () => {
    expect(play(until13('Abort'), busy).after(HOUR - 1000, EMPTY).order.expiresAt).toBe(at(HOUR));
  });

  it('long jobs keep the cordon, and the drain waits for the next window', () => {
    const { after } = play(until13('Abort', { waitForPods: { selectors: ['app=web'] } }), busy);
    const closed = after(2 * HOUR, EMPTY);
    expect([closed.node.spec.unschedulable, closed.order]).toEqual([true, undefined]);
    expect(after(22 * HOUR).phase).toBe('Rebooting');
  });
});

describe('a drain that times out', () => {
  it("is undone at once, keeps a person's cordon, sets no label, and backs off for twice as long each time", () => {
    const spec = {
      lockReleaseDelay: '30m',
      preRebootNodeLabels: { state: 'going' },
      postRebootNodeLabels: { state: 'back' },
    };
    const { first, after } = play(spec, { ...busy, node: nodeOf('a', { spec: { unschedulable: true } }) });
    expect(first.node.metadata.labels).toEqual({ state: 'going' });

    const status = after(30 * MINUTE);

    expect([status.work, status.returnedAt, status.backOff.until]).toEqual([undefined, undefined, at(31 * MINUTE)]);
    expect([status.node.spec.unschedulable, status.node.metadata.labels]).toEqual([true, undefined]);
    expect(after(MINUTE - 1, { granted: true }).work).toBeUndefined();
    expect(after(1, { granted: true }).phase).toBe('Draining');
    expect(after(30 * MINUTE).backOff.until).toBe(at(63 * MINUTE));
  });

  it.each([
    { name: 'onTimeout: Reboot', spec: { drain: { onTimeout: 'Reboot' } }, facts: {}, want: 'Rebooting' },
    { name: 'a forced request', spec: {}, facts: { spec: { request: { id: 'r', force: true } } }, want: 'Rebooting' },
    { name: 'a plain request', spec: {}, facts: { spec: { request: { id: 'r' } } }, want: 'Pending' },
  ])('with $name leads to $want', ({ spec, facts, want }) => {
    expect(play(spec, { ...busy, ...facts }).after(30 * MINUTE).phase).toBe(want);
  });
});

it('backs off from a broken node whose agent is silent, also when its reboot is requested', () => {
  const { after } = play(
    {},
    {
      node: nodeOf('a', { ready: 'False' }),
      spec: { request: { id: 'r' } },
      status: { agent: { bootId: 'first', due: true }, rebootInstead: 'first' },
      granted: false,
    },
  );
  const silent = { confirmed: undefined };
  expect(after(0, { granted: true }, silent).work.step).toBe('Confirming');

  const status = after(30_000, {}, silent);

  expect([status.failure.reason, status.backOff?.until]).toEqual(['ActionFailed', at(90_000)]);
  expect(after(MINUTE - 1, { granted: true }, silent).work).toBeUndefined();
  expect(after(1, { granted: true }, silent).work.step).toBe('Confirming');
});

describe('an order', () => {
  const paused = { policy: { ...policyOf(), paused: true } };
  it.each([
    { reason: 'Paused', change: paused },
    { reason: 'Held', change: { spec: { hold: true } } },
    { reason: 'PolicyChanged', change: { policy: undefined, workPolicy: undefined } },
    { reason: 'Deleted', change: { deleted: true } },
    { reason: 'NoLongerDue', agent: { due: false } },
    { reason: 'CheckFailed', agent: { due: undefined, error: 'no such file' } },
    { reason: 'AgentSilent', ms: 30_000 },
  ])('is withdrawn for $reason, but only while it is unclaimed', ({ reason, ms = 0, change, agent }) => {
    const withdrawn = play({}).after(ms, change, agent);
    expect([withdrawn.order, withdrawn.node.spec.unschedulable, last(withdrawn).reason]).toEqual([
      undefined,
      undefined,
      reason,
    ]);

    const { first, claim, after } = play({});
    claim();
    const kept = after(ms, change, agent);
    expect([kept.order, kept.node.spec.unschedulable]).toEqual([first.order, true]);
  });

  it('is not given while the pods cannot be seen', () => {
    const { after } = play({}, busy);
    const blind = after(0, { ...EMPTY, podsProblem: 'the watch is down' });
    expect([blind.order, blind.waitingFor[0].reason]).toEqual([undefined, 'Cluster']);
    expect(after(0, { podsProblem: undefined }).phase).toBe('Rebooting');
  });

  it('is carried out only when the node has a new boot and is Ready', () => {
    const { claim, after, boot } = play({});
    claim();
    expect(after(MINUTE).phase).toBe('Rebooting');
    expect(after(MINUTE, boot('False'), NEW_BOOT).phase).toBe('Rebooting');
    expect(last(after(MINUTE, boot()))).toMatchObject({ outcome: 'Succeeded', reason: 'Rebooted' });
  });
});

it('sends a node that is due again to the back of the queue', () => {
  const { first, claim, after, boot } = play({});
  claim();
  expect([first.dueSince, after(MINUTE, boot(), { bootId: 'second' }).dueSince]).toEqual([at(0), at(MINUTE)]);
});

it('keeps the slot when verify times out, until the node recovers', () => {
  const { claim, after, boot } = play({ verify: { podSelectors: ['app=gpu'], timeout: '5m' } });
  claim();
  expect(after(MINUTE, boot(), NEW_BOOT).phase).toBe('Verifying');
  expect(after(5 * MINUTE)).toMatchObject({ phase: 'Failed', failure: { reason: 'VerifyTimedOut' }, work: {} });

  const ready = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
  const status = after(HOUR, { pods: [{ ...podOf('gpu', { labels: { app: 'gpu' } }), status: ready }] });
  expect([status.phase, last(status).reason]).toEqual(['Idle', 'ReturnedLate']);
});

it("takes every mark away after somebody else's reboot", () => {
  const spec = { annotateNodes: true, preferNoScheduleTaint: 'due', blockers: { podSelectors: ['app=web'] } };
  const { first, after, boot } = play(spec, busy);
  expect(first.node.metadata.annotations).toHaveProperty(['weave.works/kured-reboot-in-progress']);
  expect(first.node.spec.taints).toEqual([{ key: 'due', effect: 'PreferNoSchedule' }]);

  const { metadata, spec: left } = after(MINUTE, boot(), NEW_BOOT).node;

  expect([Object.keys(metadata.annotations), left.taints]).toEqual([
    ['weave.works/kured-most-recent-reboot-needed'],
    undefined,
  ]);
});

describe('a node that falls due again after each reboot', () => {
  function rebootsOf(quietMs: number) {
    const { claim, after, boot } = play({});
    for (let round = 1; round <= 8; round++) {
      claim();
      const bootId = `boot-${round}`;
      after(MINUTE, boot('True', bootId), { bootId, due: false });
      if (after(quietMs, { granted: true }, { due: true }).phase === 'Failed') return round;
    }
    return 'no end';
  }

  it('is stopped if that is soon, and not otherwise', () => {
    expect([rebootsOf(15 * MINUTE - 1), rebootsOf(15 * MINUTE)]).toEqual([5, 'no end']);
  });
});

describe('escalation', () => {
  const escalation = { fenceTemplate: { name: 'ipmi' } };

  it('waits while the node is on hold', () => {
    const { claim, after, boot } = play({ escalation });
    claim();
    const held = after(30 * MINUTE, { ...boot('Unknown', 'first'), spec: { hold: true } });
    expect([held.phase, held.work.escalation]).toEqual(['Failed', undefined]);
    expect(after(0, { spec: {} }).work.escalation).toBeDefined();
  });

  it('gives an outage that begins after the failure the time of a reboot', () => {
    const { claim, after, boot } = play({ escalation, verify: { podSelectors: ['app=gpu'] } });
    claim();
    after(0, boot(), NEW_BOOT);
    expect(after(HOUR).phase).toBe('Failed');
    const down = boot('Unknown');
    down.node.status.conditions[0].lastTransitionTime = at(2 * HOUR);

    expect(after(HOUR, down).work.escalation).toBeUndefined();
    expect(after(30 * MINUTE).work.escalation).toBeDefined();
  });
});

it('gives the slot back if the fleet has no room left when the long jobs end', () => {
  const { after } = play(
    { maxUnavailable: 5, topologyKey: 'zone', drain: { waitForPods: { selectors: ['app=web'] } } },
    busy,
  );
  const status = after(48 * HOUR, { ...EMPTY, fleet: fleetOf({ name: 'b', labels: { zone: 'west' } }) });
  expect([status.order, status.work, last(status).reason]).toEqual([undefined, undefined, 'Topology']);
});

it('gives the slot back if the fleet has no room left when drain.delay ends', () => {
  const { after } = play({ drain: { delay: '10m' } }, busy);
  const status = after(10 * MINUTE, {
    fleet: fleetOf({ name: 'b' }),
    refusals: [{ reason: 'Budget', message: 'b is down' }],
  });
  expect([status.work, status.node.spec.unschedulable, status.waitingFor[0].reason]).toEqual([
    undefined,
    undefined,
    'Budget',
  ]);
});

it('reboots a node that a failed restart took down, though the fleet has no room after drain.delay', () => {
  const rules = [{ packages: ['crio'], actions: [{ type: 'Restart', unit: 'crio.service' }] }];
  const changes = [{ kind: 'Package', name: 'crio', change: 'Modified' }];
  const agent = { bootId: 'first', due: true, changes, allowedUnits: ['crio.service'] };
  const { first, after, boot } = play({ rules, maxNotReady: 0, drain: { delay: '1m' } }, { status: { agent } });
  after(0, {}, { claim: { orderId: first.order.id, result: 'Failed' } });
  const fleet = fleetOf({ name: 'a' });
  expect(after(MINUTE, { ...boot('False', 'first'), fleet }).order?.actions).toEqual([{ type: 'Reboot' }]);
});

it('lets verify time out while the Node cannot be changed', () => {
  const { claim, after, boot } = play({ verify: { stableFor: '1m' } });
  claim();
  after(0, boot(), NEW_BOOT);
  expect(after(30 * MINUTE, { effectProblem: 'denied' }).failure.message).toContain('denied');
});

it.each([
  { timeout: '5m', want: 'Reboot' },
  { timeout: '0s', want: 'Restart' },
])('a restart with the limit $timeout has become a $want after an hour', ({ timeout, want }) => {
  const rules = [{ packages: ['crio'], actions: [{ type: 'Restart', unit: 'crio.service' }], timeout }];
  const changes = [{ kind: 'Package', name: 'crio', change: 'Modified' }];
  const agent = { bootId: 'first', due: true, changes, allowedUnits: ['crio.service'] };
  const { claim, after } = play({ rules }, { status: { agent } });
  claim();
  expect(after(HOUR).order.actions).toMatchObject([{ type: want }]);
});

describe('NetworkUnavailable', () => {
  it('fails a reboot that it outlasts, and is no cause for a power cycle', () => {
    const { claim, after, boot } = play({ escalation: { fenceTemplate: { name: 'ipmi' } } });
    claim();
    expect(after(MINUTE, boot('True', 'second', 'True'), NEW_BOOT).phase).toBe('Rebooting');
    const { failure, work } = after(HOUR);
    expect([failure.message, work.escalation]).toEqual([expect.stringContaining('NetworkUnavailable'), undefined]);
    expect(last(after(0, boot('True', 'second', 'False'))).reason).toBe('ReturnedLate');
  });

  it('holds nothing up on a node that has always had it', () => {
    const { claim, after, boot } = play({}, { node: nodeOf('a', { network: 'True' }) });
    claim();
    expect(last(after(MINUTE, boot('True', 'second', 'True'), NEW_BOOT)).reason).toBe('Rebooted');
  });

  it('is passed over after an unlock, until it has been false again', () => {
    const { after, boot } = play({}, { status: { agent: { bootId: 'first', due: false } } });
    const network = (unavailable: string) => boot('True', 'first', unavailable);
    expect(after(HOUR, network('True')).downSince).toBe(at(HOUR));
    expect(after(HOUR, { spec: { unlockedAt: at(2 * HOUR) } }).downSince).toBeUndefined();
    after(HOUR, network('False'));
    expect(after(HOUR, network('True')).downSince).toBe(at(4 * HOUR));
  });
});

it.each([
  { name: 'after the claim', isClaimed: true, taints: [], want: 'Failed NodeDeleted' },
  { name: 'before the claim', isClaimed: false, taints: [], want: 'Aborted NodeLeaving' },
  {
    name: 'from an autoscaler',
    isClaimed: true,
    taints: [{ key: 'karpenter.sh/disrupted' }],
    want: 'Aborted NodeLeaving',
  },
])('a deletion timestamp $name ends the work as $want', ({ isClaimed, taints, want }) => {
  const { claim, after } = play({});
  if (isClaimed) claim();
  const { outcome, reason } = last(after(0, { node: nodeOf('a', { deletionTimestamp: at(0), spec: { taints } }) }));
  expect(`${outcome} ${reason}`).toBe(want);
});
