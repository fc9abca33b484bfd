import { findCondition } from '../../api/conditions.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { RebootPolicy, RebootPolicyStatus } from '../../api/reboot-policy.js';
import { PHASES, PolicyCondition } from '../../api/reboot-vocabulary.js';
import { missingAgent } from '../../decisions/agent-presence.js';
import { SECOND } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { GaugeOf, Sample } from './gauges.js';

/** What the leader sees. */
export interface State {
  /** Only those whose Node exists. */
  readonly nodeReboots: readonly NodeReboot[];
  readonly policies: readonly RebootPolicy[];
}

type StateGauge = GaugeOf<State>;

function seconds(timestamp: string | undefined): number | undefined {
  const ms = parseTimestamp(timestamp);
  return ms === undefined ? undefined : ms / SECOND;
}

function nodeGauge(
  name: string,
  help: string,
  moreLabels: readonly string[],
  samples: (status: NonNullable<NodeReboot['status']>, spec: NodeReboot['spec']) => Sample[],
): StateGauge {
  return {
    ...{ name, help, labelNames: ['node', 'policy', ...moreLabels] },
    samples: ({ nodeReboots }) =>
      nodeReboots.flatMap(({ metadata, spec, status = {} }) =>
        samples(status, spec).map(([labels, value]): Sample => [
          { node: metadata.name, policy: status.policy ?? '', ...labels },
          value,
        ]),
      ),
  };
}

function policyGauge(
  name: string,
  help: string,
  value: (status: RebootPolicyStatus) => number | boolean | undefined,
): StateGauge {
  return {
    ...{ name, help, labelNames: ['policy'] },
    samples: ({ policies }) =>
      policies.map(({ metadata, status }) => {
        const read = status && value(status);
        return [{ policy: metadata.name }, read === undefined ? undefined : Number(read)];
      }),
  };
}

function isTrue({ conditions }: RebootPolicyStatus, type: string): boolean | undefined {
  const condition = findCondition(conditions, type);
  return condition && condition.status === 'True';
}

function nodesByPhase({ nodeReboots, policies }: State): Sample[] {
  const counts = new Map(policies.map(({ metadata }) => [metadata.name, new Map<string, number>()]));
  for (const { status: { policy = '', phase = 'Idle' } = {} } of nodeReboots) {
    const ofPolicy = counts.get(policy) ?? new Map<string, number>();
    counts.set(policy, ofPolicy.set(phase, (ofPolicy.get(phase) ?? 0) + 1));
  }
  return [...counts].flatMap(([policy, ofPolicy]) =>
    PHASES.map((phase): Sample => [{ policy, phase }, ofPolicy.get(phase) ?? 0]),
  );
}

/** A healthy node with nothing due has no series of its own, so a large quiet cluster costs almost nothing. */
export const STATE_GAUGES: readonly StateGauge[] = [
  { name: 'rekindle_nodes', help: 'Nodes in each phase.', labelNames: ['policy', 'phase'], samples: nodesByPhase },
  nodeGauge(
    'rekindle_node_phase',
    '1 for the phase of a node that is neither Idle nor Pending.',
    ['phase'],
    ({ phase }) => (phase && phase !== 'Idle' && phase !== 'Pending' ? [[{ phase }, 1]] : []),
  ),
  nodeGauge(
    'rekindle_node_waiting',
    '1 for each reason why a node is not moving on.',
    ['reason'],
    ({ waitingFor = [] }) => waitingFor.map(({ reason }) => [{ reason }, 1]),
  ),
  nodeGauge('rekindle_node_due_since_timestamp_seconds', 'Since when a node has been due.', [], ({ dueSince }) => [
    [{}, seconds(dueSince)],
  ]),
  nodeGauge('rekindle_node_deadline_timestamp_seconds', 'The deadline of a node that is due.', [], ({ deadline }) => [
    [{}, seconds(deadline?.at)],
  ]),
  nodeGauge(
    'rekindle_node_soak_end_timestamp_seconds',
    'When the soak ends for which a node waits.',
    [],
    ({ stage }) => [[{}, seconds(stage?.soakEndsAt)]],
  ),
  nodeGauge('rekindle_node_overdue', '1 for a node that has passed its deadline.', [], ({ deadline }) =>
    deadline?.overdue ? [[{}, 1]] : [],
  ),
  nodeGauge(
    'rekindle_node_down_since_timestamp_seconds',
    'Since when a node has not been Ready.',
    [],
    ({ downSince }) => [[{}, seconds(downSince)]],
  ),
  nodeGauge(
    'rekindle_node_backoff_attempts',
    'Attempts in a row after which a node had to pause.',
    ['reason'],
    ({ backOff }) => (backOff ? [[{ reason: backOff.reason }, backOff.attempts]] : []),
  ),
  nodeGauge(
    'rekindle_node_agent_missing',
    '1 for a Ready node of a policy that has no live agent.',
    ['reason'],
    (status) => {
      const missing = missingAgent(status);
      return missing ? [[{ reason: missing.reason }, 1]] : [];
    },
  ),
  nodeGauge('rekindle_node_held', '1 for a node that is on hold.', [], (_, spec) => (spec?.hold ? [[{}, 1]] : [])),
  policyGauge('rekindle_policy_valid', '1 if the policy can be used.', (status) =>
    isTrue(status, PolicyCondition.Valid),
  ),
  policyGauge('rekindle_policy_paused', '1 if the policy is paused.', (status) =>
    isTrue(status, PolicyCondition.Paused),
  ),
  policyGauge('rekindle_policy_halted', '1 if failures have halted the policy.', ({ haltedAt }) => Boolean(haltedAt)),
  policyGauge(
    'rekindle_policy_window_open',
    '1 while the schedule allows work.',
    ({ nextWindow }) => nextWindow?.open ?? false,
  ),
  policyGauge('rekindle_policy_overdue_nodes', 'Nodes that have passed their deadline.', ({ overdue }) => overdue),
  policyGauge('rekindle_policy_slots', 'How many nodes may be unavailable at once.', ({ slots }) => slots),
  policyGauge('rekindle_policy_unavailable_nodes', 'Nodes that hold a slot.', ({ unavailable }) => unavailable),
];
