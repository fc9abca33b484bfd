import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { nodes } from '../../src/api/builtin.js';
import { rebootPolicies } from '../../src/api/reboot-resources.js';
import type { Controller } from '../../src/lab/controller.js';
import { projectPath } from '../../src/lab/project.js';
import { LabPrometheus, promtool } from '../rigs/prometheus.js';
import { Receiver } from '../support/receiver.js';
import { fencing } from './support/fencing.js';
import { useLab } from './support/lab.js';
import { closedSchedule, reboots } from './support/reboots.js';

const RULE_FILE = projectPath('charts/rekindle/files/alerts.yaml');
const [rules, dashboard, manual] = [
  RULE_FILE,
  projectPath('charts/rekindle/files/dashboard.json'),
  projectPath('docs/monitoring.md'),
].map((path) => readFileSync(path, 'utf8'));

const lab = useLab({ workloads: false });
const { pool, until, untilDone, untilWaiting } = reboots(lab);
const { addAgents, addTarget, createTemplate, outlet, setSecret } = fencing(lab);
let leader: Controller;
let standby: Controller;
let prometheus: LabPrometheus;
let receiver: Receiver;

/** Each sample as its label values and its value. */
async function query(promql: string): Promise<string[]> {
  const samples = await prometheus.query(promql);
  const own = (labels) => Object.keys(labels).filter((name) => !['__name__', 'job', 'instance'].includes(name));
  return samples.map(({ labels, value }) => [...own(labels).map((name) => labels[name]), value].join(' ')).sort();
}
const gives = (promql: string, want: string[]) => lab.eventually(async () => expect(await query(promql)).toEqual(want));
const metricNames = (text: string) =>
  [...new Set(text.match(/\brekindle_[a-z_]+/g))].map((name) => name.replace(/_bucket$/, ''));

beforeAll(async () => {
  addAgents();
  receiver = await Receiver.start();
  const address = async () => `127.0.0.1:${await lab.workspace.ports.reserve()}`;
  const args = ['--webhook-bind-address', await address(), '--fleetlock-bind-address', await address()];
  leader = await lab.startController({ args });
  await lab.eventually(async () => expect(await leader.metrics()).toContain('rekindle_leader 1'));
  standby = await lab.startController();
  const targets = [leader, standby].map(({ metricsUrl }) => ({ job: 'rekindle', url: metricsUrl }));
  prometheus = await LabPrometheus.start(lab.workspace, { targets, ruleFiles: [RULE_FILE] });

  await setSecret('chat', { url: receiver.url });
  const restart = [{ packages: ['runc'], actions: [{ type: 'Restart', unit: 'containerd.service' }] }];
  const [[patched], [broken], [waiting], dead] = await Promise.all([
    pool(
      'patched',
      1,
      { rules: restart, notifications: [{ secretName: 'chat' }] },
      { agent: { args: ['--allow-unit', 'containerd.service'] } },
    ),
    pool('broken', 1, { maxFailures: 1 }),
    pool('waiting', 1, { schedule: closedSchedule(), deadline: '1s' }),
    addTarget('dead'),
  ]);
  // increase() needs a sample from before the work.
  await gives('count(rekindle_reboots_avoided_total)', ['3']);

  broken.onRebootCommand = 'fail';
  dead.outlet.at('before-on', 'exit 1');
  const plugs = { dead: dead.outlet.plug, 'broken-0': outlet('broken').breakDown().plug };
  for (const machine of [patched, broken, waiting]) machine.requireReboot('linux-image');
  await Promise.all([
    dead.fence(),
    createTemplate('rack', { agent: 'fence_script', nodeparameters: { '--plug': plugs } }),
  ]);
  await untilDone(patched.name);
  patched.requireReboot('runc');
  await until(patched.name, { phase: 'Idle', history: [{ type: 'Reboot' }, { type: 'Apply' }] });
  await Promise.all([until(broken.name, { phase: 'Failed' }), untilWaiting(waiting.name, 'Window')]);
}, 600_000);
afterAll(() => receiver.stop());

