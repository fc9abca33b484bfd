import { expect, it } from '@jest/globals';
import { at, factsOf, NOON, policyOf } from '../../../test/support/reboot-facts.js';
import { HOUR } from '../../utils/duration.js';
import { nextStatus } from './next-status.js';

const windows = [{ start: '22:00', end: '23:00' }];
const backOff = { reason: 'DrainTimedOut', message: 'Stuck', attempts: 1, until: at(HOUR + 5250) };

it.each([
  { schedule: { timeZone: 'Europe/Berlin', windows }, want: 'opens at 2026-06-01 22:00 Europe/Berlin' },
  { schedule: { windows }, want: 'opens at 2026-06-01 22:00 UTC' },
  {
    schedule: { timeZone: 'Europe/Berlin', freezes: [{ from: '2026-06-01', until: '2026-12-01' }] },
    want: 'opens at 2026-12-02 00:00 Europe/Berlin',
  },
  { schedule: { timeZone: 'Asia/Kolkata' }, backOff, want: 'attempt is at 2026-06-01 18:30:05 Asia/Kolkata' },
  { schedule: { timeZone: 'Mars/Olympus' }, backOff, want: 'attempt is at 2026-06-01 13:00:05 UTC' },
  { schedule: {}, backOff: { ...backOff, until: 'soon' }, want: 'attempt is at an unknown time' },
])('stores "$want"', ({ schedule, backOff, want }) => {
  const facts = factsOf({ policy: policyOf({ schedule }), status: { agent: { bootId: 'first', due: true }, backOff } });
  expect(nextStatus(facts, NOON).waitingFor.at(-1).message).toContain(want);
});
