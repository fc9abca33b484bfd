import { afterEach, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { agentReport } from '../api/agent-report.js';
import { ApiError } from '../kube/api-error.js';
import { untilAborted } from '../utils/abort.js';
import { createLogger } from '../utils/logger.js';
import { ManualClock } from '../../test/support/manual-clock.js';
import { Agent } from './agent.js';

const REBOOT = [{ type: 'Reboot' }];
const RESTART = [{ type: 'Restart', unit: 'x.service', timeout: '2m' }];
const never = () => new Promise(() => undefined);

function merged(target, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const result = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = merged(result[key], value);
  }
  return result;
}

/** One NodeReboot and one host, which outlive the agents that run on them. */
class World {
  clock = new ManualClock();
  object = { metadata: { name: 'n', uid: 'u', resourceVersion: '1' }, status: {} };
  watchers = new Set();
  reports = [];
  acts = [];
  bootId = 'boot-1';
  boot = {};
  need = 'c1';
  hasWatchdog = false;
  journal;
  /** Runs before and after each call of a port. It may throw, or crash the agent. */
  hook = () => undefined;
  onAct = () => undefined;
  onWatch = () => undefined;
  #processes = [];
  #ids = 0;

  get report() {
    return this.object.status.agent;
  }

  set(status) {
    const resourceVersion = String(Number(this.object.metadata.resourceVersion) + 1);
    this.object = merged(this.object, JSON.parse(JSON.stringify({ metadata: { resourceVersion }, status })));
    for (const watcher of this.watchers) watcher({ type: 'MODIFIED', object: this.object });
    return this.object;
  }

  order(actions, more = {}) {
    const expiresAt = new Date(this.clock.now() + 30_000).toISOString();
    this.set({ order: { id: 'o1', bootId: this.bootId, expiresAt, actions, changesId: 'c1', ...more } });
    return this.clock.advance(1000);
  }

