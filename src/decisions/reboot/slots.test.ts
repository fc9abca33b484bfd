import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { at, factsOf, nodeOf, NOON, policyOf } from '../../../test/support/reboot-facts.js';
import { MINUTE } from '../../utils/duration.js';
import { availabilityOf } from './availability.js';
import { isNotable } from './fleet.js';
import { allocate } from './slots.js';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const ETCD = 'node-role.kubernetes.io/etcd';
const work = (policy: string) => ({ id: 'w', policy, step: 'Evicting', actions: [] });

/** The nodes that get a slot, from plain descriptions of a fleet. */
function grant(members, specs: readonly object[]) {
  const policies = specs.map((spec, index) => policyOf(spec, `p${index}`));
  const nodes = members.map(({ pool = 0, zone, controlPlane, etcd, state, since = 0 }, index) => {
    const labels = {
      ...(zone && { zone }),
      ...(controlPlane && { [CONTROL_PLANE]: '' }),
      ...(etcd && { [ETCD]: 'true' }),
    };
    const node = nodeOf(`n${index}`, { labels, ready: state === 'down' ? 'Unknown' : 'True' });
    const dueSince = state === 'due' || state === 'blocked' ? at(since) : undefined;
    const status = { seenReady: true, dueSince, work: state === 'busy' ? work(`p${pool}`) : undefined };
    const remediations = state === 'fenced' ? [{ metadata: { name: 'fence', uid: 'fence' } }] : [];
    return availabilityOf(factsOf({ node, status, remediations, policy: policies[pool] }), NOON);
  });
  const candidates = {
    waiting: nodes.filter(({ waitingSince }) => waitingSince !== undefined),
    policies: new Map(policies.map((policy) => [policy.name, policy])),
    startable: new Set(members.flatMap(({ state }, index) => (state === 'due' ? `n${index}` : []))),
  };
  const policySizes = new Map(policies.map(({ name }) => [name, nodes.filter(({ policy }) => policy === name).length]));
  const notable = new Map(nodes.filter(isNotable).map((node) => [node.name, node]));
  const { granted } = allocate(candidates, { size: members.length, notable, policySizes });
  return granted.map((name) => Number(name.slice(1)));
}

describe('over random fleets', () => {
  const often = (common, ...rare) => fc.constantFrom(...Array(8).fill(common), ...rare);
  const member = fc.record({
    pool: fc.nat(2),
    zone: often('east', 'west', 'west', undefined),
    controlPlane: often(false, true, true),
    etcd: often(false, true, true),
    state: often('due', 'idle', 'idle', 'blocked', 'blocked', 'down', 'busy', 'fenced'),
    since: fc.nat(5),
  });
  const limit = fc.constantFrom(1, 2, 5, '10%', '34%', '100%');
  const spec = fc.record(
    { maxUnavailable: limit, topologyKey: fc.constant('zone'), maxNotReady: fc.constantFrom(0, 1, '10%') },
    { requiredKeys: [] },
  );
  const share = (value, of: number) => (typeof value === 'number' ? value : (of * parseInt(value)) / 100);

  /** The rules, written out over the outcome: those that node `index` would break by working beside `granted`. */
  function broken(members, specs, granted: number[], index: number) {
    const [node, { maxUnavailable = 1, maxNotReady = Infinity }] = [members[index], specs[members[index].pool]];
    const others = members.filter(
      (other, at) => at !== index && (granted.includes(at) || ['down', 'busy', 'fenced'].includes(other.state)),
    );
    const slots = Math.max(
      1,
      Math.floor(share(maxUnavailable, members.filter(({ pool }) => pool === node.pool).length)),
    );
    return Object.entries({
      budget: others.filter(({ pool }) => pool === node.pool).length + 1 > slots,
      topology: specs[node.pool].topologyKey && others.some(({ zone }) => zone !== node.zone),
      health: members.filter(({ state }) => state === 'down').length > share(maxNotReady, members.length),
      controlPlane: node.controlPlane && others.some(({ controlPlane }) => controlPlane),
      etcd: node.etcd && others.some(({ etcd }) => etcd),
    }).flatMap(([rule, isBroken]) => (isBroken ? rule : []));
  }

  it('no grant breaks a rule, and no node waits without one', () => {
    let grants = 0;
    const fleets = fc.array(member, { maxLength: 40, size: 'max' });
    const holds = (members, specs) => {
      const granted = grant(members, specs);
      grants += granted.length;
      granted.forEach((index, turn) => {
        expect(members[index].state).toBe('due');
        expect(broken(members, specs, granted.slice(0, turn), index)).toEqual([]);
      });
      const passedOver = [...members.keys()].filter(
        (index) => members[index].state === 'due' && !granted.includes(index),
      );
      expect(passedOver.filter((index) => broken(members, specs, granted, index).length === 0)).toEqual([]);
    };
    fc.assert(fc.property(fleets, fc.tuple(spec, spec, spec), holds), { seed: 1, numRuns: 500 });
    expect(grants).toBeGreaterThan(300);
  });
});

