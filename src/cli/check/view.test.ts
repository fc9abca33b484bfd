import { expect, it } from '@jest/globals';
import { budgetOf } from '../../../test/support/drain-facts.js';
import { at, nodeOf, NOON } from '../../../test/support/reboot-facts.js';
import { parseClusterVersion } from '../../decisions/cluster-version.js';
import { coverage } from '../../insight/checks/coverage.js';
import { commandWriter } from '../cluster/session.js';
import { plainText } from '../terminal/layout.js';
import { coverageView } from './view.js';

const agentIs = (status: string) => [{ type: 'AgentRunning', status, reason: 'Why' }];
const record = (name: string, status = {}, spec = {}) => ({
  ...{ metadata: { name }, spec },
  status: {
    phase: 'Idle',
    policy: 'p',
    agent: { bootId: 'first', due: false },
    conditions: agentIs('True'),
    ...status,
  },
});
const policy = (spec = {}, name = 'p', status = {}) => ({ metadata: { name }, spec, status });
const on = { result: 'On' };
const template = (nodes, spec = {}) => ({
  metadata: { namespace: 'ns', name: 't', generation: 1 },
  spec: { template: { spec: { remediationStrategy: 'Automatic', ...spec } } },
  status: nodes && { deviceCheck: { finishedAt: at(0), observedGeneration: 1, nodes } },
});
const binding = (action: string) => ({ spec: { policyName: 'rekindle-agent', validationActions: [action] } });

const SOUND = {
  nodes: [nodeOf('a'), nodeOf('b')],
  records: [record('a'), record('b')],
  policies: [policy()],
  templates: [template({ a: on, b: on })],
  ...{
    healthPolicies: [],
    maintenanceRequests: [],
    remediations: [],
    disruptionBudgets: [],
    version: parseClusterVersion('1.34'),
  },
  leaders: [{ metadata: {}, spec: { renewTime: at(0) } }],
  ...{ admissionPolicies: [{}], admissionBindings: [binding('Deny')], webhooks: [{}] },
};
const withB = (status, node = {}, spec = {}) => ({
  nodes: [nodeOf('a'), nodeOf('b', node)],
  records: [record('a'), record('b', status, spec)],
});
const withSpec = (spec: object) => ({ policies: [policy(spec)] });
const bIsDown = withB({ downSince: at(-60_000), seenReady: true }, { ready: 'Unknown' });
const work = { policy: 'p', actions: [{ type: 'Reboot' }] };
const db = { nodeSelector: { matchLabels: { role: 'db' } } };
const etcd = { 'node-role.kubernetes.io/etcd': '' };
const frozenUntil = (until: string) => withSpec({ schedule: { freezes: [{ from: '2026-01-01', until }] } });
const brief = (onClose: string) =>
  withSpec({ rebootDelay: '1h', schedule: { onClose, windows: [{ start: '1:00', end: '2:00' }] } });
const strict = { disruptionBudgets: [budgetOf({ minAvailable: 1 })] };
const watchdog = { agent: 'fence_rekindle_watchdog' };
const escalatingTo = (spec: object, namespace?: string) => ({
  ...withSpec({ escalation: { fenceTemplate: { name: 't', ...(namespace && { namespace }) } } }),
  templates: [template({ a: on, b: on }, spec)],
  leaders: [{ metadata: { namespace: 'ns' }, spec: { renewTime: at(0) } }],
});
/** b has been due for two hours and would boot kernel 2. Its canary a runs kernel 1, unless it is told otherwise. */
const behindCanary = ({ soak = '1h', due = false, ...kernel } = {}) => ({
  policies: [policy(), policy({ ...db, priority: 1, after: [{ policy: 'p', soak }] }, 'q')],
  nodes: [nodeOf('a'), nodeOf('b', { labels: { role: 'db' } })],
  records: [
    record('a', { agent: { bootId: 'first', due, kernel: { running: '1', ...kernel } } }),
    record('b', {
      agent: { bootId: 'first', due: true, kernel: { running: '1', next: '2' } },
      stage: { dueSince: at(-7_200_000), bootId: 'first' },
    }),
  ],
});
const canaryOnSaturdays = policy({ schedule: { windows: [{ days: ['sat'] }] } });

