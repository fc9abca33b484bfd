import { beforeAll, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import { toSecondTimestamp } from '../../src/utils/timestamp.js';
import { fencing } from './support/fencing.js';
import { useLab } from './support/lab.js';

const lab = useLab({ workloads: false });
const far = fencing(lab);

const statusOf = async (name: string) => (await lab.api.get(nodeReboots, { name }))?.status ?? {};
const history = async (name: string) =>
  (await statusOf(name)).history?.map(({ outcome, message }) => `${outcome}: ${message}`);
const CONFIRMED = 'Succeeded: A person confirmed that the machine is off. The workloads of the node are released.';
const BY_DELETION = { remediationStrategy: 'ResourceDeletion' };

async function rekindle(line: string) {
  const { code, stdout, stderr } = await lab.rekindle(line.split(' '));
  expect({ code, stdout, stderr }).toMatchObject({ code: 0 });
  return stdout;
}

async function setReady(name: string, status: string) {
  const conditions = [{ type: 'Ready', status, lastTransitionTime: toSecondTimestamp(Date.now()) }];
  await lab.api.patch(nodes, { name }, { status: { conditions } }, { subresource: 'status' });
  await lab.waitFor(
    `${name} to be seen as ${status}`,
    async () => !(await statusOf(name)).downSince === (status === 'True'),
  );
}

/** The node is fenced and comes back. Its remediation stays, it gets a new pod, and it fails again. */
async function dieTwice(name: string) {
  const { fence } = await far.addTarget(name, { labels: { test: name } });
  await far.setBootId(name, 'first');
  await setReady(name, 'Unknown');
  await fence(BY_DELETION);
  await far.finished(name);
  await far.setBootId(name, 'second');
  await setReady(name, 'True');
  await lab.addPod(`${name}-new`, { node: name });
  await setReady(name, 'Unknown');
}

beforeAll(async () => {
  far.addAgents();
  await lab.startController();
});

it.concurrent('records a confirmation with no fence before it, and takes a repeated one as done', async () => {
  await far.addTarget('bare');
  const first = await rekindle('fence confirm bare --yes');
  await lab.eventually(async () => expect(await history('bare')).toEqual([CONFIRMED]));
  expect(await rekindle('fence confirm bare --yes')).toBe(first);
});

it.concurrent('records a confirmation after the fence that failed', async () => {
  const { outlet, fence } = await far.addTarget('failed');
  outlet.at('before-off', 'exit 1');
  await fence({ retrycount: 1, timeout: '2s', ...BY_DELETION });
  const failure = expect.stringMatching(/^Failed: .*its pods stay where they are/);
  await lab.eventually(async () => expect(await history('failed')).toEqual([failure]));
  await rekindle('fence confirm failed --yes');
  await lab.eventually(async () => expect(await history('failed')).toEqual([failure, CONFIRMED]));
});

it.concurrent('says that a fenced node is down again, and what to do', async () => {
  await dieTwice('twice');
  const status = await rekindle('status -l test=twice -o wide');
  expect(status).toMatch(/Down again: .*delete remediation rekindle-system\/twice/);
  expect(status).not.toContain('released');
  const { remedies } = JSON.parse(await rekindle('explain twice -o json'));
  expect(remedies.map(({ command }) => command).slice(-2)).toEqual([
    'kubectl delete far -n rekindle-system twice',
    'rekindle fence confirm twice',
  ]);
});

it.concurrent('does not take the success of an earlier outage for the answer to a confirmation', async () => {
  await dieTwice('again');
  const said = await rekindle('fence confirm again --yes');
  expect(await far.pods('again')).toEqual([]);
  expect(said).toMatch(/delete far -n rekindle-system again && .* again-off-/);
  expect(await rekindle('status -l test=again -o wide')).not.toContain('Down again');
});

it.concurrent('explains that a fenced machine does not come on, with the error of its device', async () => {
  const { outlet, fence } = await far.addTarget('dark');
  outlet.at('before-on', 'echo breaker-tripped >&2; exit 1');
  await fence(BY_DELETION);
  await lab.eventually(async () =>
    expect(await rekindle('explain dark')).toMatch(/Power: +Switching[^]*breaker-tripped/),
  );
});

it.concurrent('says how to remove the remediation of a confirmation that was refused', async () => {
  await far.addTarget('alive', { ready: 'False' });
  let isDone = false;
  const confirming = lab.rekindle(['fence', 'confirm', 'alive', '--yes']).finally(() => (isDone = true));
  await lab.waitFor('the command to end', () => far.renewLease('alive').then(() => isDone));
  const { code, stdout } = await confirming;
  expect([code, stdout]).toEqual([1, expect.stringMatching(/refused[^]*kubectl delete far[^]* alive-off-/)]);
});
