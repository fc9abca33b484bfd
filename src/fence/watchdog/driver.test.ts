import { expect, it } from '@jest/globals';
import { watchdogReportOf } from '../../decisions/device-checks/reports.js';
import { watchdogDriver } from './driver.js';

const armed = (needed, ...names) => ({
  state: 'Armed',
  arming: { needed, witnesses: names.map((node) => ({ node })) },
});
const unarmed = (reason) => ({ state: 'Disarmed', cause: { reason, message: 'Why' } });

it.each([
  { name: 'two of three witnesses', report: armed(2, 'b', 'c', 'down'), want: /^Armed/ },
  {
    name: 'one of two witnesses',
    report: armed(1, 'b', 'down'),
    want: /^NoWitness .*needs 2 witnesses. Not Ready: down$/,
  },
  { name: 'work in hand', report: unarmed('Work'), want: /^Disarmed .*Why$/ },
  { name: 'an unfit device', report: unarmed('DeviceUnfit'), want: /^NotArmed .*Why$/ },
  { name: 'no device', report: {}, want: /^NotArmed .*without --watchdog-device$/ },
])('checks a node with $name', async ({ report, want }) => {
  const cluster = {
    node: async (name) => ({
      metadata: { name },
      status: {
        nodeInfo: { bootID: 'boot' },
        conditions: [{ type: 'Ready', status: name === 'down' ? 'Unknown' : 'True' }],
      },
    }),
    nodeReboot: async () => ({ status: { agent: { bootId: 'boot', watchdog: { bootId: 'boot', ...report } } } }),
  };
  const session = await watchdogDriver({ cluster }).open([], { signal: new AbortController().signal });

  const { result, message } = watchdogReportOf(await session.status({ node: { name: 'a' } }));

  expect(`${result} ${message}`).toMatch(want);
});