  /** As after SIGKILL, no call of theirs takes effect or returns. */
  crash() {
    for (const process of this.#processes.splice(0)) process.abort();
  }

  start() {
    const process = new AbortController();
    this.#processes.push(process);
    const port =
      (name, work) =>
      async (...args) => {
        await this.hook(`before ${name}`);
        if (process.signal.aborted) return never();
        const result = await work(...args);
        await this.hook(`after ${name}`);
        return process.signal.aborted ? never() : result;
      };
    const act = (what, signal) => (this.acts.push(what), this.onAct(signal));
    const ports = {
      clock: this.clock,
      log: createLogger('silent'),
      newId: () => `id-${++this.#ids}`,
      journal: { load: port('load', () => this.journal), save: port('save', (value) => (this.journal = value)) },
      api: {
        get: port('get', () => this.object),
        listPage: port('list', () => ({ items: [this.object], resourceVersion: this.object.metadata.resourceVersion })),
        patch: port('patch', (_resource, _ref, patch) => this.#patch(patch)),
        watch: (_resource, _query, { onEvent, signal }) => {
          this.watchers.add(onEvent);
          onEvent({ type: 'MODIFIED', object: this.object });
          return untilAborted(signal).then(() => this.watchers.delete(onEvent));
        },
      },
      host: {
        checkPeriodMs: 10_000,
        bootId: async () => this.bootId,
        describeBoot: () => this.boot,
        check: port('check', () => this.#check(port)),
        busy: port('busy', () => (this.busy instanceof Error ? Promise.reject(this.busy) : this.busy)),
        watchUnits: port('watch', (units, after) => this.onWatch(units, after)),
        reboot: port('act', (signal) => act('Reboot', signal)),
        apply: port('act', ({ type, unit }, signal) => act(`${type} ${unit}`, signal)),
      },
    };
    void new Agent(
      { nodeName: 'n', allowedUnits: ['x.service'], hasWatchdog: this.hasWatchdog },
      ports,
      process.signal,
    ).run();
    return this.clock.advance(1000);
  }

  restart() {
    this.crash();
    return this.start();
  }

  /** Runs `effect` the next time that the agent reaches this point. */
  once(point, effect) {
    this.hook = (reached) => {
      if (reached !== point) return undefined;
      this.hook = () => undefined;
      return effect();
    };
  }

  #check(port) {
    const id = this.need;
    if (id instanceof Error) throw id;
    const markApplied = port('mark', () => this.need === id && (this.need = undefined));
    return (
      id && { id, reason: 'why', changes: this.changes ?? [{ kind: 'File', name: '/a', change: 'Added' }], markApplied }
    );
  }

  #patch({ metadata, status }) {
    if (metadata && metadata.resourceVersion !== this.object.metadata.resourceVersion) throw new ApiError(409);
    expect(Object.keys(status)).toEqual(['agent']);
    const written = this.set(status);
    this.reports.push(agentReport.parse(this.report));
    return written;
  }
}

const worlds = [];
async function started(settings = {}) {
  const world = Object.assign(new World(), settings);
  worlds.push(world);
  await world.start();
  return world;
}
afterEach(() => worlds.splice(0).forEach((world) => world.crash()));
const fail = (message) => () => Promise.reject(new Error(message));

describe('the report', () => {
  it('is written once for each change, and a failed check is neither due nor not due', async () => {
    const world = await started();
    for (const need of ['c1', new Error('no\u001b[2Jmount'), undefined]) {
      world.need = need;
      await world.clock.advance(60_000);
    }
    const common = { bootId: 'boot-1', allowedUnits: ['x.service'] };
    expect(world.reports).toEqual([
      {
        ...common,
        due: true,
        reason: 'why',
        changesId: 'c1',
        changes: [{ kind: 'File', name: '/a', change: 'Added' }],
      },
      { ...common, error: 'no [2Jmount' },
      { ...common, due: false },
    ]);
  });

  it.each([
    { name: 'at the limit', names: Array(200).fill('/a'), other: undefined },
    { name: 'past the limit', names: Array(201).fill('/a'), other: 'changes that do not fit in this report: 2' },
    {
      name: 'with a long name',
      names: ['/a', '/'.padEnd(513, 'b')],
      other: 'changes that do not fit in this report: 1',
    },
  ])('counts what does not fit as uncovered: $name', async ({ names, other }) => {
    const world = await started({ changes: names.map((name) => ({ kind: 'File', name, change: 'Added' })) });
    expect(world.reports[0].changes.find(({ kind }) => kind === 'Other')?.name).toBe(other);
  });

  it('confirms work with a fresh check, in one write', async () => {
    const world = await started();
    world.need = undefined;
    world.set({ work: { id: 'w1', step: 'Confirming' } });
    await world.clock.advance(1);
    expect(world.reports.slice(1)).toMatchObject([{ confirmed: 'w1', due: false }]);
  });

  it('keeps the claim across a boot, and drops the confirmation', async () => {
    const world = await started();
    world.set({ work: { id: 'w1', step: 'Confirming' } });
    await world.order(REBOOT);
    world.set({ work: { step: 'Ordered' } });
    Object.assign(world, { bootId: 'boot-2', need: undefined, journal: undefined });
    await world.restart();
    const claim = { orderId: 'o1', token: 'id-1' };
    expect(world.report).toEqual({ bootId: 'boot-2', due: false, allowedUnits: ['x.service'], claim });
  });

  it('is not rewritten without pause against another writer', async () => {
    const world = await started();
    world.hook = (point) =>
      point === 'after patch' && world.reports.length < 500 && world.set({ agent: { bootId: 'other' } });
    world.set({ agent: { bootId: 'other' } });
    await world.clock.advance(25_000);
    expect(world.reports).toHaveLength(60);
  });
});

describe('an order', () => {
  it.each([
    { name: 'for another boot', actions: REBOOT, more: { bootId: 'boot-0' } },
    { name: 'that has expired', actions: REBOOT, more: { expiresAt: '2026-01-05T00:00:01Z' } },
    { name: 'with no readable expiry', actions: REBOOT, more: { expiresAt: 'soon' } },
    { name: 'with an unknown action', actions: [...RESTART, { type: 'Kexec' }] },
    { name: 'with a drain', actions: [{ type: 'Drain' }, ...REBOOT] },
    { name: 'with a reboot among others', actions: [...RESTART, ...REBOOT] },
    { name: 'with no unit', actions: [{ type: 'Restart' }] },
    { name: 'for other changes', actions: RESTART, more: { changesId: 'c0' } },
    { name: 'for changes that have only just grown', actions: RESTART, need: 'c2' },
  ])('is left alone $name', async ({ actions, more, need = 'c1' }) => {
    const world = await started();
    world.need = need;
    await world.order(actions, more);
    expect([world.report.claim, world.acts]).toEqual([undefined, []]);
  });

  it('is not carried out if it was withdrawn just before the claim', async () => {
    const world = await started();
    world.once('before patch', () => world.set({ order: null }));
    await world.order(REBOOT);
    expect([world.report.claim, world.acts]).toEqual([undefined, []]);
  });

  it('is claimed before the reboot, which never reports success', async () => {
    const world = await started({ need: new Error('broken') });
    const claims = [];
    world.onAct = () => void claims.push(world.report.claim);
    await world.order(REBOOT);
    expect([...claims, world.report.claim]).toEqual(Array(2).fill({ orderId: 'o1', token: 'id-1' }));
  });

  it('fails with the cause of a reboot that is not happening, and the next order is tried', async () => {
    const world = await started({ onAct: () => 'denied' });
    await world.order(REBOOT);
    expect(world.report.claim).toMatchObject({ result: 'Failed', message: 'denied' });
    world.onAct = () => undefined;
    await world.order(REBOOT, { id: 'o2' });
    expect([world.report.claim, world.acts]).toEqual([{ orderId: 'o2', token: 'id-2' }, ['Reboot', 'Reboot']]);
  });

  it.each(['before patch', 'after patch'])('is carried out once when the connection breaks %s', async (point) => {
    const world = await started();
    world.once(point, fail('reset'));
    await world.order(REBOOT);
    expect(world.acts).toEqual(['Reboot']);
  });

  it('is carried out by one of two agents on a node', async () => {
    const world = await started();
    await world.start();
    await world.order(REBOOT);
    expect(world.acts).toEqual(['Reboot']);
  });

  it('fails untried if the state cannot be written', async () => {
    const world = await started();
    world.hook = (point) => point === 'before save' && fail('disk full')();
    await world.order(REBOOT);
    expect([world.report.claim.message, world.acts]).toEqual(['disk full', []]);
  });

  it.each([
    { name: 'soon', meanwhile: () => undefined, acts: ['Reboot'], result: undefined },
    { name: 'long after its expiry', meanwhile: (world) => world.clock.advance(150_000), acts: [], result: 'Failed' },
    { name: 'after it was abandoned', meanwhile: (world) => world.set({ order: null }), acts: [], result: 'Failed' },
    { name: 'with no state', meanwhile: (world) => (world.journal = undefined), acts: [], result: undefined },
    { name: 'in a new boot', meanwhile: (world) => (world.bootId = 'boot-2'), acts: [], result: undefined },
  ])('that was claimed just before a crash: the agent returns $name', async ({ meanwhile, acts, result }) => {
    const world = await started();
    world.once('after patch', () => world.crash());
    await world.order(REBOOT);
    await meanwhile(world);
    await world.start();
    expect([world.acts, world.report.claim.result]).toEqual([acts, result]);
  });
});

describe('an agent with a watchdog', () => {
  const reports = (state, bootId = 'boot-1') => ({ agent: { watchdog: { bootId, instance: 'i', state } } });

  it.each([
    { name: 'says Arming', status: reports('Arming') },
    { name: 'says Armed', status: reports('Armed') },
    { name: 'says Disarming', status: reports('Disarming') },
    { name: 'is lost', status: { agent: null } },
    { name: 'is of the last boot', status: reports('Disarmed', 'boot-0') },
  ])('puts a reboot off while the report on the watchdog $name', async ({ status }) => {
    const world = await started({ hasWatchdog: true });
    world.set(reports('Armed'));
    world.set(status);
    await world.order(REBOOT);
    expect([world.report.claim, world.acts]).toEqual([undefined, []]);

    world.set(reports('Disarmed'));
    await world.clock.advance(1000);
    expect(world.acts).toEqual(['Reboot']);
  });

  it('reboots at once if it is only a witness', async () => {
    const world = await started({ hasWatchdog: true });
    world.set(reports(undefined));
    await world.order(REBOOT);
    expect(world.acts).toEqual(['Reboot']);
  });
});

describe('a busy host', () => {
  it('causes no write while nothing is due, or while the rules want nothing done', async () => {
    for (const need of [undefined, 'c1']) {
      const world = await started({ need });
      world.busy = 'apt';
      world.set({});
      await world.clock.advance(60_000);
      expect(world.reports).toHaveLength(1);
    }
  });

  it('is named in the same write as the need, until it is free', async () => {
    const world = await started({ busy: 'apt' });
    await world.clock.advance(60_000);
    world.busy = undefined;
    await world.clock.advance(10_000);
    expect(world.reports.map(({ due, busy }) => [due, busy])).toEqual([
      [true, 'apt'],
      [true, undefined],
    ]);
  });

  it.each([
    { busy: 'apt', report: { busy: 'apt' } },
    { busy: new Error('no /proc'), report: { busyError: 'no /proc' } },
  ])('neither confirms nor claims, so an older controller does no harm: $report', async ({ busy, report }) => {
    const world = await started({ need: undefined, busy });
    world.set({ work: { id: 'w1', step: 'Confirming' } });
    await world.order(REBOOT);
    expect([world.report, world.acts]).toEqual([
      { bootId: 'boot-1', due: false, allowedUnits: ['x.service'], ...report },
      [],
    ]);
  });

  it.each([[REBOOT], [RESTART]])('that is found after the claim puts the order off for good: %j', async (actions) => {
    const world = await started();
    world.once('after patch', () => (world.busy = 'apt'));
    await world.order(actions);
    world.busy = undefined;
    await world.restart();
    expect(world.report.claim).toMatchObject({ result: 'Failed', deferred: true, message: 'the host is busy: apt' });
    expect(world.acts).toEqual([]);
  });
});

describe('lesser actions', () => {
  it('fail if a unit does not stay up, and leave the changes due', async () => {
    const world = await started({ onWatch: fail('it fell') });
    await world.order(RESTART);
    expect(world.report).toMatchObject({ due: true, claim: { result: 'Failed', message: 'it fell' } });
  });

  it('run in order, and their result comes in one write with what is left', async () => {
    const world = await started();
    world.hook = (point) => point === 'before save' && new Promise((resolve) => world.clock.after(10, resolve));
    await world.order([{ type: 'DaemonReload' }, ...RESTART]);
    expect(world.acts).toEqual(['DaemonReload undefined', 'Restart x.service']);
    expect(world.reports.map(({ due, claim }) => [due, claim?.result])).toEqual([
      [true, undefined],
      [true, undefined],
      [false, 'Succeeded'],
    ]);
  });

  it('may be none at all, after a drain that was all that a rule asked for', async () => {
    const world = await started();
    await world.order([]);
    expect(world.report).toMatchObject({ due: false, claim: { result: 'Succeeded' } });
  });

  it('stop at the first failure, and leave the changes due', async () => {
    const world = await started({ onAct: fail('no such unit') });
    await world.order([...RESTART, ...RESTART]);
    expect(world.acts).toHaveLength(1);
    expect(world.report).toMatchObject({ changesId: 'c1', claim: { result: 'Failed', message: 'no such unit' } });
  });

  it('do not begin if one unit is not allowed', async () => {
    const world = await started();
    await world.order([...RESTART, { type: 'Reload', unit: 'sshd' }]);
    expect([world.report.claim.message, world.acts]).toEqual(["sshd is not in this agent's --allow-unit", []]);
  });

  it.each([true, false])('fail when the agent dies in them (state kept: %s)', async (kept) => {
    const world = await started({ onAct: never });
    await world.order(RESTART);
    if (!kept) world.journal = undefined;
    await world.restart();
    expect([world.report.claim.result, world.acts]).toEqual(['Failed', ['Restart x.service']]);
  });

  it('put off the confirmation of new work, which needs a report of a fresh check', async () => {
    let finish;
    const world = await started({ onAct: () => new Promise((resolve) => (finish = resolve)) });
    await world.order(RESTART);
    world.need = new Error('the check is broken');

    world.set({ order: null, work: { id: 'w2', step: 'Confirming' } });

    await world.clock.advance(1000);
    expect(world.report.confirmed).toBeUndefined();
    finish();
    await world.clock.advance(1000);
    expect(world.report).toMatchObject({ confirmed: 'w2', error: 'the check is broken' });
  });

  it('that hang give way to an order to reboot', async () => {
    const world = await started({ onAct: (signal) => untilAborted(signal).then(fail('stopped')) });
    await world.order(RESTART);
    await world.order(REBOOT, { id: 'o2' });
    expect([world.report.claim.orderId, world.acts]).toEqual(['o2', ['Restart x.service', 'Reboot']]);
  });
});

it('acts at most once, whatever crashes, lost replies and lost records come', async () => {
  const mishaps = {
    none: () => undefined,
    crash: (world) => world.crash(),
    error: fail('reset'),
    conflict: (world) => void world.set({}),
    loseRecord: (world, lost) => (
      world.crash(),
      void (lost === 'state' ? (world.journal = undefined) : world.set({ agent: null }))
    ),
  };
  const script = fc.array(fc.constantFrom('none', 'none', 'none', ...Object.keys(mishaps)), {
    maxLength: 60,
    size: 'max',
  });
  const holds = async (actions, lost, steps) => {
    const world = await started();
    const left = [...steps];
    world.hook = (point) => {
      const step = left.shift() ?? 'none';
      // With its state unreadable and its claim gone, nothing could tell an agent that it has acted.
      return step === 'error' && point.endsWith('load') && lost === 'claim' ? undefined : mishaps[step](world, lost);
    };
    await world.order(actions, { expiresAt: '2026-01-06T00:00:00Z' });
    for (let round = 0; round < 12; round++) await world.restart();
    world.crash();
    expect(world.acts.length).toBeLessThanOrEqual(1);
    if (world.report?.claim?.result === 'Succeeded') expect(world.acts).toEqual(['Restart x.service']);
  };
  const property = fc.asyncProperty(fc.constantFrom(REBOOT, RESTART), fc.constantFrom('state', 'claim'), script, holds);
  await fc.assert(property, { seed: 1, numRuns: 400 });
});
