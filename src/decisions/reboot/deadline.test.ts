import { describe, expect, it } from '@jest/globals';
import { at, factsOf, nodeOf, NOON, policyOf } from '../../../test/support/reboot-facts.js';
import { DAY, HOUR, MINUTE } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { availabilityOf } from './availability.js';
import { deadlineOf } from './deadline.js';
import { withMarks } from './marks.js';
import { nextStatus } from './next-status.js';
import { byTurn } from './slots.js';
import { statusChangesAt } from './wake.js';
import { wantedMarks } from './wanted-marks.js';

/** One node with a live agent. It gets a slot only where a step says `granted`. */
function play(spec: object, agent: object, status: object = {}, name = 'a') {
  const stored = { ...status, agent: { bootId: 'first', due: false, ...agent } };
  let facts = factsOf({ policy: policyOf(spec), node: nodeOf(name), granted: false, status: stored });
  let [now, ids] = [NOON, 0];
  const after = (ms: number, { agent: news = {}, status: more = {}, ...change } = {}) => {
    now += ms;
    facts = { ...facts, ...change, status: { ...facts.status, ...more } };
    for (let rounds = 0; rounds < 20; rounds++) {
      const report = { ...facts.status.agent, confirmed: facts.status.work?.id, ...news };
      facts = { ...facts, freshId: `id-${++ids}`, status: { ...facts.status, agent: report } };
      facts = { ...facts, node: withMarks(facts.node, wantedMarks(facts, now)) };
      const next = nextStatus(facts, now);
      const isAtRest = sameJson(next, facts.status);
      facts = { ...facts, status: next, granted: false };
      if (isAtRest) return { ...next, wakeAt: statusChangesAt(facts, now), availability: availabilityOf(facts, now) };
    }
    throw new Error('it does not come to rest');
  };
  const boot = (bootId: string, report = {}) =>
    after(MINUTE, { node: { ...facts.node, status: nodeOf(name, { bootId }).status }, agent: { bootId, ...report } });
  const order = (claim = {}) =>
    after(0, { agent: { claim: { orderId: after(0, { granted: true }).order.id, ...claim } } });
  return { first: after(0), after, boot, order };
}

const MONTHLY = { maxUptime: '30d' };
const OLD = { bootedAt: at(-40 * DAY) };
const REBOOT = [{ type: 'Drain' }, { type: 'Reboot' }];

describe('maxUptime', () => {
  const rebooted = { type: 'Reboot', outcome: 'Succeeded', orderedAt: at(-2 * DAY), backAt: at(-DAY) };
  it.each([
    { name: 'the boot time', agent: { bootedAt: at(-10 * DAY) }, want: 20 * DAY },
    { name: 'first sight, with an agent that reports none', agent: {}, want: 30 * DAY },
    { name: 'first sight, with a boot time that cannot be read', agent: { bootedAt: 'soon' }, want: 30 * DAY },
    { name: 'first sight, with a report from another boot', agent: { ...OLD, bootId: 'old' }, want: 30 * DAY },
    { name: 'first sight, with a clock that is ahead', agent: { bootedAt: at(400 * DAY) }, want: 30 * DAY },
    { name: 'our last order, with a clock that is behind', agent: OLD, history: [rebooted], want: 28 * DAY },
  ])('counts from $name', ({ agent, history, want }) => {
    const { first, after } = play(MONTHLY, agent, { history });
    expect(first.wakeAt).toBe(NOON + want);
    expect(after(want - 1).phase).toBe('Idle');
    expect(after(1)).toMatchObject({ phase: 'Pending', plannedActions: REBOOT });
  });

  it('takes the boot time from an agent that has been upgraded', () => {
    expect(play(MONTHLY, {}).after(DAY, { agent: OLD }).phase).toBe('Pending');
  });

  it('stores nothing without the field', () => {
    expect(play({}, OLD).first).toMatchObject({ phase: 'Idle', uptime: undefined, wakeAt: Infinity });
  });

  it('reboots once, though the clock of the host stays in the past', () => {
    const { order, boot, after } = play(MONTHLY, OLD);
    expect(order().phase).toBe('Rebooting');
    const back = boot('second');
    expect(back.history).toMatchObject([{ type: 'Reboot', outcome: 'Succeeded' }]);
    expect([back.phase, after(30 * DAY - 1).phase, after(1).phase]).toEqual(['Idle', 'Idle', 'Pending']);
  });

  it('goes on each month while the check fails', () => {
    const { order, boot, after } = play(MONTHLY, { ...OLD, due: undefined, error: 'broken' });
    for (const bootId of ['b', 'c', 'd']) {
      order();
      expect([boot(bootId).phase, after(30 * DAY).phase]).toEqual(['Idle', 'Pending']);
    }
  });

  it('does not try a failed reboot command again', () => {
    const { order, after } = play(MONTHLY, OLD);
    order({ result: 'Failed' });
    expect(after(DAY, { granted: true })).toMatchObject({ phase: 'Failed', work: undefined });
  });

  it('stops where the work takes so long that the node is due again at its end', () => {
    const { order, boot, after } = play({ maxUptime: '1h', verify: { stableFor: '2h', timeout: '3h' } }, OLD);
    const phases = ['b', 'c', 'd', 'e', 'f'].map((bootId) => {
      order();
      boot(bootId);
      return after(2 * HOUR).phase;
    });
    expect(phases).toEqual(['Pending', 'Pending', 'Pending', 'Pending', 'Failed']);
  });

  it('turns a lesser action into a reboot', () => {
    const rules = [{ files: ['/etc/a'], actions: [{ type: 'Restart', unit: 'a' }] }];
    const changes = [{ kind: 'File', name: '/etc/a', change: 'Modified' }];
    const report = { due: true, changes, allowedUnits: ['a'], bootedAt: at(-29 * DAY) };
    const { first, after } = play({ ...MONTHLY, rules }, report);
    expect([first.plannedActions[0].type, after(DAY).plannedActions]).toEqual(['Restart', REBOOT]);
  });

  it.each([
    { name: 'is raised', change: { policy: policyOf({ maxUptime: '60d' }) } },
    { name: 'is removed', change: { policy: policyOf() } },
    { name: 'is too short to be meant', change: { policy: policyOf({ maxUptime: '30m' }) } },
    { name: 'meets an ignored node', change: { node: nodeOf('a', { labels: { 'rekindle.dev/ignore': 'true' } }) } },
    { name: 'meets a boot that nobody ordered', change: { node: nodeOf('a', { bootId: 'second' }) } },
  ])('leaves a node not due once it $name', ({ change }) => {
    const { first, after } = play(MONTHLY, OLD);
    expect([first.phase, after(0, change).phase]).toEqual(['Pending', 'Idle']);
  });

  it('refuses less than an hour', () => {
    const faults = ['59m', '1h', '0s'].map((maxUptime) => policyOf({ maxUptime }).faults.map(({ path }) => path));
    expect(faults).toEqual([['spec.maxUptime'], [], []]);
  });

  it('puts the longest uptime first', () => {
    const nodes = Object.entries({ a: 31, b: 90, c: 40 }).map(
      ([name, days]) => play(MONTHLY, { bootedAt: at(-days * DAY) }, {}, name).first.availability,
    );
    expect(nodes.sort(byTurn).map(({ name }) => name)).toEqual(['b', 'c', 'a']);
  });
});

