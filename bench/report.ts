// How long `rekindle report` takes with as many records as are kept. Usage: npm run bench:report -- [RECORDS] [NODES]
import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { RecordSpec } from '../src/api/disruption-record.js';
import { nodeReboots, rebootPolicies } from '../src/api/reboot-resources.js';
import { disruptionRecords, RecordLabel } from '../src/api/record-vocabulary.js';
import { Lab } from '../src/lab/lab.js';
import { DAY, MINUTE } from '../src/utils/duration.js';
import { toTimestamp } from '../src/utils/timestamp.js';
import { timeCommand } from './parts/time-command.js';

const RECORDS = Number(process.argv[2] ?? 20_000);
const NODES = Number(process.argv[3] ?? 1000);
const PODS = 10;
const LIMIT_SECONDS = 5;
const REASON = '/var/run/reboot-required exists: linux-image-generic';
const NOW = Date.now();

function pastReboot(index: number): RecordSpec {
  const started = NOW - DAY - (89 * DAY * index) / RECORDS;
  const at = (minutes: number): string => toTimestamp(started + minutes * MINUTE);
  const names = Array.from({ length: PODS }, (_, pod) => `team-${pod}/web-7d4b9c6f58-${randomUUID().slice(0, 5)}`);
  return {
    ...{ nodeName: `node-${index % NODES}`, nodeUID: randomUUID(), type: 'Reboot', trigger: 'Due', cause: REASON },
    ...{ askedBy: [{ name: 'all', source: 'RebootPolicy', verified: true }], policy: 'all', deadline: '14d' },
    ...{ actions: [{ type: 'Drain' }, { type: 'Reboot' }], outcome: 'Succeeded', reason: 'Rebooted', message: REASON },
    ...{ dueAt: at(-2000), startedAt: at(0), cordonedAt: at(0), orderedAt: at(2), backAt: at(5), finishedAt: at(6) },
    ...{ bootIdBefore: randomUUID(), bootIdAfter: randomUUID(), pods: { total: PODS, names } },
    ...{ kernelBefore: '6.1.0-27-amd64', kernelAfter: '6.1.0-28-amd64' },
  };
}

async function populate(lab: Lab): Promise<void> {
  const { api } = lab;
  await api.create(rebootPolicies, { metadata: { name: 'all' }, spec: { deadline: '14d' } });
  await pLimit(8).map(Array.from({ length: NODES }).keys(), async (index) => {
    const { metadata, status } = await lab.addNode(`node-${index}`);
    const { name } = metadata;
    const agent = { bootId: status?.nodeInfo?.bootID ?? '', due: false, bootedAt: toTimestamp(NOW - DAY) };
    await api.create(nodeReboots, { metadata: { name } });
    await api.patch(nodeReboots, { name }, { status: { policy: 'all', agent } }, { subresource: 'status' });
  });
  await pLimit(8).map(Array.from({ length: RECORDS }).keys(), async (index) => {
    const spec = pastReboot(index);
    const { node, type, trigger, outcome } = RecordLabel;
    const labels = { [node]: spec.nodeName, [type]: spec.type, [trigger]: spec.trigger, [outcome]: spec.outcome };
    await api.create(disruptionRecords, { metadata: { name: `${spec.nodeName}-${index}`, labels }, spec });
  });
}

const lab = await Lab.start({ workloads: false });
try {
  console.log(`Creating ${RECORDS} records and ${NODES} nodes ...`);
  await populate(lab);
  for (const flags of [[], ['-o', 'csv'], ['-o', 'json'], ['-o', 'html'], ['--nodes']]) {
    const { output, seconds, summary } = await timeCommand(lab, ['report', ...flags]);
    console.log(`${summary}; ${(output.length / 2 ** 20).toFixed(1)} MiB`);
    const [expected, sign] = flags[0] === '--nodes' ? [NODES, /^node-/gm] : [RECORDS, /6\.1\.0-28-amd64/g];
    const shown = output.match(sign)?.length ?? 0;
    if (shown !== expected) console.log(`FAILED: it shows ${shown} of ${expected}`);
    const isQuick = seconds < LIMIT_SECONDS;
    if (!isQuick) console.log(`FAILED: the limit is ${LIMIT_SECONDS} s`);
    if (shown !== expected || !isQuick) process.exitCode = 1;
  }
} finally {
  await lab.stop();
}