it('shows each node once, though two replicas are scraped', async () => {
  await gives('rekindle_nodes > 0', ['Failed broken 1', 'Fencing 1', 'Idle patched 1', 'Pending waiting 1']);
  expect(await standby.metrics()).not.toMatch(/^rekindle_(node|policy|watch_up\{(?!resource="healthpolicies"))/m);
});

it('shows outside the window that a node is due, since when, and why it waits', async () => {
  const { dueSince } = await until('waiting-0', { phase: 'Pending' });
  await gives('rekindle_node_due_since_timestamp_seconds{policy="waiting"}', [
    `waiting-0 waiting ${Date.parse(dueSince!) / 1000}`,
  ]);
  await gives('rekindle_node_waiting{policy="waiting"}', ['waiting-0 waiting Window 1']);
  await gives('rekindle_policy_window_open == 0', ['waiting 0']);
});

it('counts and times the work, and the reboot that was avoided', async () => {
  await gives('rekindle_operations_total > 0', [
    'Failed broken Reboot 1',
    'Succeeded patched Apply 1',
    'Succeeded patched Reboot 1',
  ]);
  await gives('rekindle_reboots_avoided_total > 0', ['patched 1']);
  await gives('rekindle_drain_duration_seconds_count > 0', ['broken 1', 'patched 1']);
  const { history: [{ orderedAt, backAt }] = [] } = await until('patched-0', {});
  await gives('rekindle_reboot_duration_seconds_sum > 0', [
    `patched ${(Date.parse(backAt!) - Date.parse(orderedAt!)) / 1000}`,
  ]);
});

it('raises the alerts for what is wrong, and no others', async () => {
  // The first two hold for a moment in a healthy cluster, which is what their `for` allows for.
  await gives('count by (alertname) (ALERTS{alertname!~"RekindleQueueBacklog|RekindleReconcileErrors"})', [
    'RekindleDeadlineMissed 1',
    'RekindleFenceDevicesUnhealthy 1',
    'RekindleMachineLeftOff 1',
    'RekindleNodeFailed 1',
    'RekindlePolicyHalted 1',
  ]);
});

const queries = JSON.parse(dashboard).panels.flatMap(({ title, targets = [] }) =>
  targets.map(({ refId, expr }) => ({ panel: `${title} (${refId})`, expr })),
);
it.each(queries)('gives numbers to the panel $panel', async ({ expr }) => {
  const promql = expr.replaceAll('$policy', '.*').replace(/\$__(range|rate_interval)/g, '10m');
  await lab.eventually(async () => {
    expect((await prometheus.query(promql)).filter(({ value }) => Number.isFinite(value))).not.toEqual([]);
  });
});

it("keeps to Prometheus' conventions", async () => {
  const ours = (await leader.metrics()).split('\n').filter((line) => /^(# \w+ )?rekindle_/.test(line));
  const result = await promtool(['check', 'metrics'], { input: `${ours.join('\n')}\n` });
  expect(result).toMatchObject({ code: 0, stderr: '' });
});

it('serves every metric that the rules and the dashboard use, and documents every metric and alert', async () => {
  const served = metricNames((await leader.metrics()).match(/^# TYPE .*/gm)!.join('\n'));
  expect(served).toEqual(expect.arrayContaining(metricNames(rules + dashboard)));
  expect(metricNames(manual).sort()).toEqual([...served, 'rekindle_agent_check_failed'].sort());
  const alertNames = (text) => text.match(/\bRekindle[A-Z]\w+/g).sort();
  expect(alertNames(manual)).toEqual(alertNames(rules.replace(/^#.*/gm, '')));
});

it('moves the gauges to the next leader, which counts nothing again', async () => {
  await leader.terminate();

  await lab.eventually(async () => {
    const metrics = await standby.metrics();
    expect(metrics).toContain('rekindle_policy_halted{policy="broken"} 1');
    expect(metrics.match(/^rekindle_operations_total.* [^0]$/gm)).toBeNull();
  });
});

it('drops the series of a deleted node and a deleted policy', async () => {
  await gives('group by (node) ({node=~"broken-0|dead"} and on (instance) rekindle_leader == 1)', [
    'broken-0 1',
    'dead 1',
  ]);
  await lab.machines.get('broken-0')!.powerOff();

  await Promise.all(['broken-0', 'dead'].map((name) => lab.api.delete(nodes, { name })));
  await lab.api.delete(rebootPolicies, { name: 'patched' });

  await gives('count({node=~"broken-0|dead",job="rekindle",alertname=""}) or count({policy="patched"})', []);
});
