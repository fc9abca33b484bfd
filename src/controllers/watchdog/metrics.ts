import type { Node } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { orderOfBoot, reportOfBoot } from '../../api/watchdog-state.js';
import type { GaugeOf, Sample } from '../metrics/gauges.js';

export interface MetricsView {
  readonly nodeReboots: () => Iterable<NodeReboot>;
  readonly node: (name: string) => Node | undefined;
}

/** For each node with a watchdog: `Armed`, `Ordered`, or why it is not armed. */
function* states(view: MetricsView): Generator<readonly [node: string, state: string]> {
  for (const { metadata, status } of view.nodeReboots()) {
    const node = status?.agent?.watchdog?.state && view.node(metadata.name);
    if (!node) continue;
    const { arming, cause } = reportOfBoot(status, bootIdOf(node)) ?? {};
    if (orderOfBoot(status, bootIdOf(node))) yield [metadata.name, 'Ordered'];
    else yield [metadata.name, arming ? 'Armed' : (cause?.reason ?? 'NoReport')];
  }
}

export const GAUGES: readonly GaugeOf<MetricsView>[] = [
  {
    name: 'rekindle_watchdogs_armed',
    help: 'Nodes whose watchdog is armed.',
    labelNames: [],
    samples: (view) => [[{}, [...states(view)].filter(([, state]) => state === 'Armed').length]],
  },
  {
    name: 'rekindle_node_watchdog_unarmed',
    help: '1 for a node that has a watchdog which is not armed.',
    labelNames: ['node', 'reason'],
    samples: (view) =>
      [...states(view)].flatMap(([node, reason]): Sample[] =>
        reason === 'Armed' || reason === 'Ordered' ? [] : [[{ node, reason }, 1]],
      ),
  },
];
