import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { dutiesOf, MAX_WARDS, memberOf, withDuties } from './witnesses.js';

/** A node's failure domain is the first letter of its name. */
const member = (node, more = {}) => ({
  ...{ node, domain: node[0], hasWatchdog: true, isReliable: true, witnesses: [] },
  ...{ asWitness: { node, address: `${node}:1`, publicKey: node }, ...more },
});
const plan = (members) => dutiesOf(new Map(members.map((each) => [each.node, each])));
const names = (duties, node) => duties.get(node).witnesses?.map((each) => each.node) ?? [];

it.each([
  { name: 'three other domains', others: 'a2 b1 c1 d1', want: 'b1 c1 d1' },
  { name: 'any other domain before its own', others: 'a2 a3 b1 b2 b3', want: 'b1 b2 b3' },
  { name: 'its own domain if it must', others: 'a2 a3 b1', want: 'a2 a3 b1' },
  { name: 'both others of three nodes', others: 'a2 a3', want: 'a2 a3' },
  { name: 'nobody of two nodes', others: 'b1', want: '' },
  { name: 'those that it has', others: 'b1 b2 c1 c2 d1 d2', has: 'b2 c2 d2', want: 'b2 c2 d2' },
  { name: 'a better domain when one appears', others: 'a2 b1 c1 d1', has: 'a2 b1 c1', want: 'b1 c1 d1' },
  { name: 'a replacement for one that is lost', others: 'b1 c1 d1 d2', has: 'b1 c1 d1', lost: 'd1', want: 'b1 c1 d2' },
  { name: 'two rather than a lost third', others: 'b1 c1 d1', has: 'b1 c1 d1', lost: 'd1', want: 'b1 c1' },
  { name: 'a lost second rather than none', others: 'b1 c1', has: 'b1 c1', lost: 'c1', want: 'b1 c1' },
  { name: 'no lost one afresh', others: 'b1 c1', lost: 'c1', want: '' },
])('picks $name', ({ others, has, lost, want }) => {
  const rest = others.split(' ').map((node) => member(node, { hasWatchdog: false, isReliable: node !== lost }));
  expect(names(plan([member('a1', { witnesses: has?.split(' ') ?? [] }), ...rest]), 'a1').join(' ')).toBe(want);
});

it('comes to rest, with no node its own witness and none overloaded', () => {
  const fleets = fc.array(fc.constantFrom(...'aaaaaabbbbcd'), { minLength: 4, maxLength: 80, size: 'max' });
  const holds = (domains) => {
    let members = domains.map((domain, index) => member(`${domain}${index}`));
    const step = () => {
      const duties = plan(members);
      return (members = members.map((each) => ({ ...each, witnesses: names(duties, each.node) })));
    };
    const [first, second] = [step(), step()];
    expect(second).toEqual(first);
    for (const { node, witnesses } of first) {
      expect([new Set([node, ...witnesses]).size, witnesses.length]).toEqual([4, 3]);
      expect(first.filter((ward) => ward.witnesses.includes(node)).length).toBeLessThanOrEqual(MAX_WARDS);
    }
  };
  fc.assert(fc.property(fleets, holds), { seed: 1, numRuns: 200 });
});

it("passes an order on to the order's witnesses, whoever has been picked since", () => {
  const order = { bootId: 'boot', arming: { witnesses: [{ node: 'b1' }, { node: 'c1' }] } };
  const duties = plan([member('a1', { order, witnesses: ['d1'] }), ...['b1', 'c1', 'd1'].map((node) => member(node))]);
  expect(['b1', 'c1', 'd1'].map((node) => duties.get(node).refuse)).toEqual([['a1/boot'], ['a1/boot'], undefined]);
});

const node = (bootID, status = 'True') => ({
  metadata: { name: 'a' },
  status: { nodeInfo: { bootID }, conditions: [{ type: 'Ready', status }] },
});

it.each([
  { ofNode: 'old', ofAgent: 'new', isKept: true },
  { ofNode: 'new', ofAgent: 'old', isKept: true },
  { ofNode: 'new', ofAgent: 'new', isKept: false },
])('keeps an order while the Node shows $ofNode and the agent $ofAgent: $isKept', ({ ofNode, ofAgent, isKept }) => {
  const status = { agent: { bootId: ofAgent }, watchdog: { order: { bootId: 'old' } } };
  expect(withDuties(node(ofNode), status, {}).watchdog).toEqual(isKept ? status.watchdog : undefined);
});

it.each([
  { name: 'is well', want: true },
  { name: 'is not Ready', ready: 'Unknown', want: false },
  { name: 'has work in hand', status: { work: {} }, want: false },
  { name: 'has lost its agent', status: { conditions: [{ type: 'AgentRunning', status: 'False' }] }, want: false },
  { name: 'is being fenced', status: { watchdog: { order: { bootId: 'boot' } } }, want: false },
  { name: 'has booted since its report', report: { bootId: 'old' }, want: false },
  { name: 'cannot store a refusal', report: { witnessError: 'ENOSPC' }, want: false },
])('relies on a witness that $name: $want', ({ ready, status, report, want }) => {
  const agent = { watchdog: { bootId: 'boot', witness: {}, ...report } };
  expect(memberOf(node('boot', ready), { agent, ...status }, 'zone').isReliable).toBe(want);
});
