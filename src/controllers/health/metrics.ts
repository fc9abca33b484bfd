import { findCondition } from '../../api/conditions.js';
import type { HealthPolicy } from '../../api/health-policy.js';
import { HealthCondition } from '../../api/health-vocabulary.js';
import type { NodeHealth } from '../../api/node-health.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import type { HealthNews } from '../../decisions/health/news.js';
import { Counter, type Registry } from '../../utils/metrics.js';
import { type GaugeOf, registerGauges, type Sample } from '../metrics/gauges.js';

interface MetricsView {
  policies(): Iterable<HealthPolicy>;
  reboots(): Iterable<NodeReboot>;
}

function policyGauge(
  name: string,
  help: string,
  valueOf: (policy: HealthPolicy) => number | undefined,
): GaugeOf<MetricsView> {
  const samples = (view: MetricsView): Sample[] =>
    [...view.policies()].map((policy) => [{ policy: policy.metadata.name }, valueOf(policy)]);
  return { name: `rekindle_health_policy_${name}`, help, labelNames: ['policy'], samples };
}

function isTrue({ status }: HealthPolicy, type: string): number | undefined {
  const condition = findCondition(status?.conditions, type);
  return condition && Number(condition.status === 'True');
}

function stateOf({ quarantine, silence, fence, illness }: NodeHealth): string | undefined {
  if (quarantine) return 'Quarantined';
  if (silence ?? (fence && !illness)) return 'Silent';
  return illness && 'Ill';
}

function* nodeSamples(view: MetricsView): Generator<Sample> {
  for (const { metadata, status: { health } = {} } of view.reboots()) {
    const state = health && stateOf(health);
    if (state)
      yield [{ node: metadata.name, policy: health.policy ?? '', state, reason: health.waitingFor?.reason ?? '' }, 1];
  }
}

const GAUGES: readonly GaugeOf<MetricsView>[] = [
  policyGauge('nodes', 'Nodes that follow a HealthPolicy.', ({ status }) => status?.nodes),
  policyGauge('unhealthy_nodes', 'Its nodes that are silent or ill.', ({ status }) => status?.unhealthy),
  policyGauge('uncovered_nodes', 'Its nodes that no template can fence.', ({ status }) => status?.uncovered),
  policyGauge('valid', 'Whether it can be evaluated.', (policy) => isTrue(policy, HealthCondition.Valid)),
  policyGauge('paused', 'Whether it is paused.', (policy) => isTrue(policy, HealthCondition.Paused)),
  policyGauge('storm', 'Whether a storm or its cool-down stops repairs.', (policy) =>
    isTrue(policy, HealthCondition.Storm),
  ),
  {
    name: 'rekindle_node_unhealthy',
    help: '1 for a node that is silent, ill or quarantined, with what it waits for.',
    labelNames: ['node', 'policy', 'state', 'reason'],
    samples: nodeSamples,
  },
];

export class HealthMetrics {
  /** Set while this replica leads. */
  view: MetricsView | undefined;
  readonly #repairs: Counter<'policy' | 'type' | 'dry_run'>;

  constructor(registry: Registry) {
    registerGauges(registry, GAUGES, () => this.view);
    this.#repairs = new Counter({
      name: 'rekindle_repairs_total',
      help: 'Restarts, reboots and fences that a HealthPolicy began, or would have begun but for a dry run.',
      labelNames: ['policy', 'type', 'dry_run'],
      registers: [registry],
    });
  }

  count(policy: string | undefined, { repair, reason }: HealthNews): void {
    if (repair) this.#repairs.inc({ policy: policy ?? '', type: repair, dry_run: String(reason === 'DryRun') });
  }
}
