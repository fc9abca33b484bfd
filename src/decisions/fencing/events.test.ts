import { expect, it } from '@jest/globals';
import { at } from '../../../test/support/fencing-facts.js';
import { eventsBetween } from './events.js';

const off = { phase: 'PoweringOn', switched: [{ path: '', power: 'Off' }] };

it.each([
  { want: 'RemediationStarted', after: { phase: 'Pending' } },
  { want: 'FenceAgentSucceeded', before: {}, after: { fencedAt: at(0) } },
  { want: 'FenceAgentFailed', before: {}, after: { failure: { reason: 'FenceAgentFailed', message: '' } } },
  { want: 'PoweredOn', before: off, after: { switched: [{ path: '', power: 'On' }] } },
  { want: 'PowerOnFailed', before: off, after: { ...off, lastError: 'no answer', failures: 1 } },
  { want: 'ConfirmedOff', before: {}, after: { verdict: { reason: 'Accepted', message: '' } } },
])('$want is on the Node too', ({ before, after, want }) => {
  const events = eventsBetween(before, { nodeName: 'n', ...after }).filter(({ reason }) => reason === want);
  expect(events.map(({ on }) => on)).toEqual(['remediation', 'node']);
});
