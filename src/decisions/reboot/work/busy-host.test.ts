import { describe, expect, it } from '@jest/globals';
import { factsOf, nodeOf, NOON, podOf, policyOf } from '../../../../test/support/reboot-facts.js';
import { HOUR, MINUTE } from '../../../utils/duration.js';
import { sameJson } from '../../../utils/merge-patch.js';
import { withMarks } from '../marks.js';
import { nextStatus } from '../next-status.js';
import { statusChangesAt } from '../wake.js';
import { wantedMarks } from '../wanted-marks.js';

const BUSY = { busy: 'apt holds a lock' };
const FREE = { busy: undefined };
const RESTART = { rules: [{ packages: ['runc'], actions: [{ type: 'Restart', unit: 'x.service' }] }] };
const RUNC = { changes: [{ kind: 'Package', name: 'runc', change: 'Modified' }], allowedUnits: ['x.service'] };
const REQUEST = { spec: { request: { id: 'r1', force: true } } };

/** One node that gets a slot whenever it may. Each call changes its report and its facts, and decides until it rests. */
function play(spec = {}, more = {}) {
  let facts = factsOf({ policy: policyOf(spec), ...more });
  let [now, ids] = [NOON, 0];
  return (agent = {}, { laterMs = 0, bootId, ...change } = {}) => {
    now += laterMs;
    facts = { ...facts, ...change };
    if (bootId) facts = { ...facts, node: { ...facts.node, status: nodeOf('a', { bootId }).status } };
    for (let rounds = 0; rounds < 20; rounds++) {
      const report = { ...facts.status.agent, confirmed: facts.status.work?.id, ...agent };
      facts = { ...facts, freshId: `id-${++ids}`, status: { ...facts.status, agent: report } };
      facts = { ...facts, node: withMarks(facts.node, wantedMarks(facts, now)) };
      const status = nextStatus(facts, now);
      const seen = { cordoned: !!facts.node.spec.unschedulable, wakesInMs: statusChangesAt(facts, now) - now };
      if (sameJson(status, facts.status)) return { ...status, ...seen };
      facts = { ...facts, status };
    }
    throw new Error('it does not come to rest');
  };
}

const claimOf = ({ order }, more = {}) => ({ claim: { orderId: order.id, ...more } });
const DEFERRED = { result: 'Failed', deferred: true, message: 'the host is busy' };
const WAITS = { waitingFor: [{ reason: 'HostBusy', message: 'The host is busy: apt holds a lock' }], order: undefined };

function expectWaiting(status, cordoned) {
  expect({ order: undefined, ...status }).toMatchObject({ ...WAITS, cordoned });
  expect([!!status.work, status.failure, status.backOff]).toEqual([cordoned, undefined, undefined]);
}

describe('a busy host', () => {
  it('gets no slot, even for a forced request', () => {
    const step = play({}, REQUEST);
    expectWaiting(step(BUSY), false);
    expect(step(FREE).phase).toBe('Rebooting');
  });

  it('is waited for as well when the agent cannot tell', () => {
    const { work, waitingFor } = play({}, REQUEST)({ busyError: 'no /proc' });
    const message = 'Cannot tell whether the host is busy: no /proc';
    expect([work, waitingFor]).toEqual([undefined, [{ reason: 'CheckFailed', message }]]);
  });

  it('that is found by the fresh check gives its slot back', () => {
    const step = play();
    expect(step({ confirmed: undefined }).work.step).toBe('Confirming');
    expectWaiting(step(BUSY), false);
  });

  it('does not end the wait at a gate, whose work it may be', () => {
    const step = play({ gates: { beforeDrain: ['patch'] } });
    const { id } = step().work;
    expect(step(BUSY, { laterMs: HOUR }).work).toMatchObject({ id, step: 'BeforeDrain' });
  });

  it('stays drained for half an hour, and then lets the others go on', () => {
    const step = play({}, { pods: [podOf('web')] });
    step();
    const drained = step(BUSY, { pods: [] });
    expectWaiting(drained, true);
    expect(drained.wakesInMs).toBeLessThanOrEqual(30 * MINUTE);
    expectWaiting(step(BUSY, { laterMs: 30 * MINUTE - 1 }), true);
    const released = step(BUSY, { laterMs: 1 });
    expectWaiting(released, false);
    expect(released.history).toMatchObject([{ outcome: 'Aborted', reason: 'HostBusy' }]);
  });

  it('has its order taken back', () => {
    const step = play();
    step();
    expectWaiting(step(BUSY, { laterMs: MINUTE }), true);
  });

  it.each([true, false])('found after the claim leaves the request open (claim seen first: %s)', (isSeen) => {
    const step = play({}, REQUEST);
    const first = step();
    if (isSeen) expect(step(claimOf(first)).handledRequest).toBe('r1');
    const waiting = step({ ...claimOf(first, DEFERRED), ...BUSY });
    expectWaiting(waiting, true);
    expect(waiting.handledRequest).toBeUndefined();
    const second = step(FREE);
    expect(second.order.id).not.toBe(first.order.id);
    expect(step(claimOf(second)).handledRequest).toBe('r1');
  });

  it('found after the claim of a restart is no reason to reboot', () => {
    const step = play(RESTART);
    expectWaiting(step({ ...claimOf(step(RUNC), DEFERRED), ...BUSY }), false);
    expect(step(FREE).order.actions).toMatchObject([{ type: 'Restart' }]);
  });

  it('does not take back a reboot that is under way', () => {
    const step = play({}, REQUEST);
    expect(step({ ...claimOf(step()), ...BUSY })).toMatchObject({ phase: 'Rebooting', handledRequest: 'r1' });
  });
});

it('reboots again and again for a sentinel on a host whose check fails without one', () => {
  const step = play();
  let bootId = 'first';
  for (const next of ['second', 'third', 'fourth']) {
    const ordered = step({ bootId, due: true, error: undefined }, { laterMs: 24 * HOUR });
    expect(ordered.phase).toBe('Rebooting');
    step(claimOf(ordered));
    bootId = next;
    step({ bootId, due: undefined, error: 'no needs-restarting' }, { bootId });
  }
});

describe('after a failed restart and the reboot', () => {
  function rebooted(checksUnits) {
    const step = play(RESTART);
    const ordered = step(claimOf(step(RUNC), { result: 'Failed', checksUnits }));
    step(claimOf(ordered));
    return { step, workId: ordered.work.id, status: step({ bootId: 'second', due: false }, { bootId: 'second' }) };
  }

  it('the node stays cordoned until the unit has stayed up', () => {
    const { step, workId, status } = rebooted(true);
    expect(status).toMatchObject({ cordoned: true, unitsToCheck: ['x.service'] });
    const done = step({ unitCheck: { workId } });
    expect([done.phase, done.unitsToCheck, done.history.at(-1).reason]).toEqual(['Idle', undefined, 'Rebooted']);
  });

  it.each([
    { name: 'a broken unit', error: 'x.service failed', laterMs: 0 },
    { name: 'no answer', laterMs: HOUR },
  ])('$name is a failure', ({ error, laterMs }) => {
    const { step, workId } = rebooted(true);
    const status = step({ unitCheck: error && { workId, error } }, { laterMs });
    expect(status).toMatchObject({ cordoned: true, history: [{ outcome: 'Failed', reason: 'UnitFailed' }] });
  });

  it('an agent that cannot check units is not waited for', () => {
    expect(rebooted(undefined).status.phase).toBe('Idle');
  });
});
