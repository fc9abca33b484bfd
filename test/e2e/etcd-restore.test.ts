import { cpSync, rmSync } from 'node:fs';
import { beforeAll, expect, it } from '@jest/globals';
import { configMaps } from '../../src/api/builtin.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import type { Controller } from '../../src/lab/controller.js';
import type { Machine } from '../../src/lab/machine/machine.js';
import { fencing, ONE_CYCLE } from './support/fencing.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);
const counter = { namespace: 'default', name: 'counter' };
let controller: Controller;
let machine: Machine;

const nodeReboot = () => lab.api.get(nodeReboots, { name: 'worker' });
const setStatus = (status) => lab.api.patch(nodeReboots, { name: 'worker' }, { status }, { subresource: 'status' });
const untilReported = () =>
  lab.eventually(async () => expect((await nodeReboot())?.status?.agent?.bootId).toBe(machine.bootId));
const untilWatching = () =>
  lab.eventually(async () => {
    const samples = (await controller.metrics()).match(/^rekindle_watch_up\{.*$/gm);
    expect(new Set(samples?.map((line) => line.at(-1)))).toEqual(new Set(['1']));
  });

/** Gives the new revision. */
async function write(times: number): Promise<number> {
  let revision = 0;
  for (let i = 0; i < times; i++) {
    const { metadata } = await lab.api.patch(configMaps, counter, { data: { n: String(Math.random()) } });
    revision = Number(metadata.resourceVersion);
  }
  return revision;
}

beforeAll(async () => {
  far.addAgents();
  await lab.api.create(configMaps, { metadata: counter });
  // No election: a new term would list afresh, whatever the caches do.
  controller = await lab.startController({ args: ['--leader-elect=false'] });
  machine = await lab.addMachine('worker', { agent: {} });
  await untilReported();
});

it.each([
  { name: 'behind', catchesUp: false },
  { name: 'ahead', catchesUp: true },
])('controller and agent go on when the restored revision is $name', async ({ name, catchesUp }) => {
  const { controlPlane, workspace } = lab;
  const target = await far.addTarget(name);
  const undone = await far.addTarget(`undone-${name}`);
  const backup = workspace.path(`backup-${name}`);
  controlPlane.etcd.signal('SIGSTOP');
  cpSync(workspace.dataDir, backup, { recursive: true });
  controlPlane.etcd.signal('SIGCONT');

  // Both must have seen a version far beyond the backup.
  await write(300);
  await undone.fence();
  await far.finished(`undone-${name}`);
  await setStatus({ agent: null });
  await untilReported();
  const lost = await write(1);

  const signal = (which: NodeJS.Signals) => [controller, machine.agent].forEach((each) => each.signal(which));
  if (catchesUp) signal('SIGSTOP');
  await controlPlane.apiServer.kill();
  await controlPlane.etcd.kill();
  rmSync(`${workspace.dataDir}/member`, { recursive: true });
  cpSync(backup, workspace.dataDir, { recursive: true });
  await controlPlane.start();
  await lab.eventually(async () => expect(await far.get(`undone-${name}`)).toBeUndefined());
  await target.fence();
  await setStatus({ agent: null });
  expect((await write(catchesUp ? 400 : 1)) > lost).toBe(catchesUp);
  signal('SIGCONT');

  const outcomes = await Promise.allSettled([far.finished(name), untilReported()]);
  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled']);
  expect(target.outlet.switches).toEqual(ONE_CYCLE);
  await untilWatching();
});
