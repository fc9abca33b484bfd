import { describe, expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON, podOf, policyOf } from '../../../../test/support/reboot-facts.js';
import { gateAnswer } from '../../../api/gate.js';
import { DAY, MINUTE } from '../../../utils/duration.js';
import { sameJson } from '../../../utils/merge-patch.js';
import { isInWork } from '../../health/exemptions.js';
import { policyInForce } from '../kept-checks.js';
import { roundOfAnnotation, withMarks } from '../marks.js';
import { nextStatus } from '../next-status.js';
import { statusChangesAt } from '../wake.js';
import { wantedMarks } from '../wanted-marks.js';

const KEY = 'gate.rekindle.dev/ceph';
const BOTH = { beforeDrain: ['ceph'], afterBoot: ['ceph'] };
const HOLD = { spec: { hold: true } };

/** One node that gets one slot. Each call changes its world, and decides until it rests. */
function play(gates = {}, more = {}, spec = {}) {
  let facts = factsOf({ policy: policyOf({ gates: { ...BOTH, ...gates }, ...spec }), ...more });
  let [now, ids] = [NOON, 0];
  const step = ({ laterMs = 0, answer, agent, machine, ...change } = {}) => {
    now += laterMs;
    facts = { ...facts, ...change };
    const { metadata, status } = facts.node;
    const annotations = { ...metadata.annotations, ...(answer && { [KEY]: answer }) };
    facts.node = { ...facts.node, metadata: { ...metadata, annotations } };
    facts.node.status = machine ? nodeOf('a', machine).status : status;
    for (let rounds = 0; rounds < 20; rounds++) {
      const report = { ...facts.status.agent, confirmed: facts.status.work?.id, ...agent };
      facts = { ...facts, freshId: `id-${++ids}`, status: { ...facts.status, agent: report } };
      facts.workPolicy = policyInForce(facts.status.work, facts.policy);
      if (!facts.effectProblem && !facts.isNodeStale) facts.node = withMarks(facts.node, wantedMarks(facts, now));
      const next = nextStatus(facts, now);
      if (!sameJson(next, facts.status)) {
        facts = { ...facts, status: next, granted: false };
        continue;
      }
      const { node } = facts;
      const gate = node.metadata.annotations?.[KEY];
      return {
        ...next,
        gate: gate && `${roundOfAnnotation(node, KEY).split('/')[1]} ${gate}`,
        cordoned: !!node.spec.unschedulable,
        ends: next.history?.map(({ outcome, reason }) => `${outcome} ${reason}`),
        wakesInMs: statusChangesAt(facts, now) - now,
        isSparedByHealth: isInWork(facts),
      };
    }
    throw new Error('it does not come to rest');
  };
  step();
  return step;
}

function reboot(step) {
  const { order } = step({ answer: 'done' });
  step({ agent: { claim: { orderId: order.id } } });
  return step({ machine: { bootId: 'second' }, agent: { bootId: 'second', due: false } });
}

it.each([
  { value: ' Done\n', want: { is: 'done' } },
  { value: 'FAILED', want: { is: 'failed', cause: '' } },
  { value: 'failed: no\u001bquorum', want: { is: 'failed', cause: 'no quorum' } },
  { value: 'failed-over', want: { is: 'waiting' } },
  { value: 'done soon', want: { is: 'waiting' } },
  { value: undefined, want: { is: 'waiting' } },
])('reads the answer $value', ({ value, want }) => {
  expect(gateAnswer(value)).toEqual(want);
});

const FAILURES = [
  { reason: 'GateFailed', event: { answer: 'failed: no quorum' }, message: 'gate ceph failed: no quorum' },
  {
    reason: 'GateTimedOut',
    event: { laterMs: 5 * MINUTE },
    message: 'gate ceph was not answered within gates.timeout (5m)',
  },
];

describe('before the drain', () => {
  it('a gate has no time limit unless it is given one', () => {
    expect(play()({ laterMs: 30 * DAY }).gate).toBe('beforeDrain waiting');
    const limited = play({ timeout: '5m' })({ laterMs: 5 * MINUTE - 1 });
    expect([limited.gate, limited.wakesInMs]).toEqual(['beforeDrain waiting', 1]);
  });

  it.each(FAILURES)('$reason undoes the work and backs off', ({ reason, event, message }) => {
    const { work, gate, cordoned, failure, ends, backOff } = play({ timeout: '5m' })(event);
    expect([work, gate, cordoned, failure, ends]).toEqual([
      undefined,
      undefined,
      false,
      undefined,
      [`Aborted ${reason}`],
    ]);
    expect(backOff).toMatchObject({ reason, message: `The beforeDrain ${message}`, attempts: 1 });
  });

  it('an answer that we see late still counts', () => {
    expect(play({ timeout: '5m' })({ laterMs: DAY, answer: 'done' }).phase).toBe('Rebooting');
  });

  it('one failure does not wait for the other gates', () => {
    expect(play({ beforeDrain: ['dns', 'ceph'] })({ answer: 'failed' }).ends).toEqual(['Aborted GateFailed']);
  });
});

