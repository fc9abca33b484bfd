import { expect, it } from '@jest/globals';
import { cacheOfOne } from '../../../test/support/cache-of-one.js';
import { ManualClock } from '../../../test/support/manual-clock.js';
import { nodeOf } from '../../../test/support/reboot-facts.js';
import { ClusterView } from './cluster-view.js';

function viewWith(status) {
  const view = new ClusterView({ nodes: cacheOfOne(), cache: cacheOfOne }, { clock: new ManualClock() });
  view.watchNodes(() => undefined);
  const node = nodeOf('a');
  const metadata = { name: 'a', ownerReferences: [{ kind: 'Node', uid: node.metadata.uid }] };
  const report = (more) => view.reboots.put({ metadata, status: { ...status, ...more } });
  view.nodes.put(node);
  report({});
  return { view, report };
}

it.each([
  { name: 'through an open watch', problem: undefined, want: false },
  { name: 'after a break in the watch', problem: 'the watch is being renewed', want: true },
])('knows whether a canary fell due unseen, if we learn of it $name', ({ problem, want }) => {
  const { view, report } = viewWith({ soak: {} });
  view.reboots.problem = problem;
  report({ agent: { due: true } });
  expect(view.factsOf('a').fellDueUnseen).toBe(want);
});

it("keeps a deleted Node's last boot until its NodeReboot has noted that", () => {
  const { view, report } = viewWith({ records: { boot: { id: 'earlier' } } });
  view.nodes.put(undefined);
  expect(view.factsOfLastBoot('a').node.status.nodeInfo.bootID).toBe('first');
  report({ records: { boot: { id: 'first' } } });
  expect(view.factsOfLastBoot('a')).toBeUndefined();
});