it('takes the longest waiting first, and control-plane nodes last', () => {
  const members = [{ since: 0, controlPlane: true }, { since: 30 }, { since: 10 }, { since: 20 }];
  const due = members.map((member) => ({ ...member, state: 'due' }));
  expect(grant(due, [{ maxUnavailable: 4 }])).toEqual([2, 3, 1, 0]);
});

describe('a node uses a slot', () => {
  const down = (more = {}) => nodeOf('a', { ready: 'False', ...more });
  const young = { creationTimestamp: at(0) };
  const gap = policyOf({ lockReleaseDelay: '5m' });
  const counting = policyOf({ countCordoned: true });
  const cordoned = { spec: { unschedulable: true } };
  const foreignLease = { description: 'held', until: NOON + MINUTE };
  const claimed = { work: { ...work('all'), step: 'Ordered', claimed: true } };
  const deleted = { deletionTimestamp: at(0) };
  it.each([
    { name: 'not for a cordon', node: nodeOf('a', cordoned), foreignLease, want: undefined },
    { name: 'for a cordon with countCordoned', node: nodeOf('a', cordoned), policy: counting, want: 'Cordoned' },
    { name: 'not if it joins cordoned', node: down({ ...young, ...cordoned }), policy: counting, want: undefined },
    { name: "for another's Lease", policy: counting, foreignLease, want: 'NodeLease' },
    { name: 'not once that Lease is over', policy: counting, foreignLease, later: MINUTE, want: undefined },
    { name: 'until its deletion has been counted', node: down(deleted), status: claimed, want: 'InProgress' },
    {
      name: 'if it lost its network',
      node: nodeOf('a', { network: 'True' }),
      status: { seenNetwork: true },
      want: 'NetworkUnavailable',
    },
    { name: 'not if it never had one', node: nodeOf('a', { network: 'True' }), want: undefined },
    { name: 'while it is down', node: down(), want: 'NotReady' },
    { name: 'not while it is joining', node: down(young), want: undefined },
    { name: 'if it was Ready once', node: down(young), status: { seenReady: true }, want: 'NotReady' },
    { name: 'if it never joins', node: down(young), later: 15 * MINUTE, want: 'NotReady' },
    { name: 'not if it is ignored', node: down({ labels: { 'rekindle.dev/ignore': 'true' } }), want: undefined },
    { name: 'not while it is being removed', node: down({ deletionTimestamp: at(0) }), want: undefined },
    { name: 'not after lockTtl', node: down(), status: { lockExpired: true }, want: undefined },
    {
      name: 'not once unlocked',
      node: down(),
      status: { downSince: at(-2) },
      spec: { unlockedAt: at(-1) },
      want: undefined,
    },
    {
      name: 'in an outage after an unlock',
      node: down(),
      status: { downSince: at(-1) },
      spec: { unlockedAt: at(-2) },
      want: 'NotReady',
    },
    { name: 'in the gap', policy: gap, status: { returnedAt: at(0) }, later: 5 * MINUTE - 1, want: 'LockReleaseDelay' },
    { name: 'not after the gap', policy: gap, status: { returnedAt: at(0) }, later: 5 * MINUTE, want: undefined },
  ])('$name', ({ later = 0, want, ...facts }) => {
    expect(availabilityOf(factsOf(facts), NOON + later).slotReason).toBe(want);
  });
});
