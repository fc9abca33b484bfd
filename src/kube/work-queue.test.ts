import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { recordedLog } from '../../test/support/recorded-log.js';
import { sleep } from '../utils/clock.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { Registry } from '../utils/metrics.js';
import { ApiError } from './api-error.js';
import { queueMetrics } from './queue-metrics.js';
import { WorkQueue } from './work-queue.js';

function setUp(workers: number | (() => number), work: (key: string, clock: ManualClock) => unknown) {
  const [clock, log, stop, registry] = [new ManualClock(), recordedLog(), new AbortController(), new Registry()];
  const passes: string[] = [];
  const reconcile = async (key: string) => {
    passes.push(`${key}@${clock.monotonic()}`);
    return (await work(key, clock)) ?? {};
  };
  const ports = { clock, log, signal: stop.signal, observer: queueMetrics(registry)('test') };
  const queue = new WorkQueue({ name: 'test', workers, reconcile, maxBackoffMs: 1000 }, ports);
  return { queue, clock, log, stop, passes, registry };
}

const takeTenMs = (_key: string, clock: ManualClock) => sleep(clock, 10);

it('starts with run, takes urgent keys first and each key once', async () => {
  const { queue, clock, passes, registry } = setUp(2, takeTenMs);
  for (const key of ['a', 'b', 'a', 'c', 'd']) queue.add(key);
  queue.add('d', true);
  queue.add('d');
  await clock.advance(5);
  expect(await registry.metrics()).toContain('rekindle_queue_depth{queue="test"} 4');
  void queue.run();
  await clock.advance(100);
  expect(passes).toEqual(['d@5', 'a@5', 'b@15', 'c@15']);
});

it('follows a number of workers that changes', async () => {
  let workers = 1;
  const { queue, clock, passes } = setUp(() => workers, takeTenMs);
  for (const key of ['a', 'b', 'c', 'd']) queue.add(key);
  void queue.run();
  await clock.advance(15);
  workers = 2;
  await clock.advance(100);
  expect(passes).toEqual(['a@0', 'b@10', 'c@20', 'd@20']);
});

it('keeps to its workers, never runs a key twice at once, and loses no add', async () => {
  const adds = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c', 'd'), fc.boolean(), fc.nat(15)), { maxLength: 25 });
  const holds = async (workers: number, steps: [string, boolean, number][]) => {
    const [active, owed, faults] = [new Set<string>(), new Set<string>(), [] as string[]];
    const { queue, clock } = setUp(workers, async (key) => {
      if (active.has(key) || active.size >= workers) faults.push(key);
      active.add(key);
      owed.delete(key);
      await sleep(clock, 10);
      active.delete(key);
    });
    void queue.run();
    for (const [key, urgent, pause] of steps) {
      owed.add(key);
      queue.add(key, urgent);
      await clock.advance(pause);
    }
    await clock.advance(1000);
    expect([faults, [...owed]]).toEqual([[], []]);
  };
  await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 3 }), adds, holds), { seed: 1 });
});

it('backs off a failing key up to the limit, delays no other, and forgets after a success', async () => {
  let failing = true;
  const { queue, clock, passes, registry } = setUp(1, (key) => {
    if (key === 'bad' && failing) throw new Error('no');
  });
  void queue.run();
  queue.add('bad');
  queue.add('good');
  await clock.advance(2400);
  expect(passes.splice(0)).toEqual(['bad@0', 'good@0', 'bad@200', 'bad@600', 'bad@1400', 'bad@2400']);
  expect(await registry.metrics()).toContain('rekindle_reconciles_total{queue="test",result="error"} 5');
  failing = false;
  await clock.advance(5000);
  failing = true;
  queue.add('bad');
  await clock.advance(200);
  expect(passes).toEqual(['bad@3400', 'bad@7400', 'bad@7600']);
});

it('tries again soon after a conflict, and does not warn of it', async () => {
  const { queue, clock, passes, log } = setUp(1, () => Promise.reject(new ApiError(409)));
  void queue.run();
  queue.add('a');
  await clock.advance(20);
  expect(passes).toEqual(['a@0', 'a@20']);
  expect(log.lines.map(({ level }) => level)).toEqual(['debug', 'debug']);
});

it('keeps only the latest requeue time, and looks at a far one every ten minutes', async () => {
  const waits = [100, 500, 3_600_000, Infinity];
  const { queue, clock, passes } = setUp(1, () => ({ requeueAt: clock.now() + waits.shift()! }));
  void queue.run();
  queue.add('a');
  await clock.advance(50);
  queue.add('a');
  await clock.advance(10_000_000);
  expect(passes).toEqual(['a@0', 'a@50', 'a@550', 'a@600550']);
});

it('finishes the work in hand when it stops, and begins no more', async () => {
  const { queue, clock, passes, stop } = setUp(1, takeTenMs);
  const stoppedAt = queue.run().then(() => clock.monotonic());
  for (const key of ['a', 'b', 'a']) queue.add(key);
  await clock.advance(1);
  stop.abort();
  await clock.advance(1000);
  expect([await stoppedAt, passes]).toEqual([10, ['a@0']]);
});
