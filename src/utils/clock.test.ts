import { getEventListeners } from 'node:events';
import { afterEach, expect, it, jest } from '@jest/globals';
import { sleep, systemClock } from './clock.js';
import { DAY } from './duration.js';
import { ManualClock } from '../../test/support/manual-clock.js';

afterEach(() => jest.useRealTimers());

it("waits longer than one of Node's timers can, and can be cancelled in the second one", () => {
  jest.useFakeTimers();
  const [kept, cancelled] = [jest.fn(), jest.fn()];
  systemClock.after(30 * DAY, kept);
  const cancel = systemClock.after(30 * DAY, cancelled);
  jest.advanceTimersByTime(30 * DAY - 1);
  expect(kept).not.toHaveBeenCalled();
  cancel();
  jest.advanceTimersByTime(1);
  expect([kept.mock.calls.length, cancelled.mock.calls.length]).toEqual([1, 0]);
});

it('sleeps until the time is up or the signal aborts', async () => {
  const [clock, stop] = [new ManualClock(), new AbortController()];
  const wakeTime = (ms: number) => sleep(clock, ms, stop.signal).then(() => clock.monotonic());
  const sleepers = [wakeTime(10), wakeTime(1000)];
  await clock.advance(50);
  expect(getEventListeners(stop.signal, 'abort')).toHaveLength(1);
  stop.abort();
  expect(await Promise.all([...sleepers, wakeTime(1000)])).toEqual([10, 50, 50]);
});

it('never turns the manual clock back', async () => {
  const clock = new ManualClock();
  clock.after(5, () => clock.freezeFor(100));
  await clock.advance(10);
  expect(clock.monotonic()).toBe(105);
});
