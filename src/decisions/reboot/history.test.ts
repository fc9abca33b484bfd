import { expect, it } from '@jest/globals';
import { at } from '../../../test/support/reboot-facts.js';
import { withFences } from './history.js';

const remediation = (status: string, fencing: object) => ({
  metadata: { uid: 'r' },
  status: { conditions: [{ type: 'Succeeded', status, reason: 'Why', message: 'So.' }], fencing },
});
const failed = remediation('False', { startedAt: at(0), finishedAt: at(1) });
const byPerson = { proof: 'Person', fencedAt: at(5), finishedAt: at(6) };
const confirmed = remediation('True', { startedAt: at(0), ...byPerson });
const FAILURE = ['r', 'Failed', at(0), at(1)];

it.each([
  { name: 'a fence that failed', seen: [failed], want: [FAILURE] },
  { name: 'a fence that never began', seen: [remediation('False', { finishedAt: at(1) })], want: undefined },
  {
    name: 'a confirmation with no fence',
    seen: [remediation('True', byPerson)],
    want: [['r', 'Succeeded', at(5), at(6)]],
  },
  { name: 'a confirmation during a fence', seen: [confirmed], want: [['r', 'Succeeded', at(0), at(6)]] },
  {
    name: 'a confirmation after a failure',
    seen: [failed, confirmed],
    want: [FAILURE, ['r-confirmed', 'Succeeded', at(5), at(6)]],
  },
  {
    name: 'a confirmation whose release failed too',
    seen: [failed, remediation('False', { startedAt: at(0), ...byPerson })],
    want: [FAILURE, ['r-confirmed', 'Failed', at(5), at(6)]],
  },
])('records $name once', ({ seen, want }) => {
  const history = [...seen, seen.at(-1)].reduce((entries, each) => withFences(entries, [each]), undefined);
  expect(history?.map(({ id, outcome, startedAt, finishedAt }) => [id, outcome, startedAt, finishedAt])).toEqual(want);
});

it('does not record a confirmation again when the failure before it has dropped out', () => {
  const kept = withFences(withFences(undefined, [failed]), [confirmed]).slice(1);
  expect(withFences(kept, [confirmed])).toEqual(kept);
});
