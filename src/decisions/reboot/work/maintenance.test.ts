import { describe, expect, it } from '@jest/globals';
import { at, factsOf, fleetOf, nodeOf, NOON, podOf, policyOf } from '../../../../test/support/reboot-facts.js';
import { DAY, HOUR, MINUTE } from '../../../utils/duration.js';
import { sameJson } from '../../../utils/merge-patch.js';
import { availabilityOf } from '../availability.js';
import { failureOnDeletion } from '../deleted-node.js';
import { dueWorkOf } from '../due-work.js';
import { withOutcome } from '../failures.js';
import { policyInForce } from '../kept-checks.js';
import { withLostMaintenance } from '../lost-status.js';
import { withMarks } from '../marks.js';
import { nextStatus } from '../next-status.js';
import { next } from '../next.js';
import { DEFAULT_POLICY } from '../policy.js';
import { statusChangesAt } from '../wake.js';
import { wantedMarks } from '../wanted-marks.js';

const WISH = { id: 'one', requests: ['disk'], reason: 'Maintenance for a test' };
const CLOSED = { schedule: { windows: [{ start: '01:00', end: '02:00' }] } };
const DOWN = { machine: { ready: 'Unknown' } };
const MEMBER = { 'node-role.kubernetes.io/control-plane': '' };

/** One node with no agent. Each call changes its world, and decides until it rests. */
function play(spec = {}, more = {}) {
  let facts = factsOf({ policy: policyOf(spec), status: {}, renewalRead: {}, ...more });
  let [now, ids] = [NOON, 0];
  return ({ laterMs = 0, machine, status, ...change } = {}) => {
    now += laterMs;
    facts = { ...facts, ...change, status: { ...facts.status, ...status } };
    if (machine) facts.node = { ...facts.node, status: nodeOf('a', machine).status };
    for (let rounds = 0; rounds < 20; rounds++) {
      const { work } = facts.status;
      const workPolicy = policyInForce(work, work?.policy === '' ? DEFAULT_POLICY : facts.policy);
      facts = { ...facts, freshId: `id-${++ids}`, workPolicy };
      facts.node = withMarks(facts.node, wantedMarks(facts, now));
      const stored = facts.status;
      facts = { ...facts, status: nextStatus(facts, now) };
      if (!sameJson(stored, facts.status)) continue;
      return {
        ...{ ...stored, facts, now, cordoned: !!facts.node.spec.unschedulable },
        waits: stored.waitingFor?.map(({ reason }) => reason) ?? [],
        ends: stored.history?.map(({ outcome, reason }) => `${outcome} ${reason}`),
        slot: availabilityOf(facts, now).slotReason,
        wakesInMs: statusChangesAt(facts, now) - now,
      };
    }
    throw new Error('it does not come to rest');
  };
}

const ask = (more = {}) => ({ status: { maintenance: { ...WISH, ...more } } });
const END = { status: { maintenance: undefined } };
const HANDED_OVER = { phase: 'Maintenance', cordoned: true, slot: 'Maintenance' };

