import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { RecordSpec } from '../../src/api/disruption-record.js';
import { disruptionRecords, RecordLabel } from '../../src/api/record-vocabulary.js';
import type { Lab } from '../../src/lab/lab.js';
import { DAY, MINUTE } from '../../src/utils/duration.js';
import { toTimestamp } from '../../src/utils/timestamp.js';

const PODS = 10;
const REASON = '/var/run/reboot-required exists: linux-image-generic';
const NOW = Date.now();

function pastReboot(index: number, count: number, nodes: number): RecordSpec {
  const started = NOW - DAY - (89 * DAY * index) / count;
  const at = (minutes: number): string => toTimestamp(started + minutes * MINUTE);
  const names = Array.from({ length: PODS }, (_, pod) => `team-${pod}/web-7d4b9c6f58-${randomUUID().slice(0, 5)}`);
  return {
    ...{ nodeName: `node-${index % nodes}`, nodeUID: randomUUID(), type: 'Reboot', trigger: 'Due', cause: REASON },
    ...{ askedBy: [{ name: 'all', source: 'RebootPolicy', verified: true }], policy: 'all', deadline: '14d' },
    ...{ actions: [{ type: 'Drain' }, { type: 'Reboot' }], outcome: 'Succeeded', reason: 'Rebooted', message: REASON },
    ...{ dueAt: at(-2000), startedAt: at(0), cordonedAt: at(0), orderedAt: at(2), backAt: at(5), finishedAt: at(6) },
    ...{ bootIdBefore: randomUUID(), bootIdAfter: randomUUID(), pods: { total: PODS, names } },
    ...{ kernelBefore: '6.1.0-27-amd64', kernelAfter: '6.1.0-28-amd64' },
  };
}

/** Reboots of `node-0`, `node-1` and so on, over the last 90 days. */
export async function addPastRecords({ api }: Lab, count: number, nodes: number): Promise<void> {
  await pLimit(8).map(Array.from({ length: count }).keys(), async (index) => {
    const spec = pastReboot(index, count, nodes);
    const { node, type, trigger, outcome } = RecordLabel;
    const labels = { [node]: spec.nodeName, [type]: spec.type, [trigger]: spec.trigger, [outcome]: spec.outcome };
    await api.create(disruptionRecords, { metadata: { name: `${spec.nodeName}-${index}`, labels }, spec });
  });
}