describe('deadline', () => {
  const SPEC = { deadline: '14d' };
  const DUE = { due: true };
  const maintenance = { id: 'm', requests: ['m'], reason: 'Maintenance' };

  it('passes on time, and overrides nothing', () => {
    const { first, after } = play({ ...SPEC, schedule: { freezes: [{ from: '06-01', until: '07-31' }] } }, DUE);
    expect(first.wakeAt).toBe(NOON + 14 * DAY);
    expect(after(14 * DAY - 1).deadline).toEqual({ since: at(0), at: at(14 * DAY) });
    const late = after(1, { granted: true });
    expect(late).toMatchObject({ phase: 'Pending', deadline: { overdue: true }, waitingFor: [{ reason: 'Freeze' }] });
    expect(deadlineOf(late, policyOf({ deadline: '15d' }), NOON + 14 * DAY)?.overdue).toBe(false);
  });

  it('counts the time for which the node was due before it was set', () => {
    const status = play({}, DUE).after(20 * DAY, { policy: policyOf(SPEC) });
    expect(status.deadline).toEqual({ since: at(0), at: at(14 * DAY), overdue: true });
  });

  it.each([
    { name: 'runs on while the check fails', change: { agent: { due: undefined, error: 'broken' } }, want: at(0) },
    { name: 'runs on while the node is held', change: { spec: { hold: true } }, want: at(0) },
    { name: 'ends when the node is no longer due', change: { agent: { due: false } }, want: undefined },
    { name: 'ends with the field', change: { policy: policyOf() }, want: undefined },
  ])('$name', ({ change, want }) => {
    expect(play(SPEC, DUE).after(DAY, change).deadline?.since).toBe(want);
  });

  it.each([
    { name: 'ends', due: false, want: undefined },
    { name: 'begins again for a node that is due anew', due: true, want: at(20 * DAY + MINUTE) },
  ])('lasts through the work, and then $name', ({ due, want }) => {
    const { after, order, boot } = play(SPEC, DUE);
    after(20 * DAY);
    expect(order().deadline.overdue).toBe(true);
    expect(boot('second', { due }).deadline?.since).toBe(want);
  });

  it('is not started by a maintenance', () => {
    const { after } = play(SPEC, {}, { maintenance });
    expect(after(20 * DAY)).toMatchObject({ dueSince: at(0), deadline: undefined });
    expect(after(0, { agent: DUE }).deadline.since).toBe(at(20 * DAY));
  });

  it('is not put off by a maintenance that leaves the node due', () => {
    const { after } = play(SPEC, DUE);
    const work = { id: 'w', policy: 'all', bootId: 'first', actions: [], maintenance: true, step: 'Releasing' };
    const result = { outcome: 'Succeeded', reason: 'Maintained', message: '' };
    const status = after(DAY, { status: { work: { ...work, result } } });
    expect([status.dueSince, status.deadline.since]).toEqual([at(DAY), at(0)]);
  });
});
