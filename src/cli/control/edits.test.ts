import { expect, it } from '@jest/globals';
import { commandWriter } from '../cluster/session.js';
import { hold, resume, unlock } from './edits.js';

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
