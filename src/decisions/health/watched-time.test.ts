import { describe, expect, it } from '@jest/globals';
import { afterEvent, afterRelist, NOT_WATCHED, silenceMs } from './watched-time.js';

const every = (step: number, from: number, to: number) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, index) => from + index * step);

/** Seconds of silence at `at`, for a node that was last heard before the watch began. */
function silence({ renewals = [], elections = [], relistAt = -1, leaseSeconds = 40, at }) {
  const events = [...renewals.map((t) => [t, leaseSeconds * 1000]), ...elections.map((t) => [t])].sort(
    ([a], [b]) => a - b,
  );
  let time = NOT_WATCHED;
  for (const [t, durationMs] of events)
    time = afterEvent(t === relistAt ? afterRelist(time) : time, t * 1000, durationMs);
  return silenceMs(time, 0, at * 1000) / 1000;
}

describe('silence', () => {
  it.each([
    { name: 'runs while others renew', renewals: every(2, 0, 20), at: 21, want: 21 },
    {
      name: 'runs on leader elections between renewals',
      renewals: [0, 10, 20],
      elections: every(2, 1, 19),
      at: 20,
      want: 20,
    },
    { name: 'stands still three seconds after the last event', renewals: every(2, 0, 20), at: 30, want: 23 },
    { name: 'leaves out a short outage', renewals: [...every(2, 0, 10), ...every(2, 20, 30)], at: 30, want: 23 },
    { name: 'is nothing during a longer one', renewals: every(2, 0, 60), at: 72.5, want: 0 },
    { name: 'starts afresh after it', renewals: [...every(2, 0, 60), 73, 75], at: 75, want: 2 },
    { name: 'starts afresh after a relist', renewals: every(2, 0, 60), relistAt: 56, at: 60, want: 4 },
    {
      name: 'does not run while no node at all renews',
      renewals: [0, 600],
      elections: every(2, 1, 601),
      at: 601,
      want: 1,
    },
    {
      name: 'allows for long Leases',
      renewals: [0, 75],
      leaseSeconds: 300,
      elections: every(2, 1, 79),
      at: 80,
      want: 80,
    },
  ])('$name', (row) => {
    expect(silence(row)).toBe(row.want);
  });
});
