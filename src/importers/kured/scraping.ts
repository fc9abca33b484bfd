import { fieldsOf } from '../../utils/merge-patch.js';
import { at, compact, type Fields, isBlank, listAt, textAt, textOf } from './fields.js';
import type { ImportContext } from './installation.js';
import { askFor, unfilledIn } from './variables.js';

/** These say who made an object, not which Prometheus reads it. */
const OWNER_LABEL = /^(app|chart|heritage|app\.kubernetes\.io\/.*|helm\.sh\/chart|.*\.fluxcd\.io\/.*)$/;

/** kured's ServiceMonitor among the objects, as the value `metrics` of its chart. */
export function metricsIn(objects: readonly unknown[], daemonSet: unknown): Fields | undefined {
  const name = textAt(daemonSet, 'metadata.name');
  const monitor = objects.find(
    (object) => at(object, 'kind') === 'ServiceMonitor' && ['kured', name].includes(textAt(object, 'metadata.name')),
  );
  if (monitor === undefined) return undefined;
  const labels = Object.entries(fieldsOf(at(monitor, 'metadata.labels'))).filter(([key]) => !OWNER_LABEL.test(key));
  const [endpoint] = listAt(monitor, 'spec.endpoints');
  return { create: true, interval: at(endpoint, 'interval'), labels: Object.fromEntries(labels) };
}

/** From the value `metrics` of kured's chart, the value `serviceMonitor` of ours. */
export function importScraping(metrics: Fields | undefined, context: ImportContext): Fields | undefined {
  if (!metrics || isBlank(metrics.create)) return undefined;
  const { findings } = context;
  const labels = Object.entries(fieldsOf(metrics.labels)).map(([key, value]) => [key, textOf(value) ?? ''] as const);
  const interval = textOf(metrics.interval) ?? '';
  for (const text of [textOf(metrics.create) ?? '', interval, ...labels.map(([, value]) => value)]) {
    askFor(unfilledIn(text, context), 'metrics', context);
  }
  const isUsable = /^([1-9]\d*(ms|s|m|h)(\d+(ms|s|m))*)?$/.test(interval);
  if (!isUsable) findings.warn('metrics.interval', 'is left out. Set serviceMonitor.interval to a time such as 60s');
  if (!isBlank(metrics.namespace)) {
    findings.warn('metrics.namespace', "our ServiceMonitor is in rekindle's namespace. Have Prometheus look there");
  }
  if (!isBlank(metrics.scrapeTimeout)) findings.warn('metrics.scrapeTimeout', 'is not carried over');
  return { enabled: true, ...compact({ interval: isUsable && interval, labels: Object.fromEntries(labels) }) };
}
