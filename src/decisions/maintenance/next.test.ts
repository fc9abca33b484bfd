import { describe, expect, it } from '@jest/globals';
import { at, nodeOf, NOON } from '../../../test/support/reboot-facts.js';
import { MAINTENANCE_ANNOTATION, MAINTENANCE_FINALIZER } from '../../api/maintenance-vocabulary.js';
import { HOUR } from '../../utils/duration.js';
import { requestFaults } from './faults.js';
import { next } from './next.js';

const MARKED = nodeOf('a', { spec: { unschedulable: true }, annotations: { [MAINTENANCE_ANNOTATION]: at(0) } });
const HANDED_OVER = { maintenance: true, claimed: true, step: 'Ordered' };
const RETURNING = { ...HANDED_OVER, handedBackAt: at(0) };

const requestOf = (name: string, spec = {}) => ({
  metadata: { name, uid: `uid-${name}`, creationTimestamp: at(0) },
  spec: { nodeName: 'a', ...spec },
});

/** Each call changes the world, and carries out the decisions until one is to wait. */
function play(node = nodeOf('a')) {
  const facts = { requests: [], node, status: {} };
  return ({ add = [], remove = [], status, now = NOON, ...change } = {}) => {
    Object.assign(facts, change, { isLive: false, status: { ...facts.status, ...status } });
    facts.requests = [...facts.requests, ...add];
    for (const { metadata } of facts.requests) if (remove.includes(metadata.name)) metadata.deletionTimestamp = at(0);
    const log = [];
    for (;;) {
      facts.requests = facts.requests.filter(({ metadata }) => metadata.finalizers ?? !metadata.deletionTimestamp);
      const { kind, request, status: stored, wish, until } = next(facts, now);
      if (kind === 'wait') {
        const line = ({ metadata, status: { phase, conditions } }) => {
          const held = conditions.filter(({ status }) => status === 'True').map(({ type }) => `+${type}`);
          return [metadata.name, phase, conditions[0].reason, ...held].join(' ');
        };
        return { log, until, states: facts.requests.map(line), wish: facts.status.maintenance };
      }
      if (log.push(stored?.phase ?? kind) > 30) throw new Error('it does not come to rest');
      if (kind === 'readLive') facts.isLive = true;
      else if (kind === 'storeWish') facts.status = { ...facts.status, maintenance: wish };
      else if (kind === 'storeRequest') request.status = stored;
      else request.metadata.finalizers = kind === 'addFinalizer' ? [MAINTENANCE_FINALIZER] : undefined;
    }
  };
}

function served(...requests) {
  const step = play();
  step({ add: requests });
  step({ node: MARKED, status: { work: HANDED_OVER } });
  return step;
}

describe('a new request', () => {
  it('gets its finalizer and its Node before the node hears of it', () => {
    expect(play()({ add: [requestOf('disk')] }).log).toEqual(['readLive', 'addFinalizer', 'Queued', 'storeWish']);
  });

  it.each([
    { node: undefined, want: 'NodeNotFound' },
    { node: nodeOf('a', { creationTimestamp: at(1000) }), want: 'NodeReplaced' },
  ])('fails with $want, and asks for nothing', ({ node, want }) => {
    const step = play();
    expect(step({ add: [requestOf('disk')], node })).toMatchObject({
      states: [`disk Failed ${want} +Failed`],
      wish: undefined,
    });
    expect(step({ node: nodeOf('a') }).log).toEqual([]);
  });

  it.each([
    { name: 'its wait', status: { waitingFor: [{ reason: 'Held', message: '' }] }, want: 'Queued Held' },
    { name: 'a reboot', status: { work: { step: 'Ordered', claimed: true } }, want: 'Queued Queued' },
    { name: 'its drain', status: { work: { maintenance: true, step: 'Evicting' } }, want: 'Draining Draining' },
    { name: 'a return', status: { work: RETURNING }, want: 'Queued Queued' },
    { name: 'a lost cordon', status: { work: HANDED_OVER }, node: nodeOf('a'), want: 'Draining Draining' },
    { name: 'an old CRD', status: {}, problem: 'Upgrade the CRDs', want: 'Queued Cluster' },
    { name: 'the hand-over', status: { work: HANDED_OVER }, want: 'Ready Drained +Ready' },
  ])('tells of $name', ({ status, node = MARKED, problem, want }) => {
    expect(play(node)({ add: [requestOf('disk')], status, problem }).states).toEqual([`disk ${want}`]);
  });

  it('is summed up with the others', () => {
    const add = [
      requestOf('a', { requester: 'me', reason: 'disk\n', expectedDuration: '2h' }),
      requestOf('b', { ignoreSchedule: true, expectedDuration: '90m' }),
    ];
    const step = play();
    expect(step({ add }).wish).toMatchObject({
      reason: 'Maintenance for me: disk (and 1 more)',
      ignoreSchedule: true,
      expectedDuration: '2h',
    });
    expect(step({ add: [requestOf('c')] }).wish.expectedDuration).toBeUndefined();
  });

  it('is refused for a duration that cannot be counted', () => {
    expect(
      ['2h', '9999999h'].map((expectedDuration) => requestFaults({ nodeName: 'a', expectedDuration }).length),
    ).toEqual([0, 1]);
  });
});

describe('a request that has its node', () => {
  it('turns overdue at its time, and stays Ready', () => {
    const step = served(requestOf('disk', { expectedDuration: '1h' }));
    expect(step({ now: NOON + HOUR - 1 })).toMatchObject({ states: ['disk Ready Drained +Ready'], until: NOON + HOUR });
    expect(step({ now: NOON + HOUR })).toMatchObject({
      states: ['disk Ready Drained +Ready +Overdue'],
      until: Infinity,
    });
  });

  it('loses its go-ahead before the node is handed back, and stays until that is back', () => {
    const step = served(requestOf('disk'));
    expect(step({ remove: ['disk'] }).log).toEqual(['Returning', 'storeWish']);
    expect(step({ status: { work: RETURNING, failure: { reason: 'RebootTimedOut', message: '' } } }).states).toEqual([
      'disk Returning Returning +Failed',
    ]);
    expect(step({ status: { work: undefined } }).states).toEqual([]);
  });

  it('goes at once if it is not the last', () => {
    const step = served(requestOf('disk'), requestOf('fan'));
    expect(step({ remove: ['disk'] })).toMatchObject({
      states: ['fan Ready Drained +Ready'],
      wish: { requests: ['fan'] },
    });
  });

  it.each([
    { node: undefined, want: 'NodeDeleted' },
    { node: { ...MARKED, metadata: { ...MARKED.metadata, uid: 'other' } }, want: 'NodeReplaced' },
  ])('fails with $want after a live read, and keeps no finalizer', ({ node, want }) => {
    expect(served(requestOf('disk'))({ node, status: { work: undefined, maintenance: undefined } })).toMatchObject({
      log: ['readLive', 'Failed', 'removeFinalizer'],
      states: [`disk Failed ${want} +Failed`],
    });
  });
});
