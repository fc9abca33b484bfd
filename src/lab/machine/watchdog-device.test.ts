import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { outputOf } from '../programs.js';
import { waitFor } from '../wait.js';
import { Workspace } from '../workspace.js';
import { FakeWatchdog } from './watchdog-device.js';

let workspace: Workspace;
beforeEach(() => {
  workspace = new Workspace();
});
afterEach(() => workspace.close());

async function install(timeoutSeconds: number) {
  const seen = { expiries: 0 };
  const device = new FakeWatchdog(workspace, 'm', () => seen.expiries++);
  await device.install({ timeoutSeconds });
  const prelude = `cd ${workspace.dir}/m; state() { cat sys/class/watchdog/watchdog0/state; }`;
  const states = async (script: string) =>
    (await outputOf('bash', ['-ec', `${prelude}; ${script}`])).trim().split('\n');
  return { device, seen, states };
}

it('starts at an open, outlives a close, and stops at a close after V', async () => {
  const { states } = await install(300);
  expect(await states('state; exec 3>watchdog; state; exec 3>&-; state')).toEqual(['inactive', 'active', 'active']);
  expect(await states('printf V1 >watchdog; state; printf 1V >watchdog; state')).toEqual(['active', 'inactive']);
});

it('fires when its feeder has gone', async () => {
  const { device, seen, states } = await install(0.2);
  await states('printf 1 >watchdog');
  await waitFor('the timer to fire', () => seen.expiries);
  expect(device.isRunning).toBe(false);
});
