import type { Node } from '../../api/builtin.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import type { DeviceReport } from '../../api/remediation-status.js';
import { devicesOf, hasAnswered, isFault } from '../../decisions/device-checks/reports.js';
import { SECOND } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { GaugeOf, Sample } from '../metrics/gauges.js';

/** What the gauges are read from. */
export interface MetricsView {
  templates(): Iterable<RemediationTemplate>;
  node(name: string): Node | undefined;
}

function* deviceResults(view: MetricsView): Generator<readonly [Sample[0], DeviceReport]> {
  for (const { metadata, status } of view.templates()) {
    const reports = Object.entries(status?.deviceCheck?.nodes ?? {}).filter(([node]) => view.node(node));
    for (const [node, report] of reports) {
      for (const [path, one] of devicesOf(report)) {
        const device = path || 'main';
        yield [{ template_namespace: metadata.namespace ?? '', template: metadata.name, node, device }, one];
      }
    }
  }
}

function* deviceSamples(view: MetricsView, withResult: boolean): Generator<Sample> {
  for (const [labels, { result }] of deviceResults(view)) {
    if (withResult) yield [{ ...labels, result }, 1];
    else if (hasAnswered(result) || isFault(result)) yield [labels, Number(hasAnswered(result))];
  }
}

function* identitySamples(view: MetricsView): Generator<Sample> {
  for (const [labels, { identity = 'Unverified' }] of deviceResults(view)) yield [{ ...labels, identity }, 1];
}

function* checkTimeSamples(view: MetricsView): Generator<Sample> {
  for (const { metadata, status } of view.templates()) {
    const labels = { template_namespace: metadata.namespace ?? '', template: metadata.name };
    const finishedAt = parseTimestamp(status?.deviceCheck?.finishedAt);
    if (finishedAt !== undefined) yield [labels, finishedAt / SECOND];
  }
}

const TEMPLATE = ['template_namespace', 'template'];
export const GAUGES: readonly GaugeOf<MetricsView>[] = [
  {
    name: 'rekindle_fence_device_healthy',
    help: 'Whether a fence device answered its last check with on or off.',
    labelNames: [...TEMPLATE, 'node', 'device'],
    samples: (view: MetricsView) => deviceSamples(view, false),
  },
  {
    name: 'rekindle_fence_device_status',
    help: "1 for the result of a fence device's last check.",
    labelNames: [...TEMPLATE, 'node', 'device', 'result'],
    samples: (view: MetricsView) => deviceSamples(view, true),
  },
  {
    name: 'rekindle_fence_device_identity',
    help: "1 for whether a fence device switches its node's machine, as of its last check.",
    labelNames: [...TEMPLATE, 'node', 'device', 'identity'],
    samples: identitySamples,
  },
  {
    name: 'rekindle_fence_device_check_timestamp_seconds',
    help: "When a template's last round of device checks ended.",
    labelNames: TEMPLATE,
    samples: checkTimeSamples,
  },
];
