import type { Node } from '../../api/builtin.js';
import { findCondition } from '../../api/conditions.js';
import { FAILURE_REASONS, FencingCondition, SUCCESS_REASON, WAIT_REASONS } from '../../api/fencing-vocabulary.js';
import { bootIdOf, isReady } from '../../api/node.js';
import type { Remediation } from '../../api/remediation.js';
import { isLeftOff } from '../../decisions/fencing/left-off.js';
import { isActive, isDecided, type State, timeOf } from '../../decisions/fencing/state.js';
import { readState } from '../../decisions/fencing/status.js';
import type { Cache } from '../../kube/cache.js';
import { SECOND } from '../../utils/duration.js';
import { Counter, Histogram, type Registry } from '../../utils/metrics.js';
import { type GaugeOf, registerGauges, type Sample } from '../metrics/gauges.js';

/** What the gauges are read from. */
interface MetricsView {
  remediations(): readonly Remediation[];
  readonly nodes: Pick<Cache<Node>, 'get' | 'values'>;
}

function* waitingSamples(view: MetricsView): Generator<Sample> {
  const reasons = view.remediations().flatMap(({ status }) => {
    const waiting = findCondition(status?.conditions, FencingCondition.waiting);
    return waiting?.status === 'True' ? waiting.reason : [];
  });
  for (const reason of WAIT_REASONS) yield [{ reason }, reasons.filter((one) => one === reason).length];
}

function whyOff({ switched = [], leaveOff, fencedAt }: State): string | undefined {
  const owed = switched.filter(({ restore }) => restore === 'Owed' || restore === 'Abandoned');
  if (owed.some(({ power }) => power === 'Off')) return 'power_on_pending';
  if (owed.some(({ power }) => power === 'Unknown')) return 'power_unknown';
  return leaveOff && fencedAt ? 'intended' : undefined;
}

function* leftOffSamples(view: MetricsView): Generator<Sample> {
  for (const { status } of view.remediations()) {
    const state = readState(status);
    const node = view.nodes.get(state?.nodeName ?? '');
    if (!state || !isDecided(state) || !node || node.metadata.uid !== state.nodeUid) continue;
    const isBack = isReady(node) && bootIdOf(node) !== state.bootId && state.phase === 'Finished';
    const cause = whyOff(state);
    if (cause && !isBack) yield [{ node: node.metadata.name, cause }, 1];
  }
  for (const node of view.nodes.values())
    if (isLeftOff(node)) yield [{ node: node.metadata.name, cause: 'abandoned' }, 1];
}

const GAUGES: readonly GaugeOf<MetricsView>[] = [
  {
    name: 'rekindle_fences_in_progress',
    help: 'Remediations between their first attempt and the end of the release.',
    labelNames: [],
    samples: (view: MetricsView): Sample[] => [
      [{}, view.remediations().filter(({ status }) => status?.fencing && isActive(status.fencing)).length],
    ],
  },
  {
    name: 'rekindle_fences_waiting',
    help: 'Remediations that are held back, by reason. The brakes are ConcurrentFenceLimit and NodeFenceLimit.',
    labelNames: ['reason'],
    samples: waitingSamples,
  },
  {
    name: 'rekindle_fence_machine_off',
    help: '1 while a fence that has ended leaves a machine off. The cause is power_on_pending, power_unknown, abandoned or intended.',
    labelNames: ['node', 'cause'],
    samples: leftOffSamples,
  },
];

export class FencingMetrics {
  /** Unset on a standby, which then reports no gauges. */
  view: MetricsView | undefined;
  readonly #fences: Counter<'result' | 'reason'>;
  readonly #duration: Histogram<'strategy'>;

  constructor(registry: Registry) {
    const registers = [registry];
    this.#fences = new Counter({
      name: 'rekindle_fences_total',
      help: 'Remediations that have ended, by result (succeeded, failed or stopped) and the reason of Succeeded.',
      labelNames: ['result', 'reason'],
      registers,
    });
    this.#duration = new Histogram({
      name: 'rekindle_fence_duration_seconds',
      help: 'Time from the start of a fence until the workloads of its node were released.',
      labelNames: ['strategy'],
      buckets: [0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 600],
      registers,
    });
    // `increase` misses the first event of a series that starts at 1.
    for (const reason of [SUCCESS_REASON, ...FAILURE_REASONS]) this.#count(reason, 0);
    for (const strategy of ['ResourceDeletion', 'OutOfServiceTaint']) this.#duration.zero({ strategy });
    registerGauges(registry, GAUGES, () => this.view);
  }

  /** Call it once the change is stored. */
  observe(before: State | undefined, after: State): void {
    if (!before && after.inheritedTaints) return;
    if (after.failure && !before?.failure) this.#count(after.failure.reason, 1);
    if (!after.released || before?.released) return;
    this.#count(SUCCESS_REASON, 1);
    if (after.startedAt && after.strategy && after.proof !== 'Person') {
      this.#duration.observe(
        { strategy: after.strategy },
        (timeOf(after.finishedAt) - timeOf(after.startedAt)) / SECOND,
      );
    }
  }

  #count(reason: string, amount: number): void {
    const failed = reason === 'RemediationDeleted' ? 'stopped' : 'failed';
    this.#fences.inc({ result: reason === SUCCESS_REASON ? 'succeeded' : failed, reason }, amount);
  }
}
