import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { childController } from '../../utils/abort.js';
import { sleep } from '../../utils/clock.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { PRIORITIES, type Priority } from '../../api/fence-results.js';
import { processesThatFit } from './capacity.js';
import { agentDriver } from './driver.js';

const deviceAt = (ip: string, plug = '1', path = '') => ({
  ...{ path, agent: 'fence_x', method: 'Power', command: 'off', canSwitchOn: true, secrets: [], plugs: [plug] },
  ...{ options: { ip, plug }, address: `${ip} ${plug}`, location: { host: ip, outlets: [] } },
});

/** A host's name says how it behaves: `dead` never answers, `stuck` hangs in an `off`, and `slow` takes 5 s. */
function rig(maxProcesses = 22) {
  const clock = new ManualClock();
  const runs: { ip: string; action: string; at: number; end?: string }[] = [];
  const load = { now: 0, peak: 0 };
  const run = async ({ action, options: { ip }, timeoutMs, signal }) => {
    const entry = { ip, action, at: clock.monotonic(), end: undefined };
    runs.push(entry);
    load.peak = Math.max(load.peak, ++load.now);
    const hangs = ip.startsWith('dead') || (ip.startsWith('stuck') && action === 'off');
    const takesMs = ip.startsWith('slow') ? 5 * SECOND : action === 'status' ? 100 : 2 * SECOND;
    await sleep(clock, hangs ? timeoutMs : takesMs, signal);
    entry.end = signal.aborted ? 'aborted' : hangs ? 'timedOut' : 'exited';
    load.now--;
    return { end: entry.end, code: 0, output: '' };
  };
  const driver = agentDriver({ metadata: () => Promise.resolve(undefined), run }, { clock, maxProcesses });
  const request = { signal: childController().signal, timeoutMs: MINUTE, assertLeading: () => undefined };
  const use = async (devices, priority: Priority, more = {}) => {
    const all = typeof devices === 'string' ? [deviceAt(devices)] : devices;
    const session = await driver.open(all, { ...request, priority, ...more });
    const call = { Check: 'status', MachineOff: 'powerOn' }[priority] ?? 'fence';
    const [result] = session ? await Promise.all(all.map((device) => session[call](device))) : [];
    session?.close();
    return { ...result, at: clock.monotonic() };
  };
  const many = (count: number, kind: string, priority: Priority) =>
    Promise.all(Array.from({ length: count }, (_, n) => use(`${kind}-${priority}-${n}`, priority)));
  return { clock, runs, load, use, many };
}

it.each([
  { cores: 2, gib: 1, want: 22 },
  { cores: 64, gib: 1, want: 24 },
  { cores: 1, gib: 64, want: 11 },
  { cores: 2, gib: 0.25, want: 4 },
])('$cores cores and $gib GiB allow $want agents', ({ cores, gib, want }) => {
  expect(processesThatFit({ cores, memoryBytes: gib * 2 ** 30 })).toBe(want);
});

it('switches 20 machines off side by side', async () => {
  const { clock, many } = rig();
  const results = many(20, 'good', 'FirstAttempt');
  await clock.advance(MINUTE);
  expect(Math.max(...(await results).map(({ at }) => at))).toBe(2100);
});

it('starts sessions by priority, then by arrival', async () => {
  const { clock, runs, use } = rig(1);
  const arrivals = ['Retry', 'Check', 'Retry', 'FirstAttempt', 'MachineOff', 'FirstAttempt'] as const;
  arrivals.forEach((priority, n) => void use(`good-${n}`, priority));
  await clock.advance(MINUTE);
  expect(runs.map(({ ip }) => Number(ip.at(-1)))).toEqual([0, 4, 3, 5, 2, 1]);
});

it('starts a session with more devices than the bound, ahead of later ones', async () => {
  const { clock, runs, use } = rig(2);
  void use('good-first', 'FirstAttempt');
  void use(
    ['a', 'b', 'c'].map((name) => deviceAt(`good-${name}`, '1', name)),
    'FirstAttempt',
  );
  void use('good-last', 'FirstAttempt');
  await clock.advance(MINUTE);
  expect(runs.map(({ ip }) => ip.slice(5))).toEqual(['first', 'a', 'b', 'c', 'last']);
});

