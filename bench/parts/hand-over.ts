import { nodes } from '../../src/api/builtin.js';
import { bootIdOf, isReady } from '../../src/api/node.js';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { list } from '../../src/kube/list.js';
import { Lab } from '../../src/lab/lab.js';
import { median } from '../../test/rigs/usage.js';
import { follow } from '../../src/lab/follow.js';
import { type Part, seconds } from './part.js';

const NODES = 10;

/** In a rolling reboot with real agents, from one node being back until the next is cordoned. */
export const handOver: Part = async ({ signal }) => {
  const lab = await Lab.start({ workloads: false, signal });
  try {
    await lab.startController();
    for (let index = 0; index < NODES; index++)
      (await lab.addMachine(`node-${index}`, { agent: true })).requireReboot();
    await lab.waitFor(
      'all to be due',
      async () => (await list(lab.api, nodeReboots)).filter(({ status }) => status?.dueSince).length === NODES,
    );
    const gaps: number[] = [];
    let backAt: number | undefined;
    (await follow(lab, { resource: nodes })).onChange((_name, now, before) => {
      if (!now || !before) return;
      if (isReady(now) && bootIdOf(now) !== bootIdOf(before)) backAt = performance.now();
      if (backAt && now.spec?.unschedulable && !before.spec?.unschedulable) gaps.push(performance.now() - backAt);
    });
    await lab.api.create(rebootPolicies, { metadata: { name: 'all' }, spec: {} });
    await lab.waitFor('the last cordon', () => gaps.length === NODES - 1);
    return {
      header: ['FROM ONE NODE BACK TO THE NEXT CORDONED', 'MEDIAN', 'LONGEST'],
      rows: [[`${gaps.length} times`, seconds(median(gaps)), seconds(Math.max(...gaps))]],
    };
  } finally {
    await lab.stop();
  }
};
