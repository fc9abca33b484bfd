import { expect, it } from '@jest/globals';
import { systemClock } from '../../utils/clock.js';
import { disarmWatchdogs } from './watchdogs.js';

const node = {
  metadata: { name: 'a' },
  status: { nodeInfo: { bootID: 'boot' }, conditions: [{ type: 'Ready', status: 'True' }] },
};
const reboot = (state) => ({
  metadata: { name: 'a' },
  status: { agent: { bootId: 'boot', watchdog: { bootId: 'boot', state } }, watchdog: { witnesses: [] } },
});

it('lists only Nodes and NodeReboots while it waits', async () => {
  const states = ['Armed', 'Disarming'];
  const listed = new Set();
  const listPage = async ({ plural }) => {
    listed.add(plural);
    return { items: plural === 'nodes' ? [node] : [reboot(states.shift() ?? 'Disarmed')] };
  };
  const clock = { ...systemClock, after: (_ms, wake) => systemClock.after(0, wake) };
  const session = { api: { listPage, patch: async () => ({}) }, clock, signal: new AbortController().signal };

  const outcomes = await disarmWatchdogs(session, { nodes: [node], reboots: [reboot('Armed')] }, false);

  expect(outcomes).toEqual([{ name: 'Node a', result: 'Done', message: 'watchdog disarmed' }]);
  expect([states, [...listed]]).toEqual([[], ['nodes', 'nodereboots']]);
});