// prettier-ignore
it.each([
  { name: 'a sound cluster', want: [] },
  { name: 'fencing alone', policies: [], records: ['a', 'b'].map((name) => record(name, { agent: undefined })), admissionPolicies: [], ...strict, want: [] },
  { name: 'reboots alone', templates: [], want: ['Warning NoTemplate'] },
  { name: 'a bare install', policies: [], templates: [], want: ['Fault NothingSetUp', 'Fault NoPolicy a b', 'Warning NoTemplate'] },
  { name: 'a dead controller', leaders: [{ metadata: {}, spec: { renewTime: at(-600_000) } }], want: ['Fault NoLeader'] },
  { name: 'no leader election', leaders: [], want: ['Warning NoLeaderLease'] },
  { name: 'a node with no record', records: [record('a')], want: ['Fault NodesUnseen b', 'Fault NoAgent b'] },
  { name: 'a dead agent', ...withB({ conditions: agentIs('False') }), want: ['Fault NoAgent b'] },
  { name: 'a report from an earlier boot', ...withB({}, { bootId: 'second' }), want: ['Fault NoAgent b'] },
  { name: 'an ignored node', ...withB({ agent: undefined }, { labels: { 'rekindle.dev/ignore': 'true' } }), want: [] },
  { name: 'a failing check', ...withB({ agent: { bootId: 'first', error: 'x' } }), want: ['Fault CheckFailed b'] },
  { name: 'an agent outside a pod', ...withB({ conditions: [] }), want: ['Warning AgentUnwatched b'] },
  { name: 'a misspelt selector', ...withSpec(db), want: ['Fault NoPolicy a b', 'Warning PolicyEmpty p'] },
  { name: 'a shadowed policy', ...withB({}, { labels: { role: 'db' } }), policies: [policy(), policy(db, 'q')], want: ['Fault PolicyShadowed q'] },
  { name: 'an invalid policy', ...withSpec({ schedule: { timeZone: 'Mars' } }), want: ['Fault PolicyInvalid p'] },
  { name: 'a halt', policies: [policy({}, 'p', { haltedAt: at(0) })], want: ['Fault PolicyHalted p'] },
  { name: 'a pause and a hold', ...withSpec({ paused: true }), ...withB({}, {}, { hold: true }), want: ['Warning PolicyPaused p', 'Warning NodeHeld b'] },
  { name: 'a freeze with no end', ...frozenUntil('9999-12-31'), want: ['Fault WindowNeverOpens p'] },
  { name: 'a long freeze', ...frozenUntil('2026-12-31'), want: ['Warning WindowFarOff p'] },
  { name: 'a short freeze', ...frozenUntil('2026-06-30'), want: [] },
  { name: 'a window that its delays fill', ...brief('Abort'), want: ['Fault WindowTooShort p'] },
  { name: 'the same, if work may finish', ...brief('Finish'), want: [] },
  { name: 'a dead node in the only slot', ...bIsDown, want: ['Fault SlotsHeld a'] },
  { name: 'the same, with lockTtl', ...bIsDown, ...withSpec({ lockTtl: '1h' }), want: [] },
  { name: 'the same, with a spare slot', ...bIsDown, ...withSpec({ maxUnavailable: 2 }), want: [] },
  { name: 'the same, beyond maxNotReady', ...bIsDown, ...withSpec({ lockTtl: '1h', maxNotReady: 0 }), want: ['Fault TooManyDown a'] },
  { name: 'the same, in another rack', ...bIsDown, nodes: [nodeOf('a', { labels: { rack: '1' } }), bIsDown.nodes[1]], ...withSpec({ maxUnavailable: 2, topologyKey: 'rack' }), want: ['Fault DomainHeld a'] },
  { name: 'the same, of etcd', ...bIsDown, nodes: [nodeOf('a', { labels: etcd }), nodeOf('b', { labels: etcd, ready: 'False' })], ...withSpec({ maxUnavailable: 2 }), want: ['Fault QuorumMemberDown a'] },
  { name: 'a node in its reboot', ...withB({ work, downSince: at(0) }, { ready: 'Unknown' }), want: [] },
  { name: 'a failed reboot', ...withB({ work, failure: {} }), want: ['Fault SlotsHeld a'] },
  { name: 'a budget with no room', ...strict, want: ['Fault BudgetNeverAllows default/web'] },
  { name: 'the same, with surge', ...strict, ...withSpec({ drain: { surge: true } }), want: ['Warning BudgetNeedsHelp default/web'] },
  { name: 'a node with no device', templates: [template({ a: on })], want: ['Fault NotFenceable b'] },
  { name: 'a failing device', templates: [template({ a: on, b: { result: 'LoginRefused' } })], want: ['Fault DeviceFails b'] },
  { name: 'a blind device', templates: [template({ a: on, b: { result: 'Unsupported' } })], want: ['Warning DeviceUnconfirmed b'] },
  { name: 'a new template', templates: [template(undefined)], want: ['Unchecked DevicesUnchecked ns/t'] },
  { name: 'a misspelt node', templates: [template({ a: on, b: on }, { nodeSecretNames: { c: 's' } })], want: ['Warning UnknownNodes c'] },
  { name: 'a machine left off', ...withB({}, { ready: 'False', annotations: { 'rekindle.dev/left-off': '{}' } }), ...withSpec({ maxUnavailable: 2 }), want: ['Fault MachineLeftOff b'] },
  { name: 'a slow strategy', templates: [template({ a: on, b: on }, { remediationStrategy: 'ResourceDeletion' })], want: ['Warning VolumesStayAttached ns/t'] },
  { name: 'an old Kubernetes', version: parseClusterVersion('1.25'), admissionPolicies: [], want: ['Warning VolumesStayAttached ns/t', 'Warning NoAdmissionPolicy'] },
  { name: 'no admission policy', admissionPolicies: [], want: ['Fault NoAdmissionPolicy'] },
  { name: 'a binding that only warns', admissionBindings: [binding('Warn')], want: ['Fault NoAdmissionPolicy'] },
  { name: 'an escalation to a watchdog', ...escalatingTo(watchdog), want: ['Warning EscalationByWatchdog p'] },
  { name: 'the same, with a BMC to fall back on', ...escalatingTo({ ...watchdog, fallbacks: [{ devices: [{ agent: 'fence_ipmilan' }] }] }), want: [] },
  { name: 'the same, to a namesake elsewhere', ...escalatingTo(watchdog, 'other'), want: [] },
  { name: 'a kernel that no canary has', ...behindCanary(), want: ['Warning KernelUntried b'] },
  { name: 'the same, if the canary is due for another', ...behindCanary({ due: true, next: '3' }), want: ['Warning KernelUntried b'] },
  { name: 'the same, if the canary is due for it', ...behindCanary({ due: true, next: '2' }), want: [] },
  { name: 'the same, if the canary may be', ...behindCanary({ due: true }), want: [] },
  { name: 'the same, if the canary runs it', ...behindCanary({ running: '2' }), want: [] },
  { name: 'the same, while the canary has time to get it', ...behindCanary({ soak: '3h' }), want: [] },
  { name: "a deadline that the canaries' windows break", ...withB({}, { labels: { role: 'db' } }), policies: [canaryOnSaturdays, policy({ ...db, priority: 1, deadline: '3d', after: [{ policy: 'p', soak: '1h' }] }, 'q')], want: ['Warning DeadlineTooShort q'] },
  { name: 'no webhook', webhooks: [], want: ['Warning NoWebhook'] },
])('judges $name', ({ want, ...sources }) => {
  const { ok, findings } = coverage({ sources: { ...SOUND, ...sources }, failures: {} }, NOON);
  expect(findings.map(({ severity, reason, names }) => [severity, reason, ...names].join(' '))).toEqual(want);
  expect(ok).toBe(want.every((finding) => finding.startsWith('Warning')));
});

