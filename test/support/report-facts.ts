import { history, readRecord } from '../../src/insight/report/disruptions.js';
import { standings } from '../../src/insight/report/standing.js';
import { DAY, MINUTE } from '../../src/utils/duration.js';
import { at, nodeOf, NOON } from './reboot-facts.js';

/** A DisruptionRecord of a reboot that started `daysAgo` before noon, and took five minutes. */
export function recordOf(name: string, { daysAgo = 1, writtenAt = '', ...spec } = {}) {
  const [startedAt, finishedAt] = [at(-daysAgo * DAY), at(-daysAgo * DAY + 5 * MINUTE)];
  return {
    metadata: { name, creationTimestamp: writtenAt || finishedAt },
    spec: {
      ...{ nodeName: 'a', nodeUID: 'uid-a', type: 'Reboot', trigger: 'Due', cause: 'A new kernel' },
      ...{ outcome: 'Succeeded', reason: 'Rebooted', message: 'It is back', startedAt, finishedAt },
      ...spec,
    },
  };
}

export const historyOf = (records: object[], since?: number) => history(records.map(readRecord), NOON, since);

export const NOT_DUE = { agent: { bootId: 'first', due: false } };
export const dueFor = (days: number) => ({
  agent: { bootId: 'first', due: true, reason: 'A new kernel' },
  dueSince: at(-days * DAY),
  deadline: { since: at(-days * DAY) },
});

/** Nodes with these statuses under the policy `all`. A node with no status has no NodeReboot. */
export function standingsOf(statuses: Record<string, object | undefined>, spec: object = { deadline: '14d' }) {
  const records = Object.entries(statuses).flatMap(([name, status]) => (status ? { metadata: { name }, status } : []));
  const nodes = Object.keys(statuses).map((name) => nodeOf(name));
  for (const { status } of nodes) status.nodeInfo.kernelVersion = '6.1-kubelet';
  return standings({ policies: [{ metadata: { name: 'all' }, spec }], records, nodes }, NOON);
}

/** Every text that a user or a node can choose is `text`. */
export function reportWith(text: string) {
  const claimed = { name: text, source: 'Requester', verified: false };
  const record = recordOf('r', {
    ...{ nodeName: text, type: text, cause: text, outcome: text, reason: text, message: text, policy: text },
    ...{ askedBy: [claimed, { ...claimed, confirmed: true }], requests: [text], overrides: [text], partOf: text },
    ...{ failure: { reason: text, message: text, at: at(0) }, kernelBefore: '6.1', kernelAfter: text },
    ...{ actions: [{ type: 'Restart', unit: text }], pods: { total: 1, names: [text] } },
    fence: { remediation: text, proof: text, devices: [{ agent: text, address: text, plug: text }] },
  });
  const agent = { bootId: 'first', kernel: { running: text, next: `${text}2` } };
  const waitingFor = [{ reason: 'Held', message: text }];
  return {
    history: historyOf([record]),
    standings: standingsOf({
      late: { ...dueFor(20), agent: { ...agent, due: true, reason: text }, waitingFor },
      doubtful: { agent: { ...agent, error: text } },
    }),
  };
}
