import { type Pod, pods } from '../../../src/api/builtin.js';
import { disruptionBudgets } from '../../../src/api/workloads.js';
import { keyOf } from '../../../src/utils/kube-object.js';
import type { Evidence } from './evidence.js';

interface Order {
  readonly node: string;
  /** When the work began. */
  readonly startedAt: number;
  readonly readSince: number;
}

const isServing = ({ status }: Pod): boolean =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

/**
 * Pods labelled `app=tolerant` come back to a cordoned node. One that was there before the work must have left, and
 * their budget must allow the loss of all that came since.
 */
export function returningPodFault({ store, maxSkewMs }: Evidence, order: Order): string | undefined {
  const { node, startedAt, readSince } = order;
  const hasBeen = ({ metadata }: Pod, since: number, test: (pod: Pod) => boolean = () => true): boolean =>
    store
      .statesSince(pods, keyOf(metadata), since)
      .every((pod) => pod?.spec?.nodeName === node && !pod.metadata.deletionTimestamp && test(pod));
  const all = store.all(pods).filter(({ metadata }) => metadata.labels?.app === 'tolerant');
  const old = all.find((pod) => hasBeen(pod, Math.min(startedAt - maxSkewMs, readSince)));
  if (old) return `pod ${old.metadata.name} was never evicted`;
  const serving = all.filter((pod) => hasBeen(pod, readSince, isServing)).length;
  const states = store.statesSince(disruptionBudgets, 'default/tolerant', readSince);
  const allowed = Math.max(...states.map((budget) => budget?.status?.disruptionsAllowed ?? 0));
  return serving > allowed ? `${serving} pods had come back, and their budget allowed ${allowed} to go` : undefined;
}