describe('after the boot', () => {
  it.each(FAILURES)('$reason keeps the slot and the cordon until the gate is done', ({ reason, event, message }) => {
    const step = play({ timeout: '5m' });
    reboot(step);
    const failed = step(event);
    expect(failed).toMatchObject({ phase: 'Failed', cordoned: true, work: { step: 'AfterBoot' } });
    expect(failed.failure).toMatchObject({ reason, message: `The afterBoot ${message}` });
    expect(step({ answer: 'waiting' })).toMatchObject({ phase: 'Failed', cordoned: true });
    const ends = [`Failed ${reason}`, 'Succeeded ReturnedLate'];
    expect(step({ answer: 'done' })).toMatchObject({ phase: 'Idle', cordoned: false, gate: undefined, ends });
  });

  it('an old copy of the Node does not open the gate with the answer from before the drain', () => {
    const step = play();
    step({ answer: 'done' });
    step({ isNodeStale: true });
    expect(reboot(step)).toMatchObject({ gate: 'beforeDrain done', work: { step: 'AfterBoot' } });
  });

  it('nothing runs twice with gates.undo', () => {
    const step = play({ undo: true });
    reboot(step);
    expect(step({ answer: 'done' })).toMatchObject({ gate: undefined, ends: ['Succeeded Rebooted'] });
  });
});

describe('work that is undone', () => {
  const draining = (gates = { undo: true }, spec = {}) => {
    const step = play(gates, { pods: [podOf('web')] }, spec);
    expect(step({ answer: 'done' }).cordoned).toBe(true);
    return step;
  };

  it('skips afterBoot by default', () => {
    expect(draining({})(HOLD)).toMatchObject({ work: undefined, gate: undefined, cordoned: false });
  });

  it.each([
    { reason: 'Held', event: HOLD },
    { reason: 'DrainTimedOut', event: { laterMs: 30 * MINUTE } },
    { reason: 'PolicyChanged', event: { policy: undefined } },
    { reason: 'Deleted', event: { deleted: true } },
    { reason: 'NoLongerDue', event: { agent: { due: false } } },
    { reason: 'RebootedMeanwhile', event: { machine: { bootId: 'second' } } },
  ])('for $reason keeps its slot and its cordon until afterBoot is done', ({ reason, event }) => {
    const step = draining();
    const waiting = step(event);
    expect(waiting).toMatchObject({ gate: 'afterBoot waiting', cordoned: true, work: { undoing: true } });
    expect(waiting.waitingFor[0].message).toContain(`being undone (${reason})`);
    const ends = [`Aborted ${reason}`];
    expect(step({ answer: 'done' })).toMatchObject({ work: undefined, gate: undefined, cordoned: false, ends });
  });

  it('after a failed beforeDrain asks afterBoot afresh, with no cordon, and then backs off', () => {
    const step = play({ undo: true });
    expect(step({ answer: 'failed' })).toMatchObject({ gate: 'afterBoot waiting', cordoned: false });
    expect(step({ answer: 'done' })).toMatchObject({ work: undefined, backOff: { reason: 'GateFailed' } });
  });

  it('after a failed reboot command still ends as a failure', () => {
    const step = play({ undo: true });
    const claim = { orderId: step({ answer: 'done' }).order.id, result: 'Failed' };
    expect(step({ agent: { claim } }).gate).toBe('afterBoot waiting');
    expect(step({ answer: 'done' })).toMatchObject({ work: undefined, failure: { reason: 'RebootCommandFailed' } });
  });

  it('takes no old answer while the gate cannot be set anew', () => {
    const stuck = draining()({ ...HOLD, effectProblem: 'refused' });
    expect(stuck).toMatchObject({ gate: 'beforeDrain done', work: { undoing: true } });
  });

  it.each(FAILURES)('has failed with $reason, until the gate is done', ({ reason, event }) => {
    const step = draining({ undo: true, timeout: '5m' });
    step(HOLD);
    expect(step(event)).toMatchObject({ phase: 'Failed', cordoned: true, ends: [`Failed ${reason}`] });
    expect(step({ answer: 'done' })).toMatchObject({ phase: 'Pending', work: undefined, failure: undefined });
  });

  it('counts as a failure before lockTtl frees its slot', () => {
    const step = draining({ undo: true }, { lockTtl: '10m' });
    step({ machine: { ready: 'Unknown' } });
    expect(step({ laterMs: 10 * MINUTE })).toMatchObject({ lockExpired: true, ends: ['Failed GateTimedOut'] });
  });

  it('does not keep a HealthPolicy from a node that has died', () => {
    const dead = draining()({ machine: { ready: 'Unknown' } });
    expect(dead).toMatchObject({ gate: 'afterBoot waiting', isSparedByHealth: false });
  });

  it.each([
    { name: 'an unlock', event: { spec: { hold: true, unlockedAt: at(0) } } },
    { name: 'turning gates.undo off', event: { policy: policyOf({ gates: BOTH }) } },
  ])('stops waiting after $name', ({ event }) => {
    const step = draining();
    step(HOLD);
    expect(step(event)).toMatchObject({ work: undefined, gate: undefined, cordoned: false });
  });

  it('before its first gate asks none', () => {
    const step = play({ undo: true }, { granted: false });
    step({ granted: true, agent: { confirmed: undefined } });
    expect(step(HOLD)).toMatchObject({ work: undefined, gate: undefined });
  });
});

it.each(['Ordered', 'AfterBoot'])('asks no beforeDrain gate of a node that is handed back, at the step %s', (step) => {
  const work = { id: 'w', maintenance: true, actions: [{ type: 'Drain' }], step, handedBackAt: at(0) };
  const policy = policyOf({ gates: { beforeDrain: ['ceph'], afterBoot: ['other'] } });
  expect(wantedMarks(factsOf({ policy, status: { work } }), NOON).annotations).not.toHaveProperty([KEY]);
});
