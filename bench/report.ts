// How long `rekindle report` takes with as many records as are kept. Usage: npm run bench:report -- [RECORDS] [NODES]
import pLimit from 'p-limit';
import { nodeReboots, rebootPolicies } from '../src/api/reboot-resources.js';
import { Lab } from '../src/lab/lab.js';
import { DAY } from '../src/utils/duration.js';
import { toTimestamp } from '../src/utils/timestamp.js';
import { addPastRecords } from './parts/past-records.js';
import { timeCommand } from './parts/time-command.js';

const RECORDS = Number(process.argv[2] ?? 20_000);
const NODES = Number(process.argv[3] ?? 1000);
const LIMIT_SECONDS = 5;
const NOW = Date.now();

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
  await addPastRecords(lab, RECORDS, NODES);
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
