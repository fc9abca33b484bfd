import { expect, it } from '@jest/globals';
import { at, nodeOf } from '../../test/support/reboot-facts.js';
import { MINUTE } from '../utils/duration.js';
import { isDownAgain, mayHaveRunSince } from './earlier-outage.js';

const fence = (status = 'True', fencedAt = at(0)) => ({
  status: { conditions: [{ type: 'Succeeded', status }], fencing: { bootId: 'first', fencedAt } },
});

it.each([
  { name: 'is still in its outage', status: { downSince: at(-MINUTE), returnedAt: at(-9 * MINUTE) }, want: false },
  { name: 'is back', status: { returnedAt: at(MINUTE) }, want: false },
  { name: 'was back', status: { returnedAt: at(1), downSince: at(2) }, want: true },
  {
    name: 'was back after a failed fence',
    result: 'False',
    status: { returnedAt: at(1), downSince: at(2) },
    want: true,
  },
  { name: 'is being fenced', result: 'Unknown', status: { returnedAt: at(1), downSince: at(2) }, want: false },
  { name: 'was Ready when it was fenced', status: { downSince: at(MINUTE) }, want: false },
  { name: 'stayed Ready for long after', status: { downSince: at(3 * MINUTE) }, want: true },
  { name: 'booted without being missed', status: { downSince: at(MINUTE), agent: { bootId: 'second' } }, want: true },
])('a node that $name is down again: $want', ({ result, status, want }) => {
  expect(isDownAgain(fence(result), status)).toBe(want);
});

it.each([
  { name: 'nothing has changed', fencedAt: at(1), bootId: 'first', want: false },
  { name: 'it has another boot', fencedAt: at(1), bootId: 'second', want: true },
  { name: 'its readiness has changed', fencedAt: at(-1), bootId: 'first', want: true },
])('a node may have run since its fence if $name: $want', ({ fencedAt, bootId, want }) => {
  expect(mayHaveRunSince(fence('True', fencedAt), nodeOf('a', { ready: 'Unknown', bootId }))).toBe(want);
});
