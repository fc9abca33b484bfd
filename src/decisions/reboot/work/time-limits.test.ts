import { expect, it } from '@jest/globals';
import { at, factsOf, NOON, podOf, policyOf } from '../../../../test/support/reboot-facts.js';
import { MINUTE } from '../../../utils/duration.js';
import { sameJson } from '../../../utils/merge-patch.js';
import { withMarks } from '../marks.js';
import { nextStatus } from '../next-status.js';
import { wantedMarks } from '../wanted-marks.js';

const JOB = podOf('job', { labels: { app: 'job' } });

/** A node that begins its drain at noon, with a pod that never leaves. Each call decides until it rests. */
function play(spec: object) {
  let facts = factsOf({ pods: [JOB] });
  const step = (minutes: number, edit: object = {}, more = {}) => {
    const [now, policy] = [NOON + minutes * MINUTE, policyOf({ ...spec, ...edit })];
    facts = { ...facts, policy, workPolicy: policy, ...more };
    for (let rounds = 0; rounds < 20; rounds++) {
      const agent = { ...facts.status.agent, confirmed: facts.status.work?.id };
      facts = { ...facts, status: { ...facts.status, agent }, node: withMarks(facts.node, wantedMarks(facts, now)) };
      const status = nextStatus(facts, now);
      if (sameJson(status, facts.status)) return status;
      facts = { ...facts, status, granted: false };
    }
    throw new Error('it does not come to rest');
  };
  step(0);
  return step;
}

const forced = (timeout: string) => ({ drain: { timeout, onTimeout: 'Reboot' } });

it.each([
  { name: 'raised', from: '30m', to: '2h', minutes: 120 },
  { name: 'lowered', from: '2h', to: '30m', minutes: 30 },
  { name: 'set', from: '0s', to: '30m', minutes: 30 },
])('a drain.timeout that is $name counts from the first eviction', ({ from, to, minutes }) => {
  const step = play(forced(from));
  expect(step(10, forced(to)).work.drainDeadline).toBe(at(minutes * MINUTE));
  expect([minutes - 1, minutes].map((time) => step(time, forced(to)).work.step)).toEqual(['Evicting', 'Ordered']);
});

it('a drain.timeout that is taken away never comes', () => {
  expect(play(forced('30m'))(600, forced('0s')).work).toMatchObject({ step: 'Evicting', drainDeadline: undefined });
});

it('a drain that has been forced stays so', () => {
  const step = play({ ...forced('30m'), rebootDelay: '1h' });
  step(30);
  expect(step(31, forced('2h')).work).toMatchObject({ step: 'Settling', drainForced: true });
});

it('the time in which the node was empty does not count', () => {
  const step = play({ ...forced('30m'), rebootDelay: '1h' });
  expect(step(10, {}, { pods: [] }).work.step).toBe('Settling');
  expect(step(50, {}, { pods: [JOB] }).work.drainDeadline).toBe(at(70 * MINUTE));
  expect(step(51, forced('1h')).work.drainDeadline).toBe(at(100 * MINUTE));
});

it('a drain of release 0.1.0 keeps its limit', () => {
  const step = play(forced('30m'));
  const { work, ...rest } = step(1);
  const status = { ...rest, work: { ...work, evictingSince: undefined } };
  expect(step(2, forced('2h'), { status }).work.drainDeadline).toBe(at(30 * MINUTE));
});

it('a job gets the time that is added to drain.waitForPods.timeout', () => {
  const waiting = (timeout: string) => ({ drain: { waitForPods: { selectors: ['app=job'], timeout } } });
  const step = play(waiting('1h'));
  expect([119, 120].map((time) => step(time, waiting('2h')).work.step)).toEqual(['WaitingForPods', 'Evicting']);
});
