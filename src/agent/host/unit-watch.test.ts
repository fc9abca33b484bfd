import { expect, it } from '@jest/globals';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { unitWatch } from './unit-watch.js';

const FAILED = 'x is not active: systemctl is-active exited with 3: failed';
const FELL = 'x did not stay up for 30s';

it.each([
  { name: 'stays up', at: () => ['active', 1] },
  { name: 'crashes after 5s', at: (s) => [s < 5 ? 'active' : 'failed', 1], error: FAILED },
  { name: 'crashes just in time', at: (s) => [s < 30 ? 'active' : 'failed', 1], error: FAILED },
  { name: 'crashes later', at: (s) => [s < 31 ? 'active' : 'failed', 1] },
  { name: 'is restarted between two looks', at: (s) => ['active', Math.floor(s / 5)], error: FELL },
  { name: 'waits for its next restart', at: (s) => [s < 5 ? 'active' : 'activating', 1], error: FELL },
  { name: 'never gets up', at: () => ['activating', 0], error: 'x was not active within 2m' },
  { name: 'is stopped', at: () => ['inactive', 0], error: 'x has stopped' },
  { name: 'is not started by a boot', after: 'boot', at: () => ['inactive', 0] },
  { name: 'starts slowly', after: 'boot', at: (s) => (s < 60 ? ['activating', 0] : ['active', 1]) },
  {
    name: 'starts late and crashes',
    after: 'boot',
    at: (s) => (s < 20 ? ['inactive', 0] : [s < 40 ? 'active' : 'failed', 1]),
    error: FAILED,
  },
  { name: 'has a bad file', after: 'boot', at: () => ['inactive', 0, 'bad-setting'], error: 'systemd cannot load x' },
])('a unit that $name', async ({ at, after = 'actions', error }) => {
  const clock = new ManualClock();
  const start = clock.monotonic();
  const run = async ([, verb]) => {
    const [state, invocation, load = 'loaded'] = at((clock.monotonic() - start) / 1000);
    const stdout = verb === 'show' ? `LoadState=${load}\nInvocationID=${invocation}\n` : `${state}\n`;
    return { kind: 'exited', code: verb === 'show' || state === 'active' ? 0 : 3, stdout, stderr: '' };
  };
  const ended = unitWatch(30_000, run, clock)(['x'], after, new AbortController().signal).catch((e) => e.message);
  await clock.advance(300_000);
  expect(await ended).toBe(error);
});