it.each(Object.keys(SOUND))('does not pass if it cannot read %s', (source) => {
  const failures = { [source]: { cause: 'Forbidden', detail: 'things' } };
  expect(coverage({ sources: { ...SOUND, [source]: undefined }, failures }, NOON)).toMatchObject({
    ok: false,
    findings: [{ severity: 'Unchecked', message: expect.stringMatching(/^Could not check .*may not list things/) }],
  });
});

it('fits 5,000 troubled nodes on one screen, and says what it left out', () => {
  const names = Array.from({ length: 5000 }, (_, i) => `ip-10-0-${i}.eu-central-1.compute.internal`);
  const sources = {
    ...{ ...SOUND, ...strict, admissionPolicies: [], webhooks: [], leaders: [] },
    nodes: names.map((name, i) => nodeOf(name, { ready: i % 5 ? 'True' : 'Unknown', labels: { role: 'db' } })),
    records: names.map((name, i) => record(name, i % 2 ? { agent: undefined } : { conditions: [] }, { hold: i < 9 })),
    policies: [policy({ maxNotReady: 1, paused: true }), policy(db, 'q')],
  };
  const result = coverage({ sources, failures: {} }, NOON);
  const view = (options) => plainText(coverageView(result, { width: 80, ...options }, commandWriter({})));

  const lines = view({}).split('\n');
  expect(lines.length).toBeLessThan(24);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
  const shown = lines.filter((line) => /^(FAULT|WARN)/.test(line)).length;
  expect(lines).toContain(`${result.findings.length - shown} more findings: rekindle check --all`);
  expect(view({ all: true })).toContain(names.at(-1));
});
