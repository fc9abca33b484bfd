import { describe, expect, it } from '@jest/globals';
import { at, nodeOf, NOON } from '../../test/support/reboot-facts.js';
import { DAY, HOUR, MINUTE } from '../utils/duration.js';
import { agentsCheck } from './checks/agents.js';
import { maintenanceCheck } from './checks/maintenance.js';
import { situationOf } from './explanation.js';
import { outlook } from './forecast.js';
import { requestWarnings } from './maintenance.js';
import { remedies } from './remedies.js';

const POLICY = { metadata: { name: 'all' }, spec: {} };
const WORK = {
  maintenance: true,
  claimed: true,
  step: 'Ordered',
  policy: 'all',
  actions: [{ type: 'Drain' }],
  startedAt: at(0),
  orderedAt: at(0),
};
const wish = (expectedDuration?: string) => ({
  id: 'id',
  requests: ['disk'],
  reason: 'Maintenance for me',
  expectedDuration,
});
const record = (name: string, status: object) => ({ metadata: { name }, status: { seenReady: true, ...status } });
const DUE = record('b', { dueSince: at(-HOUR), plannedActions: [{ type: 'Reboot' }] });

describe('the forecast', () => {
  const forecastOf = (status: object, { policies = [POLICY], now = NOON, stranded = [] } = {}) => {
    const { nodes, blocked } = outlook(
      { policies, nodes: [nodeOf('a'), nodeOf('b')], records: [record('a', status), DUE] },
      now,
      new Set(stranded),
    );
    const turns = nodes.map(({ name, start, maintenance }) => [name, (Date.parse(start) - NOON) / MINUTE, maintenance]);
    return [...turns, ...blocked.map(({ name, reason }) => [name, reason])];
  };

  it('lets a request go first, for as long as it expects', () => {
    expect(forecastOf({ dueSince: at(0), maintenance: wish('2h') })).toEqual([
      ['a', 0, true],
      ['b', 120, undefined],
    ]);
    expect(forecastOf({ work: WORK, maintenance: wish('2h') })).toEqual([
      ['a', 0, true],
      ['b', 120, undefined],
    ]);
  });

  it('counts a request for a node with no policy', () => {
    expect(forecastOf({ dueSince: at(0), maintenance: wish() }, { policies: [] })).toEqual([
      ['a', 0, true],
      ['b', 'NoPolicy'],
    ]);
  });

  it.each([undefined, '1h'])('promises nothing behind a maintenance that has no end in sight: %s', (duration) => {
    expect(forecastOf({ work: WORK, maintenance: wish(duration) }, { now: NOON + HOUR })).toEqual([
      ['a', 'Maintenance'],
      ['b', 'Budget'],
    ]);
  });

  const history = [{ type: 'Maintenance', outcome: 'Succeeded', startedAt: at(-DAY), finishedAt: at(HOUR - DAY) }];
  const down = { downSince: at(0) };
  const back = { work: { ...WORK, handedBackAt: at(0) }, waitingFor: [{ reason: 'Boot' }] };
  const draining = { work: { ...WORK, step: 'Evicting', orderedAt: undefined }, waitingFor: [{ reason: 'Eviction' }] };
  it.each([
    { name: 'that is being drained', status: { ...draining, maintenance: wish('2h') }, change: down },
    { name: 'whose end only its history tells', status: { work: WORK, maintenance: wish(), history }, change: down },
    { name: 'that is handed back', status: back, change: down },
    { name: 'that is slow to return', status: back, options: { now: NOON + 11 * MINUTE }, reason: 'Boot' },
    { name: 'that a run has left', status: { work: WORK, maintenance: wish('2h') }, options: { stranded: ['a'] } },
  ])('cannot tell for a node $name, once it is cut off or late', ({ status, change, options, reason }) => {
    expect(forecastOf(status)[0]).toEqual(['a', 0, true]);
    expect(forecastOf({ ...status, ...change }, options)).toEqual([
      ['a', reason ?? 'Maintenance'],
      ['b', 'Budget'],
    ]);
  });

  it('believes the expectedDuration of a node that is switched off', () => {
    expect(forecastOf({ work: WORK, maintenance: wish('2h'), ...down })[0]).toEqual(['a', 0, true]);
  });
});

describe('explain', () => {
  it.each([
    { name: 'in maintenance', status: { work: WORK, phase: 'Maintenance' }, want: 'delete maintenancerequest disk' },
    {
      name: 'outside the window',
      status: { waitingFor: [{ reason: 'Window' }] },
      want: 'patch maintenancerequest disk',
    },
    { name: 'blocked', status: { waitingFor: [{ reason: 'BlockingPod' }] }, want: 'delete maintenancerequest disk' },
  ])('never suggests a reboot or an unlock for a node that is $name', ({ status, want }) => {
    const input = { node: nodeOf('a', { ready: 'False' }), record: record('a', { ...status, maintenance: wish() }) };
    const commands = remedies(situationOf({ ...input, policies: [], remediations: [], holders: [] })).map(({ words }) =>
      words.join(' '),
    );
    expect(commands.at(-1)).toContain(want);
    expect(commands.join()).not.toMatch(/rekindle (reboot|unlock)/);
  });
});

describe('check and status', () => {
  const request = (name: string, phase: string, type?: string, spec = {}) => ({
    ...{ metadata: { name }, spec: { nodeName: 'a', ...spec } },
    status: { phase, readyAt: at(0), conditions: [{ type, status: 'True', reason: 'NodeDeleted' }] },
  });
  const requests = [
    request('late', 'Ready', 'Overdue', { expectedDuration: '1h' }),
    request('open', 'Ready'),
    request('long', 'Ready', undefined, { expectedDuration: '48h' }),
    request('lost', 'Failed', 'Failed'),
  ];

  it('name the requests that need a person', () => {
    const found = maintenanceCheck.find({ maintenanceRequests: requests }, NOON + DAY);
    expect(found.map(({ reason, names }) => [reason, ...names])).toEqual([
      ['MaintenanceOverdue', 'late'],
      ['MaintenanceOpenEnded', 'open'],
      ['MaintenanceFailed', 'lost'],
    ]);
    expect(requestWarnings(requests)).toEqual([
      expect.stringContaining('late (a)'),
      expect.stringContaining('lost (NodeDeleted)'),
    ]);
  });

  it('miss no agent where the policy requires none', () => {
    const reasons = (spec: object) =>
      agentsCheck
        .find({ policies: [{ ...POLICY, spec }], nodes: [nodeOf('a')], records: [] }, NOON)
        .map(({ reason }) => reason);
    expect([reasons({}), reasons({ requireAgents: false })]).toEqual([['NoAgent'], []]);
  });
});