describe('a node that is asked for, where watchdogs fence', () => {
  const reports = (state) => ({ agent: { bootId: 'first', watchdog: { bootId: 'first', instance: 'i', state } } });

  it('is handed over only when its agent has disarmed, however long that takes', () => {
    const go = play({}, { status: reports('Armed') });
    expect(go(ask()).waits).toEqual(['Agent']);
    expect(go({ laterMs: HOUR, status: reports('Disarming') }).waits).toEqual(['Agent']);
    expect(go({ status: reports('Disarmed') })).toMatchObject(HANDED_OVER);
  });

  it.each([
    { name: 'the agent is back', change: { status: reports('Disarmed') } },
    { name: 'an agent with no watchdog has started', change: { status: { agent: { bootId: 'first' } } } },
    { name: 'a person has rebooted it', change: { machine: { bootId: 'second' } } },
  ])('waits with a report that stays at Arming, says what to do, and is handed over once $name', ({ change }) => {
    const go = play({}, { watchdogsSince: NOON - HOUR, status: reports('Arming') });
    go(ask());
    expect(go({ laterMs: DAY }).waitingFor).toEqual([
      { reason: 'Agent', message: expect.stringMatching(/check that the agent runs .* reboot the node by hand/) },
    ]);
    go(change);
    expect(go({ laterMs: 90_000 })).toMatchObject(HANDED_OVER);
  });

  it('says why it waits, and wakes in time, when it is asked for again before it is back', () => {
    const go = play({}, { watchdogsSince: NOON - HOUR, status: reports('Disarmed') });
    go(ask());
    go({ ...END, machine: { ready: 'Unknown', bootId: 'second' } });
    expect(go({ ...ask({ id: 'two' }), laterMs: MINUTE })).toMatchObject({ waits: ['Agent'], wakesInMs: 30_000 });
    expect(go({ laterMs: 30_000 })).toMatchObject(HANDED_OVER);
  });

  it.each([
    { name: 'whose report is lost', more: {} },
    {
      name: 'whose node is not Ready',
      more: { status: reports('Armed'), node: nodeOf('a', { ready: 'Unknown' }), fleet: fleetOf({ name: 'b' }) },
    },
  ])('gives an agent $name 90 s under one leader to disarm', ({ more }) => {
    const go = play({}, { watchdogsSince: NOON - HOUR, ...more });
    expect(go(ask())).toMatchObject({ waits: ['Agent'], wakesInMs: 90_000 });
    expect(go({ laterMs: 5 * MINUTE, watchdogsSince: NOON + 5 * MINUTE })).toMatchObject({
      waits: ['Agent'],
      wakesInMs: 90_000,
    });
    expect(go({ laterMs: 90_000 })).toMatchObject(HANDED_OVER);
  });
});

describe('a node that is asked for', () => {
  it.each([
    { name: 'with a policy', more: {} },
    { name: 'with none', more: { policy: undefined } },
    { name: 'whose host is busy', more: { status: { agent: { bootId: 'first', busy: 'apt' } } } },
    {
      name: 'that is down and has no pods',
      more: { node: nodeOf('a', { ready: 'False' }), fleet: fleetOf({ name: 'b' }) },
    },
  ])('is handed over $name', ({ more }) => {
    const handed = play({}, more)(ask());
    expect([handed, handed.order]).toMatchObject([HANDED_OVER, undefined]);
  });

  it.each([
    { reason: 'Held', more: { spec: { hold: true } } },
    { reason: 'Paused', more: { policy: { ...policyOf(), paused: true } } },
    { reason: 'Halted', more: { policy: { ...policyOf(), halted: true } } },
    { reason: 'Window', more: { policy: policyOf(CLOSED) } },
    { reason: 'DryRun', more: { dryRun: true } },
    { reason: 'NoDrain', more: { cannotDrain: true } },
    { reason: 'NodeLease', more: { foreignLease: { description: 'taken', until: Infinity } } },
    { reason: 'NodeNotReady', more: { node: nodeOf('a', { ready: 'Unknown' }), pods: [podOf('db')] } },
  ])('waits for $reason, and is not touched', ({ reason, more }) => {
    const waiting = play({}, more)(ask());
    expect([waiting.waits, waiting.work, waiting.cordoned]).toEqual([[reason], undefined, false]);
  });

  it('overrides the window only when asked to', () => {
    expect(play(CLOSED)(ask({ ignoreSchedule: true }))).toMatchObject(HANDED_OVER);
  });

  it('is not handed over with a pod on it, whatever onTimeout says', () => {
    const step = play({ drain: { timeout: '1m', onTimeout: 'Reboot' } }, { pods: [podOf('db')] });
    expect(step(ask()).phase).toBe('Draining');
    expect(step({ laterMs: MINUTE })).toMatchObject({
      ends: ['Aborted DrainTimedOut'],
      waits: ['BackOff'],
      cordoned: false,
    });
  });

  it('rests its hand-over on a live read and on the Lease', () => {
    const { facts, now } = play({}, { pods: [podOf('db')] })(ask());
    const drained = { ...facts, pods: [], step: 'Evicting', hasFinalizer: true };
    expect(next(drained, now)).toMatchObject({ effect: { kind: 'readLive' } });
    expect(next({ ...drained, live: { pods: [], at: now } }, now)).toMatchObject({
      effect: { kind: 'takeLease', until: now + DAY, inFull: true },
    });
  });

  const repair = (ignoreSchedule) => ({
    health: { repair: { id: 'r', actions: [{ type: 'Reboot' }], reason: 'ill', ignoreSchedule } },
  });
  it.each([
    { name: 'a patch', status: { agent: { bootId: 'first', due: true } }, goesFirst: true },
    { name: 'a repair', status: repair(), goesFirst: false },
    { name: 'a repair that waits for the window', status: repair(), now: true, goesFirst: true },
    { name: 'a reboot that does not', spec: { request: { id: 'r', ignoreSchedule: true } }, goesFirst: false },
    { name: 'work in hand', status: { work: {}, agent: { bootId: 'first', due: true } }, now: true, goesFirst: false },
  ])('beside $name goes first: $goesFirst', ({ status, spec = {}, now, goesFirst }) => {
    const facts = factsOf({ spec, status: { ...status, maintenance: { ...WISH, ignoreSchedule: now } } });
    expect(dueWorkOf(facts).isMaintenance === true).toBe(goesFirst);
  });
});

