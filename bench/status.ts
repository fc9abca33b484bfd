// How long `rekindle status` takes on a large cluster. Usage: npm run bench:status -- [NODES]
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { HistoryEntry, NodeRebootStatus } from '../src/api/node-reboot.js';
import { nodeReboots, rebootPolicies } from '../src/api/reboot-resources.js';
import { Lab } from '../src/lab/lab.js';
import { DAY, MINUTE } from '../src/utils/duration.js';
import { toTimestamp } from '../src/utils/timestamp.js';
import { timeCommand } from './parts/time-command.js';

const NODES = Number(process.argv[2] ?? 5000);
const SLOTS = 5;
const REASON = '/var/run/reboot-required exists: linux-image-generic';
const ago = (ms: number): string => toTimestamp(Date.now() - ms);

function pastReboot(weeksAgo: number): HistoryEntry {
  const at = (minutes: number): string => ago(weeksAgo * 7 * DAY - minutes * MINUTE);
  const times = { startedAt: at(0), cordonedAt: at(0), orderedAt: at(2), backAt: at(5), finishedAt: at(6) };
  return {
    id: randomUUID(),
    type: 'Reboot',
    outcome: 'Succeeded',
    reason: 'Rebooted',
    message: REASON,
    policy: 'all',
    ...times,
  };
}

/** The middle of a rollout: four nodes in five are due, and every history is full. */
function statusOf(index: number): NodeRebootStatus {
  const due = index % 5 !== 4;
  const bootId = randomUUID();
  const condition = { lastTransitionTime: ago(DAY), message: due ? REASON : '' };
  const idle: NodeRebootStatus = {
    ...{ phase: 'Idle', policy: 'all', seenReady: true, agent: { bootId, due, reason: due ? REASON : undefined } },
    conditions: [
      { ...condition, type: 'RebootRequired', status: due ? 'True' : 'False', reason: due ? 'Due' : 'NotDue' },
      { ...condition, type: 'Failed', status: 'False', reason: 'NoFailure', message: '' },
    ],
    history: Array.from({ length: 10 }, (_, entry) => pastReboot(10 - entry)),
  };
  if (!due) return idle;
  const actions = [{ type: 'Drain' as const }, { type: 'Reboot' as const }];
  const needy = { ...idle, dueSince: ago(DAY - index), plannedActions: actions };
  if (index > SLOTS) {
    const message = 'All slots of policy all are in use. To see by which nodes, run: rekindle status';
    return { ...needy, phase: 'Pending', waitingFor: [{ reason: 'Budget', message }] };
  }
  const times = { startedAt: ago(3 * MINUTE), stepSince: ago(MINUTE) };
  const work = { id: randomUUID(), policy: 'all', bootId, actions, reason: REASON, step: 'Ordered' as const, ...times };
  return {
    ...needy,
    phase: 'Rebooting',
    work,
    waitingFor: [{ reason: 'Boot', message: 'Waiting for the node to boot' }],
  };
}

async function populate(lab: Lab): Promise<void> {
  const { api } = lab;
  await api.create(rebootPolicies, { metadata: { name: 'all' }, spec: { maxUnavailable: SLOTS } });
  const status = {
    nodes: NODES,
    due: Math.round(NODES * 0.8) - SLOTS,
    slots: SLOTS,
    unavailable: SLOTS,
    nextWindow: { open: true },
  };
  await api.patch(rebootPolicies, { name: 'all' }, { status }, { subresource: 'status' });
  await pLimit(8).map(Array.from({ length: NODES }).keys(), async (index) => {
    const { name, uid } = (await lab.addNode(`node-${index}`)).metadata;
    await api.create(nodeReboots, {
      metadata: { name, ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name, uid }] },
    });
    await api.patch(nodeReboots, { name }, { status: statusOf(index) }, { subresource: 'status' });
  });
}

const lab = await Lab.start({ workloads: false });
try {
  console.log(`Creating ${NODES} nodes ...`);
  await populate(lab);
  for (const args of [['status'], ['status', '-o', 'json'], ['explain', 'node-7'], ['forecast']]) {
    const { output, summary } = await timeCommand(lab, args);
    if (args.length === 1) console.log(`\n${output}`);
    console.log(summary);
  }
} finally {
  await lab.stop();
}
