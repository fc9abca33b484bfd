import { expect, it } from '@jest/globals';
import { nodeOf } from '../../../test/support/reboot-facts.js';
import { admissionWait } from './admission.js';

const ROLES = { c: 'node-role.kubernetes.io/control-plane', e: 'node-role.kubernetes.io/etcd' };

/** `c` and `e` are the roles, and `!` is a node that is down. */
function member(text: string, index: number) {
  const labels = Object.fromEntries([...text.replace('!', '')].map((role) => [ROLES[role], 'true']));
  return nodeOf(`n${index}`, { labels, ready: text.includes('!') ? 'Unknown' : 'True' });
}

it.each([
  { name: 'an etcd-only member while a server is down', nodes: ['e', 'ce', 'ce!'], want: 'etcd node' },
  { name: 'a server while an etcd-only member is down', nodes: ['ce', 'ce', 'e!', 'c', 'c'], want: 'etcd node' },
  { name: 'a server that the control plane needs', nodes: ['ce', 'c!', 'c', 'e', 'e'], want: 'control-plane node' },
  { name: 'an etcd-only member while the others are up', nodes: ['e', 'ce', 'ce'] },
  { name: 'an etcd-only member while only the control plane is down', nodes: ['e', 'e', 'e', 'c!', 'c!'] },
  { name: 'a member that is down already', nodes: ['e!', 'e!', 'e'] },
])('a fence of $name waits for: $want', ({ nodes, want }) => {
  const members = nodes.map(member);
  const brakes = { maxConcurrent: 0, maxPerNode: 0, perNodePeriodMs: 0 };
  const wait = admissionWait({ target: members[0], members, peers: [], brakes });
  expect(wait?.message.match(/Ready (\S+ node)/)[1]).toBe(want);
});
