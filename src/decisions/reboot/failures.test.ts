import { expect, it } from '@jest/globals';
import { at, NOON } from '../../../test/support/reboot-facts.js';
import { currentTally, withOutcome } from './failures.js';

const OUTCOMES = { RebootTimedOut: 'Failed', VerifyTimedOut: 'Failed', DrainTimedOut: 'Aborted' };
const tallyOf = (reasons: string[], maxFailures = 2, idOf = String) =>
  reasons.reduce((tally, reason, index) => {
    const entry = { id: idOf(index), reason, outcome: OUTCOMES[reason] ?? 'Succeeded', finishedAt: at(index) };
    return withOutcome(tally, 'a', entry, maxFailures);
  }, {});

it.each([
  { between: 'DrainTimedOut', halts: true },
  { between: 'ReturnedLate', halts: true },
  { between: 'Applied', halts: true },
  { between: 'Rebooted', halts: false },
])('two failures with $between between them halt: $halts', ({ between, halts }) => {
  expect(tallyOf(['RebootTimedOut', between, 'VerifyTimedOut']).haltedAt).toBe(halts ? at(2) : undefined);
});

it('does not halt for drains, for one failure seen twice, or with no limit', () => {
  const twice = ['RebootTimedOut', 'RebootTimedOut'];
  const tallies = [tallyOf(['DrainTimedOut', 'DrainTimedOut']), tallyOf(twice, 2, () => 'same'), tallyOf(twice, 0)];
  expect(tallies.map(({ haltedAt }) => haltedAt)).toEqual([undefined, undefined, undefined]);
});

it('ends a halt only for a new resume', () => {
  const status = { ...tallyOf(['RebootTimedOut', 'RebootTimedOut', 'Rebooted']), handledResume: 'old' };
  const after = (resume: string) =>
    currentTally({ metadata: { annotations: { 'rekindle.dev/resume': resume } }, status }, 5, NOON);
  expect([after('old').haltedAt, after('new')]).toEqual([at(1), { handledResume: 'new' }]);
});
