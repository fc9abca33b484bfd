import { readFileSync } from 'node:fs';
import { afterAll, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { projectPath } from '../../src/lab/project.js';
import { Workspace } from '../../src/lab/workspace.js';
import { promtool } from '../rigs/prometheus.js';

const sample = parse(readFileSync(projectPath('config/samples/policy-after-staging.yaml'), 'utf8'));
const queries: string[] = sample.spec.blockers.prometheus.queries;
const workspace = new Workspace();
afterAll(() => workspace.close());

const HOURS = 100;
const PER_HOUR = 15;

/** A sample every four minutes. Where `value` gives nothing, the series has ended. */
function series(value: (hour: number) => number | false): string {
  const values = Array.from({ length: HOURS * PER_HOUR }, (_, index) => value(index / PER_HOUR));
  return values.map((each, index) => (each === false ? (values[index - 1] === false ? '_' : 'stale') : each)).join(' ');
}

const during = (from: number, to: number) => (hour: number) => from <= hour && hour < to;
const flag = (from: number, to: number) => (hour: number) => during(from, to)(hour) && 1;
const staging = (name: string, labels = '') => `rekindle_${name}{cluster="staging",policy="all"${labels}}`;
const dueInProduction = (node: string) =>
  `rekindle_node_due_since_timestamp_seconds{cluster="production",policy="production",node="${node}"}`;

interface Story {
  /** When staging has a node that is due. By default, from hour 30 to 32. */
  readonly isBusy?: (hour: number) => boolean;
  readonly isSeen?: (hour: number) => boolean;
  readonly more?: Record<string, (hour: number) => number | false>;
}

/** Production falls due at hour 30. */
function inputOf({ isBusy = during(30, 32), isSeen = () => true, more }: Story) {
  const all = {
    [staging('nodes', ',phase="Idle"')]: (hour: number) => isSeen(hour) && (isBusy(hour) ? 2 : 3),
    [staging('nodes', ',phase="Pending"')]: (hour: number) => isSeen(hour) && Number(isBusy(hour)),
    [staging('policy_halted')]: (hour: number) => isSeen(hour) && 0,
    [dueInProduction('p1')]: (hour: number) => hour >= 30 && 30 * 3600,
    ...more,
  };
  return Object.entries(all).map(([name, value]) => ({ series: name, values: series(value) }));
}

const down = staging('node_down_since_timestamp_seconds', ',node="s1"');
const USUAL = { blocked: [30, 59], open: [61] };
const AFTER_TROUBLE = { blocked: [61, 74], open: [76] };

const STORIES: (Story & { name: string; blocked: number[]; open: number[] })[] = [
  { name: 'staging finishes at once', ...USUAL },
  { name: 'staging gets the patch late and is slow', isBusy: during(35, 45), blocked: [31, 68], open: [70] },
  {
    name: 'staging is patched every day',
    isBusy: (hour) => hour % 24 >= 6 && hour % 24 < 8,
    blocked: [59],
    open: [61, 79],
  },
  { name: 'staging never finishes', isBusy: (hour) => hour >= 30, blocked: [61, 99], open: [] },
  { name: 'staging has no metrics', isSeen: () => false, blocked: [30, 61, 99], open: [] },
  { name: "staging's metrics end", isSeen: (hour) => hour < 62, blocked: [62.1, 99], open: [61] },
  { name: "staging's metrics have a long gap", isSeen: (hour) => !during(45, 52)(hour), ...AFTER_TROUBLE },
  { name: 'production has no metrics', more: { [dueInProduction('p1')]: () => false }, blocked: [61, 99], open: [] },
  {
    name: 'a held node has long been due',
    more: { [dueInProduction('p2')]: () => -1e6, 'rekindle_node_held{cluster="production",node="p2"}': () => 1 },
    ...USUAL,
  },
  {
    name: 'a node is down for its reboot',
    more: { [down]: flag(50, 51), [staging('node_phase', ',node="s1",phase="Rebooting"')]: flag(50, 51) },
    ...USUAL,
  },
  { name: 'a node dies in the soak', more: { [down]: flag(50, 51) }, ...AFTER_TROUBLE },
  { name: 'a node fails', more: { [staging('nodes', ',phase="Failed"')]: flag(50, 51) }, ...AFTER_TROUBLE },
  { name: 'a policy halts', more: { [staging('policy_halted')]: flag(50, 51) }, ...AFTER_TROUBLE },
  {
    name: 'an agent is missing',
    more: { [staging('node_agent_missing', ',node="s1"')]: flag(50, 51) },
    ...AFTER_TROUBLE,
  },
  {
    name: 'a check fails',
    more: { [staging('node_waiting', ',node="s1",reason="CheckFailed"')]: flag(50, 51) },
    ...AFTER_TROUBLE,
  },
];

it.each(STORIES)('holds production for as long as it should if $name', async (story) => {
  const expr = `group(${queries.map((query) => `group(${query})`).join(' or ')})`;
  const at = (hour: number, exp_samples: object[]) => ({ expr, eval_time: `${Math.round(hour * 60)}m`, exp_samples });
  const promql_expr_test = [
    ...story.blocked.map((hour) => at(hour, [{ labels: '{}', value: 1 }])),
    ...story.open.map((hour) => at(hour, [])),
  ];
  const tests = [{ interval: `${60 / PER_HOUR}m`, input_series: inputOf(story), promql_expr_test }];
  const file = workspace.write('test.json', JSON.stringify({ evaluation_interval: '1h', tests }));
  const { stdout, stderr, code } = await promtool(['test', 'rules', file]);
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('SUCCESS')]);
});
