import { expect, it } from '@jest/globals';
import { commandWriter } from '../cluster/session.js';
import { hold, release, resume, unlock } from './edits.js';

const PAUSED = { 'rekindle.dev/paused': 'yes', other: 'x' };
const halted = { haltedAt: '2026-01-05T00:00:00Z' };

it.each([
  { name: 'ends a pause and keeps the failures', annotations: PAUSED, result: 'Done', want: { other: 'x' } },
  { name: 'ends a halt', status: halted, result: 'Done', want: { 'rekindle.dev/resume': 'id' } },
  { name: 'changes nothing on an active policy', annotations: { 'rekindle.dev/paused': 'False' }, result: 'Unchanged' },
  {
    name: 'fails while the spec pauses',
    annotations: PAUSED,
    spec: { paused: true },
    result: 'Failed',
    want: { other: 'x' },
  },
])('resume $name', ({ annotations, spec, status, result, want }) => {
  const edit = resume({ metadata: { name: 'p', annotations }, spec, status }, 'id', commandWriter({}));
  expect([edit.result, edit.object?.metadata.annotations]).toEqual([result, want]);
});

it("unlocks work that began in this machine's future", () => {
  const status = { work: { startedAt: '2026-01-05T12:00:00.000Z' } };
  const { object } = unlock({ metadata: { name: 'a' }, status }, Date.parse('2026-01-05T11:58:00Z'));
  expect(object.spec.unlockedAt).toBe('2026-01-05T12:00:00.001Z');
});

it('says when a hold comes too late', () => {
  expect(hold({ metadata: { name: 'a' }, status: { work: { claimed: true } } }).message).toContain('too late');
});

const [ONE, TWO] = ['2026-01-05T13:00:00Z', '2026-01-05T14:00:00Z'];
const [one, two] = [ONE, TWO].map(Date.parse);
const timed = (holdUntil: string, more = {}) => ({ hold: true, holdUntil, ...more });

it.each([
  {
    name: 'takes a reason and an end',
    terms: { reason: 'disk', until: one },
    want: timed(ONE, { holdReason: 'disk' }),
  },
  { name: 'inherits nothing from one that is over', spec: { holdUntil: ONE, holdReason: 'x' }, want: { hold: true } },
  {
    name: 'gets longer',
    spec: timed(ONE, { holdReason: 'x' }),
    terms: { until: two },
    want: timed(TWO, { holdReason: 'x' }),
  },
  { name: 'loses its end', spec: timed(ONE), want: { hold: true } },
  { name: 'never gets shorter', spec: timed(TWO), terms: { until: one }, says: 'release it first' },
  { name: 'never gains an end', spec: { hold: true }, terms: { until: one }, says: 'release it first' },
  { name: 'is made once', spec: { hold: true }, says: /^already held$/ },
])('a hold $name', ({ spec, terms, want, says = /^held/ }) => {
  const { object, message } = hold({ metadata: { name: 'a' }, spec }, terms);
  expect(object?.spec).toEqual(want);
  expect(message).toMatch(says);
});

it('a release takes the reason and the end along', () => {
  expect(release({ metadata: { name: 'a' }, spec: timed(ONE, { holdReason: 'x' }) }, 'id').object.spec).toEqual({});
});
