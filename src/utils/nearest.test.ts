import { expect, it } from '@jest/globals';
import { nearest } from './nearest.js';

it.each([
  { typed: 'time-zone', want: 'timeZone' },
  { typed: 'window', want: 'windows' },
  { typed: 'freazes', want: 'freezes' },
  { typed: 'cron', want: undefined },
  { typed: '', want: undefined },
])('takes "$typed" for $want', ({ typed, want }) => {
  expect(nearest(typed, ['timeZone', 'windows', 'freezes', 'onClose'])).toBe(want);
});
