import { describe, expect, it } from '@jest/globals';
import { Registry } from '../../utils/metrics.js';
import { registerGauges } from './gauges.js';
import { OperationMetrics } from './operations.js';
import { STATE_GAUGES } from './state.js';

const at = (seconds) => new Date(seconds * 1000).toISOString();
const named = (name, status?) => ({ metadata: { name }, status });
const series = async (registry) => (await registry.metrics()).split('\n').filter((line) => /^\w/.test(line));
const notZero = async (registry) => (await series(registry)).filter((line) => !/ 0$|_bucket/.test(line));

function registryOf(state) {
  const registry = new Registry();
  registerGauges(registry, STATE_GAUGES, () => ({ nodeReboots: [], policies: [], ...state }));
  return registry;
}

describe('the state gauges', () => {
  it('show who waits, since when and why', async () => {
    const waitingFor = [{ reason: 'Window' }, { reason: 'BlockingPod' }, { reason: 'BlockingPod' }];
    const backOff = { reason: 'DrainTimedOut', attempts: 3 };
    const nodeReboots = [
      named('a', { policy: 'pool', phase: 'Pending', dueSince: at(100), waitingFor, backOff }),
      named('b', { policy: 'pool', phase: 'Failed', downSince: at(200) }),
      named('c'),
    ];
    expect(await notZero(registryOf({ nodeReboots }))).toEqual([
      'rekindle_nodes{policy="pool",phase="Pending"} 1',
      'rekindle_nodes{policy="pool",phase="Failed"} 1',
      'rekindle_nodes{policy="",phase="Idle"} 1',
      'rekindle_node_phase{node="b",policy="pool",phase="Failed"} 1',
      'rekindle_node_waiting{node="a",policy="pool",reason="Window"} 1',
      'rekindle_node_waiting{node="a",policy="pool",reason="BlockingPod"} 1',
      'rekindle_node_due_since_timestamp_seconds{node="a",policy="pool"} 100',
      'rekindle_node_down_since_timestamp_seconds{node="b",policy="pool"} 200',
      'rekindle_node_backoff_attempts{node="a",policy="pool",reason="DrainTimedOut"} 3',
    ]);
  });

  it('show each deadline, and who has passed it', async () => {
    const nodeReboots = [
      named('a', { deadline: { at: at(5), overdue: true } }),
      named('b', { deadline: { at: at(9) } }),
    ];
    const lines = await series(
      registryOf({ nodeReboots, policies: [named('pool', { overdue: 1 }), named('none', {})] }),
    );
    expect(lines.filter((line) => /deadline|overdue/.test(line))).toEqual([
      'rekindle_node_deadline_timestamp_seconds{node="a",policy=""} 5',
      'rekindle_node_deadline_timestamp_seconds{node="b",policy=""} 9',
      'rekindle_node_overdue{node="a",policy=""} 1',
      'rekindle_policy_overdue_nodes{policy="pool"} 1',
    ]);
  });

  it('show a held node, though nothing is due', async () => {
    const nodeReboots = [true, false].map((hold) => ({ ...named(`${hold}`, { policy: 'pool' }), spec: { hold } }));
    const lines = await series(registryOf({ nodeReboots }));
    expect(lines.filter((line) => line.includes('held'))).toEqual(['rekindle_node_held{node="true",policy="pool"} 1']);
  });

  it('show a policy only as far as it has been judged', async () => {
    const conditions = [
      { type: 'Valid', status: 'False' },
      { type: 'Paused', status: 'True' },
    ];
    const status = { conditions, haltedAt: at(1), slots: 2, unavailable: 1, nextWindow: { open: true } };
    const lines = await series(registryOf({ policies: [named('pool', status), named('new')] }));
    expect(lines.filter((line) => line.startsWith('rekindle_policy'))).toEqual([
      'rekindle_policy_valid{policy="pool"} 0',
      'rekindle_policy_paused{policy="pool"} 1',
      'rekindle_policy_halted{policy="pool"} 1',
      'rekindle_policy_window_open{policy="pool"} 1',
      'rekindle_policy_slots{policy="pool"} 2',
      'rekindle_policy_unavailable_nodes{policy="pool"} 1',
    ]);
  });

  it('have no series for idle nodes, and lose those of a node that goes', async () => {
    const idle = Array.from({ length: 5000 }, (_, index) => named(`idle-${index}`, { policy: 'pool', phase: 'Idle' }));
    const state = { nodeReboots: [...idle, named('a', { policy: 'pool', phase: 'Draining', dueSince: at(1) })] };
    const registry = registryOf(state);
    expect(await series(registry)).toHaveLength(12);
    state.nodeReboots = idle;
    expect(await notZero(registry)).toEqual(['rekindle_nodes{policy="pool",phase="Idle"} 5000']);
  });
});

describe('the counts of work', () => {
  const reboot = { policy: 'pool', type: 'Reboot', startedAt: at(0), cordonedAt: at(10), orderedAt: at(40) };
  const drained = ['drain_duration_seconds_sum 30', 'drain_duration_seconds_count 1'];
  const booted = ['reboot_duration_seconds_sum 60', 'reboot_duration_seconds_count 1'];

  it.each([
    {
      name: 'a reboot',
      history: [{ ...reboot, outcome: 'Succeeded', backAt: at(100) }],
      want: ['operations_total Reboot Succeeded 1', ...drained, ...booted],
    },
    {
      name: 'a drain that never finished',
      history: [{ ...reboot, outcome: 'Aborted', orderedAt: undefined }],
      want: ['operations_total Reboot Aborted 1'],
    },
    {
      name: 'a restart in place of a reboot',
      history: [{ ...reboot, type: 'Apply', outcome: 'Succeeded', cordonedAt: undefined, backAt: at(100) }],
      want: ['operations_total Apply Succeeded 1', 'reboots_avoided_total 1'],
    },
    ...[undefined, at(100)].map((backAt) => ({
      name: `a failure ${backAt ? 'after' : 'before'} the boot, with a late return, only once`,
      history: [
        { ...reboot, outcome: 'Failed', backAt },
        { ...reboot, outcome: 'Succeeded', backAt: at(100) },
      ],
      want: ['operations_total Reboot Failed 1', ...drained, ...booted],
    })),
    { name: 'nothing for a deleted policy', history: [{ ...reboot, policy: 'gone', outcome: 'Aborted' }], want: [] },
  ])('take in $name', async ({ history, want }) => {
    const registry = new Registry();
    const metrics = new OperationMetrics(registry);
    metrics.addPolicy('pool');
    for (const entry of history) metrics.count(entry as never, history as never);
    metrics.addPolicy('pool');

    const bare = (line) => line.replace(/^rekindle_|{policy="pool"|}|"/g, '').replace(/,\w+=/g, ' ');
    expect((await notZero(registry)).map(bare)).toEqual(want);
    metrics.keepPolicies(() => false);
    expect(await series(registry)).toEqual([]);
  });
});
