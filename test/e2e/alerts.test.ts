import { readFileSync } from 'node:fs';
import { afterAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { projectPath } from '../../src/lab/project.js';
import { promtool } from '../rigs/prometheus.js';
import { Workspace } from '../../src/lab/workspace.js';

const RULE_FILE = projectPath('charts/rekindle/files/alerts.yaml');
const rules = parse(readFileSync(RULE_FILE, 'utf8')).groups.flatMap((group) => group.rules);
const DAY = 24 * 3600;

/** Series have a sample each minute. The alert is silent at `quiet`, and at `fires` it fires once, with `labels`. */
const CASES = {
  RekindlePolicyHalted: {
    series: { 'rekindle_policy_halted{policy="a"}': '0x4 1x9', 'rekindle_policy_halted{policy="b"}': '0x20' },
    ...{ quiet: '4m', fires: '5m', labels: { policy: 'a' } },
  },
  RekindlePolicyInvalid: {
    series: { 'rekindle_policy_valid{policy="a"}': '0x20', 'rekindle_policy_valid{policy="b"}': '1x20' },
    ...{ quiet: '9m', fires: '10m', labels: { policy: 'a' } },
  },
  RekindleNodeFailed: {
    // The lead passes to another replica on the way.
    series: {
      'rekindle_node_phase{node="a",phase="Failed",instance="1",pod="1"}': '1 1 1 stale',
      'rekindle_node_phase{node="a",phase="Failed",instance="2",pod="2"}': '_ _ _ 1x9',
      'rekindle_node_phase{node="b",phase="Draining"}': '1x9',
    },
    ...{ quiet: '4m', fires: '5m', labels: { node: 'a' } },
  },
  RekindleNodeKeepsBackingOff: {
    series: { 'rekindle_node_backoff_attempts{node="a",reason="DrainTimedOut"}': '1 2 3' },
    ...{ quiet: '1m', fires: '2m', labels: { node: 'a', reason: 'DrainTimedOut' } },
  },
  RekindleGateWaiting: {
    series: {
      'rekindle_node_waiting{node="a",policy="p",reason="Gate"}': '1x70',
      'rekindle_node_waiting{node="b",policy="p",reason="Gate"}': '1x30 stale _x5 1x40',
      'rekindle_node_waiting{node="c",policy="p",reason="Window"}': '1x70',
    },
    ...{ quiet: '59m', fires: '60m', labels: { node: 'a', policy: 'p' } },
  },
  RekindleStageBlocked: {
    series: {
      'rekindle_node_waiting{node="a",policy="p",reason="StageBlocked"}': '1x370',
      'rekindle_node_waiting{node="b",policy="p",reason="StageBlocked"}': '_x100 1x270',
      'rekindle_node_waiting{node="c",policy="q",reason="Soak"}': '1x370',
      'rekindle_node_waiting{node="d",policy="r",reason="Stage"}': '1x370',
    },
    ...{ quiet: '359m', fires: '360m', labels: { policy: 'p' } },
  },
  RekindleRebootsOverdue: {
    series: {
      'rekindle_node_due_since_timestamp_seconds{node="a",policy="p"}': `${120 - 8 * DAY}x9`,
      'rekindle_node_due_since_timestamp_seconds{node="b",policy="p"}': `${120 - 8 * DAY}x9`,
      'rekindle_node_due_since_timestamp_seconds{node="c",policy="q"}': '0x9',
      'rekindle_node_due_since_timestamp_seconds{node="d",policy="r"}': `${-9 * DAY}x9`,
      'rekindle_node_deadline_timestamp_seconds{node="d",policy="r"}': `${5 * DAY}x9`,
    },
    ...{ quiet: '2m', fires: '3m', labels: { policy: 'p' } },
  },
  RekindleDeadlineMissed: {
    series: { 'rekindle_node_overdue{node="a",policy="p",instance="1",pod="1"}': '_ _ 1x9' },
    ...{ quiet: '1m', fires: '2m', labels: { node: 'a', policy: 'p' } },
  },
  RekindleChecksFailing: {
    series: {
      'rekindle_node_waiting{node="a",policy="p",reason="CheckFailed"}': '1x70',
      'rekindle_node_waiting{node="b",policy="q",reason="Window"}': '1x70',
    },
    ...{ quiet: '59m', fires: '60m', labels: { policy: 'p' } },
  },
  RekindleAgentsMissing: {
    series: {
      'rekindle_node_agent_missing{node="a",policy="p",reason="PodNotReady"}': '1x9 stale',
      'rekindle_node_agent_missing{node="a",policy="p",reason="PodGone"}': '_x10 1x30',
    },
    ...{ quiet: '29m', fires: '30m', labels: { policy: 'p' } },
  },
  RekindleMaintenanceOverdue: {
    series: { 'rekindle_maintenance_overdue{node="a",request="disk"}': '_ _ 1x9' },
    ...{ quiet: '1m', fires: '2m', labels: { node: 'a', request: 'disk' } },
  },
  RekindleMachineLeftOff: {
    series: {
      'rekindle_fence_machine_off{node="a",cause="power_unknown"}': '1 1 1 stale',
      'rekindle_fence_machine_off{node="a",cause="power_on_pending"}': '_ _ _ 1x9',
      'rekindle_fence_machine_off{node="b",cause="intended"}': '1x9',
    },
    ...{ quiet: '4m', fires: '5m', labels: { node: 'a' } },
  },
  RekindleFenceFailed: {
    series: {
      'rekindle_fences_total{result="failed",reason="FenceAgentFailed"}': '0x4 1x60',
      'rekindle_fences_total{result="stopped",reason="RemediationDeleted"}': '0+1x60',
    },
    ...{ fires: '5m', quiet: '40m', labels: { reason: 'FenceAgentFailed' } },
  },
  RekindleFenceHeldBack: {
    series: {
      'rekindle_fences_waiting{reason="ConcurrentFenceLimit"}': '2x9',
      'rekindle_fences_waiting{reason="NodeFenceLimit"}': '0x9',
      'rekindle_fences_waiting{reason="DryRun"}': '1x9',
    },
    ...{ quiet: '4m', fires: '5m', labels: { reason: 'ConcurrentFenceLimit' } },
  },
  RekindleWatchdogNotArmed: {
    series: {
      'rekindle_node_watchdog_unarmed{node="a",reason="NoWitnesses"}': '1x4 stale',
      'rekindle_node_watchdog_unarmed{node="a",reason="WitnessesSilent"}': '_x5 1x20',
      'rekindle_node_watchdog_unarmed{node="b",reason="Work"}': '1x20',
    },
    ...{ quiet: '14m', fires: '15m', labels: { node: 'a' } },
  },
  RekindleFenceDevicesUnhealthy: {
    series: {
      'rekindle_fence_device_healthy{template="t",node="a",device="main"}': '0x40',
      'rekindle_fence_device_healthy{template="u",node="a",device="main"}': '1x40',
    },
    ...{ quiet: '29m', fires: '30m', labels: { template: 't' } },
  },
  RekindleFenceWrongMachine: {
    series: {
      'rekindle_fence_device_identity{template="t",node="a",device="main",identity="WrongMachine"}': '1x9',
      'rekindle_fence_device_identity{template="u",node="a",device="main",identity="Unverified"}': '1x9',
    },
    ...{ quiet: '4m', fires: '5m', labels: { template: 't' } },
  },
  RekindleNoLeader: {
    series: { 'rekindle_leader{pod="1"}': '1x9 stale', 'rekindle_leader{pod="2"}': '0x20' },
    ...{ quiet: '14m', fires: '15m', labels: {} },
  },
  RekindleWatchDown: {
    series: { 'rekindle_watch_up{resource="nodes"}': '0 1 0x20' },
    ...{ quiet: '11m', fires: '12m', labels: { resource: 'nodes' } },
  },
  RekindleReconcileErrors: {
    series: {
      'rekindle_reconciles_total{queue="a",result="error"}': '0+6x30',
      'rekindle_reconciles_total{queue="a",result="success"}': '0+4x30',
      'rekindle_reconciles_total{queue="b",result="error"}': '0+4x30',
      'rekindle_reconciles_total{queue="b",result="conflict"}': '0+6x30',
      'rekindle_reconciles_total{queue="idle",result="error"}': '0x30',
    },
    ...{ quiet: '15m', fires: '16m', labels: { queue: 'a' } },
  },
  RekindleQueueBacklog: {
    series: { 'rekindle_queue_depth{queue="a"}': '3x20', 'rekindle_queue_depth{queue="b"}': '900x5 0 900x20' },
    ...{ quiet: '14m', fires: '15m', labels: { queue: 'a' } },
  },
  RekindleWebhookCertificateExpiring: {
    series: {
      'rekindle_webhook_certificate_expiry_timestamp_seconds{pod="1"}': `${7 * DAY + 90}x70`,
      'rekindle_webhook_certificate_expiry_timestamp_seconds{pod="2"}': `${90 * DAY}x70`,
    },
    ...{ quiet: '61m', fires: '62m', labels: {} },
  },
  RekindleReceiverInvalid: {
    series: { 'rekindle_notification_receiver_valid{policy="p",receiver="chat/url"}': '1 0x20' },
    ...{ quiet: '10m', fires: '11m', labels: { policy: 'p', receiver: 'chat/url' } },
  },
  RekindleNotificationsLost: {
    series: {
      'rekindle_notifications_total{policy="p",receiver="chat/url",result="failed"}': '0 0 1x70',
      'rekindle_notifications_total{policy="p",receiver="mail/url",result="sent"}': '0+1x70',
    },
    ...{ fires: '2m', quiet: '65m', labels: { policy: 'p', receiver: 'chat/url' } },
  },
  RekindleRecordsNotWritten: {
    series: {
      'rekindle_records_unwritten{pod="1"}': '0 2x20',
      'rekindle_records_pruning_failing{pod="1"}': '0x3 1x20',
    },
    ...{ quiet: '15m', fires: '16m', labels: {} },
  },
  RekindleStorm: {
    series: { 'rekindle_health_policy_storm{policy="a"}': '0 1x9', 'rekindle_health_policy_storm{policy="b"}': '0x9' },
    ...{ quiet: '1m', fires: '2m', labels: { policy: 'a' } },
  },
  RekindleNodeNotRecovered: {
    series: {
      'rekindle_node_unhealthy{node="a",policy="p",state="Silent",reason="Fencing"}': '1 1 1 stale',
      'rekindle_node_unhealthy{node="a",policy="p",state="Silent",reason="BackOff"}': '_ _ _ 1x9',
      'rekindle_node_unhealthy{node="b",policy="p",state="Silent",reason="Boot"}': '1x9',
    },
    ...{ quiet: '4m', fires: '5m', labels: { node: 'a', policy: 'p' } },
  },
  RekindleNodeQuarantined: {
    series: {
      'rekindle_node_unhealthy{node="a",policy="p",state="Quarantined",reason="Quarantined"}': '_ _ 1x9',
      'rekindle_node_unhealthy{node="b",policy="p",state="Ill",reason="Delay"}': '1x9',
    },
    ...{ quiet: '1m', fires: '2m', labels: { node: 'a', policy: 'p' } },
  },
  RekindleHealthPolicyInvalid: {
    series: { 'rekindle_health_policy_valid{policy="a"}': '0x20', 'rekindle_health_policy_valid{policy="b"}': '1x20' },
    ...{ quiet: '9m', fires: '10m', labels: { policy: 'a' } },
  },
  RekindleNodesNotCovered: {
    series: {
      'rekindle_health_policy_uncovered_nodes{policy="a"}': '1x40',
      'rekindle_health_policy_uncovered_nodes{policy="b"}': '0x40',
    },
    ...{ quiet: '29m', fires: '30m', labels: { policy: 'a' } },
  },
};

const workspace = new Workspace();
afterAll(() => workspace.close());

it('has a case for each rule, whose texts use only labels that the alert has', () => {
  expect(rules.map(({ alert }) => alert)).toEqual(Object.keys(CASES));
  for (const { alert, annotations } of rules) {
    const used = [...JSON.stringify(annotations).matchAll(/\$labels\.(\w+)/g)].map(([, name]) => name);
    expect(Object.keys(CASES[alert].labels)).toEqual(expect.arrayContaining(used));
  }
});

it('passes promtool check rules', async () => {
  expect(await promtool(['check', 'rules', '--lint-fatal', RULE_FILE])).toMatchObject({ code: 0 });
});

it('fires each alert when it should, and not before', async () => {
  const tests = Object.entries(CASES).map(([alertname, { series, quiet, fires, labels }]) => {
    const expr = `count without (alertname, alertstate, severity) (ALERTS{alertname="${alertname}",alertstate="firing"})`;
    const selector = Object.entries(labels).map(([name, value]) => `${name}="${value}"`);
    return {
      name: alertname,
      interval: '1m',
      input_series: Object.entries(series).map(([series, values]) => ({ series, values })),
      promql_expr_test: [
        { expr, eval_time: quiet, exp_samples: [] },
        { expr, eval_time: fires, exp_samples: [{ labels: `{${selector.join(',')}}`, value: 1 }] },
      ],
    };
  });
  const file = workspace.write(
    'tests.json',
    JSON.stringify({ rule_files: [RULE_FILE], evaluation_interval: '1m', tests }),
  );

  const { code, stdout, stderr } = await promtool(['test', 'rules', file]);

  expect(stdout + stderr).not.toContain('FAILED');
  expect(code).toBe(0);
});

it.each([
  {
    alertname: 'RekindleReceiverInvalid',
    series: 'rekindle_notification_receiver_valid{',
    values: '0x20',
    says: 'what is wrong with chat/url',
  },
  {
    alertname: 'RekindleNotificationsLost',
    series: 'rekindle_notifications_total{result="failed",',
    values: '0 1x20',
    says: 'why chat/url did not get them',
  },
])('$alertname names the kind of policy that has the receiver', async ({ alertname, series, values, says }) => {
  const { labels, annotations } = rules.find(({ alert }) => alert === alertname);
  const objects = Object.entries({ health: 'rebootpolicy health', 'health/workers': 'healthpolicy workers' });
  const exp_alerts = objects.map(([policy, object]) => ({
    exp_labels: { ...labels, policy, receiver: 'chat/url' },
    exp_annotations: { ...annotations, description: `\`kubectl describe ${object}\` says ${says}.` },
  }));
  const test = {
    interval: '1m',
    input_series: objects.map(([policy]) => ({ series: `${series}policy="${policy}",receiver="chat/url"}`, values })),
    alert_rule_test: [{ alertname, eval_time: '15m', exp_alerts }],
  };
  const file = workspace.write(`${alertname}.json`, JSON.stringify({ rule_files: [RULE_FILE], tests: [test] }));

  expect(await promtool(['test', 'rules', file])).toMatchObject({ code: 0, stderr: '' });
});