describe('a node in maintenance', () => {
  it.each([
    { name: 'a hold', change: { spec: { hold: true } } },
    { name: 'an unlock', change: { laterMs: MINUTE, spec: { unlockedAt: at(MINUTE) } } },
    { name: 'a pause', change: { policy: { ...policyOf(), paused: true } } },
    { name: 'the loss of its policy', change: { policy: undefined } },
    { name: 'the deletion of its NodeReboot', change: { deleted: true } },
    { name: 'a dry run', change: { dryRun: true } },
    { name: 'a new boot', change: { machine: { bootId: 'second' } } },
    { name: 'a month without power', change: { ...DOWN, laterMs: 30 * DAY } },
  ])('stays so through $name', ({ change }) => {
    const step = play({ lockTtl: '1m' });
    step(ask());
    const later = step(change);
    expect([later, later.failure]).toMatchObject([HANDED_OVER, undefined]);
  });

  it('extends its Lease each hour', () => {
    const step = play();
    expect(step(ask())).toMatchObject({ work: { leaseUntil: at(DAY) }, wakesInMs: HOUR });
    expect(step({ laterMs: HOUR })).toMatchObject({ work: { leaseUntil: at(DAY + HOUR) }, wakesInMs: HOUR });
  });

  it('goes on from its mark if its status is lost', () => {
    const step = play({ gates: { afterBoot: ['ceph'] } });
    const { facts, work } = step(ask());
    const status = withLostMaintenance(facts.node, {}, { policy: 'all' });
    expect(play({}, { node: facts.node, status })()).toMatchObject({
      ...HANDED_OVER,
      work: { id: work.id, leaseUntil: at(DAY) },
    });
    expect(withLostMaintenance(facts.node, { phase: 'Idle' }, {})).toEqual({ phase: 'Idle' });
  });

  it.each([
    { name: 'a worker', labels: {}, want: undefined },
    { name: 'a member of a quorum', labels: MEMBER, want: 'QuorumMemberDeleted' },
  ])('that is $name counts as $want when it is deleted', ({ labels, want }) => {
    expect(failureOnDeletion(play({}, { node: nodeOf('a', { labels }) })(ask()))?.reason).toBe(want);
  });
});

