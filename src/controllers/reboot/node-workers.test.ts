import { expect, it } from '@jest/globals';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { nodeWorkers } from './node-workers.js';

const inState = (fencing?: object) => ({ metadata: { name: 'dead' }, status: { fencing } });

it.each([
  { name: 'a new fence', now: inState(), later: 2999, want: 3 },
  { name: 'a step of a fence', now: inState({ phase: 'Releasing' }), later: 2999, want: 3 },
  { name: 'a fence that only waits', now: inState({ phase: 'Pending' }), later: 3000, want: 24 },
  { name: 'a power-on after the release', now: inState({ phase: 'PoweringOn', finishedAt: 'x' }), later: 0, want: 24 },
  { name: 'a deleted fence', now: undefined, later: 0, want: 24 },
])('leaves $want workers beside $name', async ({ now, later, want }) => {
  const clock = new ManualClock();
  const workers = nodeWorkers({ onChange: (listener) => listener('dead', now) }, clock);
  await clock.advance(later);
  expect(workers()).toBe(want);
});
