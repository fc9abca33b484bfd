import { expect, it } from '@jest/globals';
import { statusAfter } from './after-round.js';
import { reportOf } from './reports.js';

const HOUR = 3_600_000;
const at = (ms: number) => new Date(ms).toISOString();
const [on, off, busy] = [{ result: 'On' }, { result: 'Off' }, { result: 'Busy' }];

function after(
  reports,
  {
    names = Object.keys(reports),
    nodeNames = names,
    scope = 'all',
    status = {},
    sample = 0,
    nodeSelector = undefined,
  } = {},
) {
  const spec = { agent: 'fence_x', nodeparameters: { '--ip': Object.fromEntries(names.map((name) => [name, name])) } };
  const template = {
    metadata: { generation: 1 },
    spec: { nodeSelector, template: { spec }, statusValidationSample: sample },
    status,
  };
  const facts = { template, spec, last: status.deviceCheck, nodeNames, nodesDigest: 'n', intervalMs: HOUR };
  return statusAfter(template, { facts, scope, reports: new Map(Object.entries(reports)), chance: 0.5 }, 0);
}
const conditions = (status) => status.conditions?.map((one) => `${one.status}/${one.reason}: ${one.message}`);

it.each([
  { name: 'on and off', reports: { a: on, b: off }, want: 'True/DevicesAnswer: Every device answers.' },
  {
    name: 'a dead fallback',
    reports: { a: { ...on, fallbacks: { f: { result: 'Unreachable' } } }, b: { result: 'LoginRefused' } },
    want: 'False/DevicesFailing: Fencing would not work through a f (Unreachable), b (LoginRefused).',
  },
  {
    name: 'one busy device',
    reports: { a: on, b: busy },
    want: 'True/DevicesAnswer: A fence is using the device of b. Every other device answers.',
  },
  { name: 'only a busy device', reports: { a: busy }, want: 'Unknown/DevicesBusy: A fence is using the device of a.' },
  {
    name: 'no status',
    reports: { a: { result: 'Unsupported' } },
    want: 'Unknown/Unsupported: The fence agent cannot report the state of a machine, so nothing was checked.',
  },
  {
    name: 'a mistyped selector',
    ...{ reports: {}, options: { nodeSelector: { matchLabels: { pol: 'a' } } } },
    want: expect.stringContaining('Unknown/NoNodes: Its nodeSelector matches no Node'),
  },
  { name: 'no nodes', reports: {}, want: expect.stringMatching(/^Unknown\/NoNodes/) },
  {
    name: 'a misspelt name, whose hint is no node that is named already',
    reports: { 'worker-1': on },
    options: { names: ['worker-1', 'worker-l'], nodeNames: ['worker-1', 'worker-2'] },
    want: 'False/UnknownNodes: No Node is named "worker-l" (did you mean worker-2?). Correct or remove that name in the template.',
  },
  {
    name: 'a name without its domain, and one like no other',
    reports: {},
    options: { names: ['n1', 'printer'], nodeNames: ['n1.example.com'] },
    want: 'False/UnknownNodes: No Node is named "n1" (did you mean n1.example.com?), "printer". Correct or remove those names in the template.',
  },
])('DevicesHealthy with $name', ({ reports, options, want }) => {
  expect(conditions(after(reports, options))).toEqual([want]);
});

const failed = (cause: string) => ({ power: 'Unknown', failure: { cause, message: 'm' } });
it.each([
  { status: { power: 'Off' }, want: off },
  { status: { power: 'PartlyOn' }, want: { result: 'On', message: 'Partly on: some of its plugs are off' } },
  { status: failed('TimedOut'), want: { result: 'Unreachable', message: 'm' } },
  { status: failed('Unreachable'), want: { result: 'Unreachable', message: 'm' } },
  { status: failed('LoginRefused'), want: { result: 'LoginRefused', message: 'm' } },
  { status: failed('Failed'), want: { result: 'Failed', message: 'm' } },
])('reports $status', ({ status, want }) => {
  expect(reportOf(status)).toEqual(want);
});

it('asks a busy device again, and then mends its report and the validation alone', () => {
  const options = { names: ['a', 'b', 'c'], sample: 3 };
  const first = after({ a: on, b: busy, c: off }, options);
  expect(first).toMatchObject({ deviceCheck: { retryAt: at(60_000) }, validationFailed: { b: 'Busy', c: 'Off' } });
  const { deviceCheck, validationFailed } = after({ b: on }, { ...options, scope: 'changes', status: first });
  expect(deviceCheck).toMatchObject({ retryAt: undefined, nextAt: at(HOUR), nodes: { a: on, b: on, c: off } });
  expect(validationFailed).toEqual({ c: 'Off' });
});

it('does not pass a sample that was not asked', () => {
  expect(conditions(after({ a: on }, { names: ['a', 'b'], sample: 2, scope: 'sample' }))).toBeUndefined();
});

it('keeps every result of a large cluster, and only the first messages', () => {
  const report = { result: 'Failed', message: 'x'.repeat(5000) };
  const reports = Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [`node-${i}`, report]));
  const status = after(reports, { sample: 2000 });
  expect(Object.keys(status.deviceCheck!.nodes)).toHaveLength(2000);
  expect(JSON.stringify(status).length).toBeLessThan(500_000);
});
