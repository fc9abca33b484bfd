import { describe, expect, it } from '@jest/globals';
import { beat, healthPolicyOf, healthyPeers, peer, settle } from '../../../test/support/health-facts.js';
import { at, nodeOf, NOON } from '../../../test/support/reboot-facts.js';
import { MINUTE } from '../../utils/duration.js';

const repairs = [{ type: 'Restart', unit: 'crio' }, { type: 'Reboot' }, { type: 'Fence' }];
const policy = healthPolicyOf({ silence: undefined, conditions: [{ type: 'Sick', status: 'True', repairs }] });
const agent = { bootId: 'first', allowedUnits: ['crio.service'] };
const ILLNESS = { type: 'Sick', status: 'True', since: at(-5 * MINUTE) };
const REPAIR = { id: 'r', actions: [{ type: 'Drain' }, { type: 'Reboot' }], reason: 'Sick=True', bootId: 'first' };
const sick = (minutesAgo = 0) => [{ type: 'Sick', status: 'True', lastHeartbeatTime: at(-minutesAgo * MINUTE) }];
const after = (tried: number, deadline = at(0)) => ({ illness: { ...ILLNESS, tried, deadline } });

function climb({ health = {}, status = {}, ...facts } = {}) {
  const stored = { agent, ...status, health: { illness: ILLNESS, ...health } };
  return settle({ policy, heartbeat: beat(1), conditions: sick(), status: stored, ...facts });
}
const summary = ({ health, reason }) => health?.repair?.actions.map(({ type }) => type).join('+') ?? reason;

describe('an ill node that somebody else has fenced', () => {
  const dead = { node: nodeOf('a', { ready: 'Unknown' }), heartbeat: beat(60) };
  const fenced = (minutesAgo: number, bootId = 'first') => ({
    health: after(2),
    status: { history: [{ type: 'Fence', outcome: 'Succeeded', finishedAt: at(-minutesAgo * MINUTE), bootId }] },
  });

  it.each([
    { name: 'is left to boot', ...fenced(1), ...dead, want: 'Boot' },
    { name: 'also before its Lease is late', ...fenced(0), want: 'Boot' },
    { name: 'gets no second cycle if it stays dead', ...fenced(20), ...dead, want: 'StillDown' },
    { name: 'is repaired once it has booted', ...fenced(1, 'earlier'), want: 'Drain+Fence' },
    { name: 'or has plainly run on', ...fenced(20), want: 'Drain+Fence' },
  ])('$name', ({ name, want, ...facts }) => {
    expect([name, summary(climb(facts))]).toEqual([name, want]);
  });
});