describe('a node that is handed back', () => {
  it('stays cordoned until its kubelet is heard from', () => {
    const step = play();
    step(ask());
    expect(step({ ...END, renewalRead: { renewTime: 'old' } })).toMatchObject({ waits: ['Boot'], cordoned: true });
    expect(step({ renewalRead: { problem: 'forbidden' } })).toMatchObject({ waits: ['Boot'], cordoned: true });
    expect(step({ renewalRead: { renewTime: 'new' } })).toMatchObject({
      ends: ['Succeeded Maintained'],
      cordoned: false,
      slot: undefined,
    });
  });

  it('has its limits counted from then, and is not let off by an earlier unlock', () => {
    const step = play({ lockTtl: '10m', rebootTimeout: '5m' });
    step(ask());
    step({ ...DOWN, laterMs: MINUTE, spec: { unlockedAt: at(MINUTE) } });
    expect(step({ ...END, laterMs: HOUR })).toMatchObject({
      phase: 'Verifying',
      slot: 'InProgress',
      wakesInMs: 5 * MINUTE,
    });
    expect(step({ laterMs: 5 * MINUTE })).toMatchObject({ ends: ['Failed RebootTimedOut'], slot: 'InProgress' });
    expect(step({ laterMs: 5 * MINUTE })).toMatchObject({ slot: undefined, cordoned: true });
  });

  it('is handed over again at once, even after it has failed', () => {
    const step = play();
    const { work } = step(ask());
    step({ ...END, ...DOWN });
    step({ laterMs: HOUR });
    const again = step(ask({ id: 'two' }));
    expect([again, again.failure]).toMatchObject([{ ...HANDED_OVER, work: { id: work.id } }, undefined]);
  });

  it('is not handed over again while another member of its quorum is down', () => {
    const step = play({}, { node: nodeOf('a', { labels: MEMBER }) });
    step(ask());
    step({ ...END, renewalRead: { renewTime: 'old' } });
    const fleet = fleetOf({ name: 'b', policy: 'other', quorums: ['control-plane'] });
    expect(step({ ...ask({ id: 'two' }), fleet })).toMatchObject({
      phase: 'Verifying',
      waits: ['Boot', 'ControlPlane'],
    });
  });

  it('still owes its checks if a maintenance that took over its failure is undone', () => {
    const step = play({ verify: { podSelectors: ['app=cni'], timeout: '1m' } });
    step(ask());
    step(END);
    expect(step({ laterMs: MINUTE }).phase).toBe('Failed');
    expect(step({ ...ask({ id: 'two' }), pods: [podOf('db')] })).toMatchObject({ phase: 'Draining', cordoned: true });
    expect(step(END)).toMatchObject({ phase: 'Verifying', waits: ['Verify'], slot: 'InProgress' });
  });

  it('passes on no failure to a maintenance under another policy, which would not ask for its checks', () => {
    const step = play({ verify: { podSelectors: ['app=cni'], timeout: '1m' } });
    step(ask());
    step(END);
    step({ laterMs: MINUTE });
    expect(step({ ...ask({ id: 'two' }), policy: undefined })).toMatchObject({
      phase: 'Failed',
      work: { policy: 'all' },
    });
  });

  it('fails once, and then waits, if nobody answers its gates', () => {
    const step = play({ gates: { beforeDrain: ['backup'], afterBoot: ['backup'], timeout: '1m', undo: true } });
    const { work } = step(ask());
    for (let minutes = 0; minutes < 5; minutes++) step({ laterMs: MINUTE });
    expect(step()).toMatchObject({ phase: 'Failed', work: { id: work.id }, ends: ['Failed GateTimedOut'] });
  });

  it('counts toward a halt if it fails, and a good one clears only such failures', () => {
    const entry = (type, outcome, reason) => ({ id: type + reason, type, outcome, reason, finishedAt: at(0) });
    const entries = [entry('Reboot', 'Failed', 'RebootTimedOut'), entry('Maintenance', 'Failed', 'RebootTimedOut')];
    const tally = (all, limit) => all.reduce((sum, each) => withOutcome(sum, 'a', each, limit), {});
    expect(tally(entries, 2).haltedAt).toBeDefined();
    expect(tally([...entries, entry('Maintenance', 'Succeeded', 'Maintained')], 3).failures).toMatchObject([
      { id: 'RebootRebootTimedOut' },
    ]);
  });
});

it('says how to get rid of a pod that has come to a node that is down in its maintenance', () => {
  const step = play();
  expect(step(ask())).toMatchObject(HANDED_OVER);
  expect(step({ ...DOWN, pods: [podOf('late')] })).toMatchObject({
    ...HANDED_OVER,
    waitingFor: [{ message: expect.stringMatching(/default\/late .* rekindle fence now a --leave-off/) }],
  });
});