describe('behind devices that hang', () => {
  it.each([
    { count: 200, kind: 'dead', ahead: 'FirstAttempt', priority: 'MachineOff', waitS: 1 },
    { count: 200, kind: 'stuck', ahead: 'FirstAttempt', priority: 'MachineOff', waitS: 1 },
    { count: 200, kind: 'stuck', ahead: 'Retry', priority: 'FirstAttempt', waitS: 1 },
    { count: 200, kind: 'dead', ahead: 'Retry', priority: 'FirstAttempt', waitS: 1 },
    { count: 200, kind: 'dead', ahead: 'Check', priority: 'FirstAttempt', waitS: 1 },
    { count: 40, kind: 'dead', ahead: 'FirstAttempt', priority: 'FirstAttempt', waitS: 8 },
    { count: 200, kind: 'dead', ahead: 'FirstAttempt', priority: 'FirstAttempt', waitS: 50 },
    { count: 40, kind: 'dead', ahead: 'MachineOff', priority: 'FirstAttempt', waitS: 8 },
    { count: 40, kind: 'dead', ahead: 'FirstAttempt', priority: 'Check', waitS: 8 },
  ] as const)('$priority waits $waitS s at most for $count $kind of $ahead', async (row) => {
    const { clock, runs, use, many } = rig();
    void many(row.count, row.kind, row.ahead);
    await clock.advance(SECOND);
    void use('good', row.priority);
    await clock.advance(row.waitS * SECOND);
    const action = { Check: 'status', MachineOff: 'on', FirstAttempt: 'off' }[row.priority];
    expect(runs).toContainEqual(expect.objectContaining({ ip: 'good', action }));
    expect(runs.filter((run) => run.end === 'aborted' && run.action !== 'status')).toEqual([]);
  });

  it('a slow device gets its turn before the dead ones have timed out', async () => {
    const { clock, use, many } = rig();
    void many(40, 'dead', 'FirstAttempt');
    const result = use('slow', 'FirstAttempt');
    await clock.advance(2 * MINUTE);
    expect(await result).toMatchObject({ ok: true });
    expect((await result).at).toBeLessThan(MINUTE);
  });

  it('each dead device costs one time-out, and fails with it', async () => {
    const { clock, runs, many } = rig();
    const results = many(40, 'dead', 'FirstAttempt');
    await clock.advance(4 * MINUTE);
    expect(runs.filter(({ end }) => end === 'timedOut')).toHaveLength(40);
    expect(new Set((await results).map(({ failure }) => failure.cause))).toEqual(new Set(['TimedOut']));
  });

  it('nothing is probed by one who no longer leads', async () => {
    const { clock, runs, use, many } = rig();
    void many(8, 'dead', 'FirstAttempt');
    const assertLeading = () => {
      throw new Error('not leading');
    };
    await expect(use('good', 'FirstAttempt', { assertLeading })).rejects.toThrow('not leading');
    await clock.advance(SECOND);
    expect(runs.map(({ ip }) => ip)).not.toContain('good');
  });
});

describe('a check', () => {
  it('gives way to a fence on its own host only', async () => {
    const { clock, use } = rig();
    const checks = Promise.all([use([deviceAt('slow-pdu', '1')], 'Check'), use('slow-other', 'Check')]);
    await clock.advance(SECOND);
    void use([deviceAt('slow-pdu', '2')], 'FirstAttempt');
    await clock.advance(MINUTE);
    expect(await checks).toMatchObject([{ failure: { cause: 'Interrupted' }, at: SECOND }, { power: 'On' }]);
  });

  it('waits for a fence on its own host only', async () => {
    const { clock, use } = rig();
    void use([deviceAt('stuck-pdu', '2')], 'FirstAttempt');
    const checks = Promise.all([use([deviceAt('stuck-pdu', '1')], 'Check'), use('good', 'Check')]);
    await clock.advance(2 * MINUTE);
    expect((await checks).map(({ at }) => at)).toEqual([MINUTE + 100, 100]);
  });
});

it('keeps to the bound, ends every session, and cuts no switch short, whatever comes', async () => {
  const arrival = fc.record({
    kind: fc.constantFrom('good', 'dead', 'stuck', 'slow'),
    host: fc.nat(8),
    priority: fc.constantFrom(...PRIORITIES),
    afterMs: fc.constantFrom(0, 0, 500, 3000),
    givesUp: fc.boolean(),
  });
  const holds = async (bound: number, arrivals) => {
    const { clock, runs, load, use } = rig(bound);
    let open = arrivals.length;
    for (const { kind, host, priority, afterMs, givesUp } of arrivals) {
      const stop = new AbortController();
      if (givesUp) clock.after(2500, () => stop.abort());
      void use(`${kind}-${host}${givesUp ? '-gone' : ''}`, priority, { signal: stop.signal }).then(() => open--);
      await clock.advance(afterMs);
    }
    await clock.advance(120 * MINUTE);
    const cut = runs.filter(({ ip, action, end }) => end === 'aborted' && action !== 'status' && !ip.endsWith('gone'));
    expect({ open, cut, excess: Math.max(0, load.peak - bound) }).toEqual({ open: 0, cut: [], excess: 0 });
  };
  const arrivals = fc.array(arrival, { maxLength: 50, size: 'max' });
  await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 12 }), arrivals, holds), { seed: 1, numRuns: 100 });
});