describe('an ill node', () => {
  it.each([
    { name: 'waits for its time', now: NOON - 1, want: 'Delay' },
    { name: 'gets its first repair', want: 'Restart' },
    { name: 'has time to recover from it', health: after(1, at(1)), want: 'Delay' },
    { name: 'then gets the second', health: after(1), want: 'Drain+Reboot' },
    { name: 'and the third', health: after(2), want: 'Drain+Fence' },
    {
      name: 'is not drained without a kubelet',
      health: after(2),
      node: nodeOf('a', { ready: 'Unknown' }),
      heartbeat: beat(60),
      want: 'Fence',
    },
    {
      name: 'is drained after all if its kubelet comes back in time',
      health: { ...after(2), repair: { ...REPAIR, actions: [{ type: 'Fence' }] } },
      want: 'Drain+Fence',
    },
    {
      name: 'waits for no long job once its kubelet is gone',
      health: { ...after(1), repair: REPAIR },
      status: { work: { repair: true, step: 'WaitingForPods', actions: REPAIR.actions } },
      node: nodeOf('a', { ready: 'Unknown' }),
      heartbeat: beat(60),
      want: 'Reboot',
    },
    { name: 'is quarantined after the last', health: after(3), want: 'Quarantined' },
    {
      name: 'is quarantined past maxRepairs',
      health: { repairs: ['1', '2', '3'].map((id) => ({ id, at: at(0) })) },
      want: 'Quarantined',
    },
    { name: 'is forgotten once it is well', health: after(1), conditions: [], want: undefined },
    {
      name: 'is not forgotten while a reboot hides its condition',
      health: after(2, at(1)),
      conditions: [],
      want: 'Delay',
    },
    { name: 'is left alone if its reporter is silent', conditions: sick(16), want: 'StaleCondition' },
    { name: "or if its reporter's clock is far ahead", conditions: sick(-16), want: 'StaleCondition' },
    { name: 'waits just after an outage of the API server', watchedMs: 24_000, want: 'Cluster' },
    {
      name: 'waits longer then if Leases are long',
      watchedMs: 60_000,
      heartbeat: beat(1, { durationMs: 320_000 }),
      want: 'Cluster',
    },
    { name: 'waits in a storm', others: [peer('x', 60), peer('y', 60), ...healthyPeers(7)], want: 'Storm' },
    { name: 'waits for planned work', status: { work: { step: 'Evicting' } }, want: 'InProgress' },
    { name: 'is only reported in a dry run', dryRun: true, want: 'DryRun' },
    {
      name: 'loses a repair that has not begun when it recovers',
      health: { repair: REPAIR },
      conditions: [],
      want: undefined,
    },
    { name: 'or when it is put on hold', health: { repair: REPAIR }, spec: { hold: true }, want: 'Exempt' },
    {
      name: 'keeps a repair whose order the agent may be claiming',
      health: { repair: REPAIR },
      status: { order: { id: 'o' }, work: { requestId: 'r', repair: true, step: 'Ordered', actions: REPAIR.actions } },
      conditions: [],
      want: 'Drain+Reboot',
    },
  ])('$name', ({ name, want, ...facts }) => {
    expect([name, summary(climb(facts))]).toEqual([name, want]);
  });

  it.each([
    { name: 'the unit is not allowed', status: { agent: { bootId: 'first' } }, want: '--allow-unit' },
    { name: 'there is no agent', status: { agent: undefined }, want: 'No agent' },
    {
      name: 'the agent does not answer',
      health: { repair: REPAIR },
      status: { history: [{ requestId: 'r', reason: 'AgentSilent', message: 'mute' }] },
      want: 'mute',
    },
    { name: 'no template covers it', health: after(2), coverage: { problem: 'no template' }, want: 'no template' },
  ])('skips a repair, without counting it, if $name', ({ want, ...facts }) => {
    const { health } = climb(facts);
    expect([health.illness.skipped, health.illness.deadline, health.repairs]).toEqual([
      expect.stringContaining(want),
      at(5 * MINUTE),
      undefined,
    ]);
  });

  it('keeps its place on the ladder while the conditions cannot be seen', () => {
    const { health } = climb({ health: after(2), conditions: [], clusterProblem: 'not listed yet' });
    expect(health).toMatchObject({ ...after(2), waitingFor: { reason: 'Cluster' } });
  });

  it.each([
    { name: 'stays while the condition holds', want: 'Fencing' },
    { name: 'is called off when it clears', conditions: [], want: 'deleteFence' },
    { name: 'or clears before its first attempt', conditions: [], phase: 'PoweringOff', want: 'deleteFence' },
    { name: 'or is no longer reported', conditions: sick(60), want: 'deleteFence' },
    { name: 'but not when it cannot be seen', conditions: [], clusterProblem: 'not listed yet', want: 'Fencing' },
    { name: 'gives way to a drain when the kubelet is back', types: ['Fence'], want: 'deleteFence' },
    { name: 'also between attempts', types: ['Fence'], phase: 'PoweringOff', want: 'deleteFence' },
    { name: 'stays while it is gone', types: ['Fence'], node: nodeOf('a', { ready: 'Unknown' }), want: 'Fencing' },
  ])('has a fence that waits, which $name', ({ name, want, phase = 'Pending', types, ...facts }) => {
    const repair = { ...REPAIR, actions: (types ?? ['Drain', 'Fence']).map((type) => ({ type })) };
    const work = {
      requestId: 'r',
      step: 'Ordered',
      claimed: true,
      repair: true,
      bootId: 'first',
      actions: repair.actions,
    };
    const metadata = { namespace: 'ns', name: 'a-f', labels: { 'rekindle.dev/health-fence': 'true' } };
    const fence = {
      id: 'r',
      namespace: 'ns',
      name: 'a-f',
      bootId: 'first',
      leaseUntil: at(30 * MINUTE),
      created: true,
    };
    const { effect, reason } = climb({
      health: { ...after(2), repair, fence },
      status: { handledRepair: 'r', work },
      remediations: [{ metadata, status: { fencing: { phase } } }],
      ...facts,
    });
    expect([name, effect?.kind ?? reason]).toEqual([name, want]);
  });

  it('is given its time only once the repair has been carried out', () => {
    const work = {
      requestId: 'r',
      step: 'Ordered',
      claimed: true,
      repair: true,
      bootId: 'first',
      actions: REPAIR.actions,
    };
    const begun = { health: { ...after(1), repair: REPAIR }, status: { handledRepair: 'r', work } };
    expect(climb(begun).health).toMatchObject({ repair: REPAIR, illness: { tried: 1 }, repairs: [{ type: 'Reboot' }] });
    const { health } = climb({ ...begun, node: nodeOf('a', { bootId: 'second' }) });
    expect([health.repair, health.illness, health.repairs.length]).toEqual([
      undefined,
      after(2, at(5 * MINUTE)).illness,
      1,
    ]);
  });
});

it('orders a restart with a limit that the agents of 0.1.0 can read', () => {
  const conditions = [{ type: 'Sick', status: 'True', repairs: [{ ...repairs[0], timeout: '1d' }] }];
  const { health } = climb({ policy: healthPolicyOf({ silence: undefined, conditions }) });
  expect(health.repair.actions).toEqual([{ type: 'Restart', unit: 'crio', timeout: '24h' }]);
});
