import { describe, expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON, policyOf } from '../../../test/support/reboot-facts.js';
import { HOUR } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { leftOnOldKernel } from './deadline.js';
import { oldKernelResult } from './kernel.js';
import { withMarks } from './marks.js';
import { nextStatus } from './next-status.js';
import { wantedMarks } from './wanted-marks.js';

/** One node that gets a slot whenever it may. Each call sets its boot and its report, and decides until it rests. */
function play(spec = {}) {
  let facts = factsOf({ policy: policyOf(spec) });
  let ids = 0;
  return (bootId, running, { next = undefined, due = false, reports = true, ...more } = {}) => {
    const nodeStatus = { ...nodeOf('a').status, nodeInfo: { bootID: bootId, kernelVersion: running } };
    facts = { ...facts, ...more, node: { ...facts.node, status: nodeStatus } };
    for (let rounds = 0; rounds < 20; rounds++) {
      const { work, order, agent } = facts.status;
      const report = {
        bootId,
        due,
        kernel: { running, next },
        confirmed: work?.id,
        claim: order && { orderId: order.id },
      };
      facts = { ...facts, freshId: `id-${++ids}`, status: { ...facts.status, agent: reports ? report : agent } };
      facts = { ...facts, node: withMarks(facts.node, wantedMarks(facts, NOON)) };
      const status = nextStatus(facts, NOON);
      if (sameJson(status, facts.status)) return { ...status, cordoned: !!facts.node.spec.unschedulable };
      facts = { ...facts, status };
    }
    throw new Error('it does not come to rest');
  };
}

const endOf = ({ phase, history }) => [phase, history.at(-1).reason];

it.each([
  { name: 'the expected kernel', next: '2', after: '2', want: ['Idle', 'Rebooted'] },
  { name: 'a still newer one', next: '2', after: '3', want: ['Idle', 'Rebooted'] },
  { name: 'a pinned kernel', next: '1', after: '1', want: ['Idle', 'Rebooted'] },
  { name: 'the old kernel, when the agent could not tell', next: undefined, after: '1', want: ['Idle', 'Rebooted'] },
  { name: 'the old kernel', next: '2', after: '1', want: ['Failed', 'OldKernel'] },
])('judges a return on $name, without waiting for the agent', ({ next, after, want }) => {
  const step = play();
  expect(step('first', '1', { next, due: true }).phase).toBe('Rebooting');
  const status = step('second', after, { reports: false });
  expect(endOf(status)).toEqual(want);
  expect(status).toMatchObject({ cordoned: false, history: [{ kernelBefore: '1', kernelAfter: after }] });
});

it.each([
  { name: 'keeps its expectation when the host can no longer tell', next: undefined, want: 'OldKernel' },
  { name: 'follows a pin that is set during the work', next: '1', want: 'Rebooted' },
])('$name', ({ next, want }) => {
  const step = play();
  step('first', '1', { next: '2', due: true });
  step('first', '1', { next, due: true });
  expect(step('second', '1').history.at(-1).reason).toBe(want);
});

describe('after a fall-back, the node', () => {
  function fallenBack(spec) {
    const step = play(spec);
    step('first', '1', { next: '2', due: true });
    return [step, step('second', '1')];
  }

  it.each([undefined, '2'])('is not rebooted again by itself (next: %s)', (next) => {
    const [step] = fallenBack();
    const { phase, work, waitingFor } = step('second', '1', { next, due: true });
    expect([phase, work, waitingFor[0].message]).toEqual(['Failed', undefined, expect.stringContaining('not on 2')]);
  });

  describe('with a deadline', () => {
    function late() {
      const step = play({ deadline: '1h' });
      const deadline = { since: at(-2 * HOUR), at: at(-HOUR), overdue: true };
      step('first', '1', { next: '2', due: true, status: { dueSince: deadline.since, deadline } });
      expect(step('second', '1')).toMatchObject({ phase: 'Failed', deadline });
      return { step, deadline: { ...deadline, oldKernel: '1' } };
    }

    it.each([
      { after: '1', isLate: true },
      { after: '2', isLate: false },
    ])('stays overdue until a reboot brings the kernel (it brings $after)', ({ after, isLate }) => {
      const { step, deadline } = late();
      expect(step('second', '1', { spec: { request: { id: 'again' } } }).deadline).toEqual(deadline);
      expect(step('third', after).deadline).toEqual(isLate ? deadline : undefined);
    });

    it('is no longer overdue after a pin', () => {
      expect(late().step('second', '1', { next: '1' }).deadline).toBeUndefined();
    });

    it.each([
      { name: 'stays overdue', bootId: 'second', running: '1', isLate: true },
      { name: 'stays overdue through a boot by hand', bootId: 'third', running: '1', isLate: true },
      { name: 'is overdue until it runs another kernel', bootId: 'third', running: '2', isLate: false },
      { name: 'is overdue until its kernel is pinned', bootId: 'second', running: '1', next: '1', isLate: false },
    ])('$name after an unlock', ({ bootId, running, next, isLate }) => {
      const { step, deadline } = late();
      expect(leftOnOldKernel(step('second', '1', { spec: { unlockedAt: at(0) } }))).toContain('old kernel 1');
      const status = step(bootId, running, { next });
      expect([status.phase, status.deadline]).toEqual(['Idle', isLate ? deadline : undefined]);
    });

    it('counts from the failure if the deadline is set later', () => {
      const [step] = fallenBack();
      expect(step('second', '1', { policy: policyOf({ deadline: '1h' }) }).deadline?.at).toBe(at(HOUR));
    });
  });

  it('passes its gates first', () => {
    const [, status] = fallenBack({ gates: { afterBoot: ['storage'] } });
    expect(status).toMatchObject({ cordoned: true, work: { step: 'AfterBoot' } });
  });

  it.each([
    { name: 'a pin', bootId: 'second', given: { next: '1' }, phase: 'Idle' },
    { name: 'a newer kernel', bootId: 'second', given: { next: '3', due: true }, phase: 'Rebooting' },
    { name: 'an unlock', bootId: 'second', given: { spec: { unlockedAt: at(0) } }, phase: 'Idle' },
    { name: 'a boot by hand', bootId: 'third', given: {}, phase: 'Idle' },
  ])('is no longer failed after $name', ({ bootId, given, phase }) => {
    const [step] = fallenBack();
    expect(step(bootId, '1', given).phase).toBe(phase);
  });

  it.each([
    { after: '1', want: ['Failed', 'OldKernel'] },
    { after: '2', want: ['Idle', 'Rebooted'] },
  ])('is held to the same kernel by a requested reboot, which brings $after', ({ after, want }) => {
    const [step] = fallenBack();
    expect(step('second', '1', { spec: { request: { id: 'again' } } }).phase).toBe('Rebooting');
    expect(endOf(step('third', after))).toEqual(want);
  });
});

it.each([
  { repair: true },
  { drill: {}, actions: [{ type: 'Fence' }] },
  { maintenance: true, actions: [{ type: 'Drain' }] },
  { actions: [{ type: 'Restart', unit: 'a' }] },
  { kernelBefore: undefined, kernelAfter: undefined },
])('expects no kernel of %j', (more) => {
  const work = { actions: [{ type: 'Reboot' }], kernelBefore: '1', kernelExpected: '2', kernelAfter: '1' };
  expect([oldKernelResult(work)?.reason, oldKernelResult({ ...work, ...more })]).toEqual(['OldKernel', undefined]);
});
