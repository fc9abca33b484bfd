import { type Node, nodes, type Pod, pods } from '../../api/builtin.js';
import { OUT_OF_SERVICE_TAINT } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { isPodReady } from '../../api/pod.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import { Cache } from '../../kube/cache.js';
import { systemClock } from '../../utils/clock.js';
import { createLogger } from '../../utils/logger.js';
import type { Lab } from '../lab.js';
import type { Machine, MachineEvent } from '../machine/machine.js';

type NodeEvent = 'cordoned' | 'uncordoned' | 'not-ready' | 'ready' | 'out-of-service' | 'in-service';

/** Something that was seen in the API or on a machine. */
export interface Sighting {
  readonly what: MachineEvent | NodeEvent | 'provoked' | 'systemctl' | 'pod-ready' | 'pod-gone';
  readonly node: string;
  readonly pod?: string;
  /** The pod's workload. */
  readonly app?: string;
  readonly detail?: string;
  readonly at: number;
}

export function isOutOfService(node: Node): boolean {
  return node.spec?.taints?.some(({ key }) => key === OUT_OF_SERVICE_TAINT.key) ?? false;
}

const NODE_FACTS: readonly (readonly [(node: Node) => boolean, NodeEvent, NodeEvent])[] = [
  [(node) => node.spec?.unschedulable === true, 'cordoned', 'uncordoned'],
  [isReady, 'ready', 'not-ready'],
  [isOutOfService, 'out-of-service', 'in-service'],
];

/** Watches the cluster and the machines. The demo judges by this, and not by what rekindle says of itself. */
export class Observer {
  readonly nodes: Cache<Node>;
  readonly nodeReboots: Cache<NodeReboot>;
  readonly sightings: Sighting[] = [];
  onSighting: (sighting: Sighting) => void = () => undefined;
  readonly #pods: Cache<Pod>;

  constructor(lab: Lab) {
    const ports = { api: lab.api, clock: systemClock, log: createLogger('silent') };
    this.nodes = new Cache({ resource: nodes }, ports);
    this.nodeReboots = new Cache({ resource: nodeReboots }, ports);
    this.#pods = new Cache({ resource: pods, query: { namespace: 'default' } }, ports);
    this.nodes.onChange((node, now, before) => {
      if (!now || !before) return;
      for (const [holds, begins, ends] of NODE_FACTS) {
        if (holds(now) !== holds(before)) this.see({ what: holds(now) ? begins : ends, node });
      }
    });
    this.#pods.onChange((_key, now, before) => this.#podChanged(now, before));
    for (const machine of lab.machines.values()) this.#watchMachine(machine);
    for (const cache of [this.nodes, this.nodeReboots, this.#pods]) void cache.run(lab.workspace.signal);
  }

  pods(): Pod[] {
    return [...this.#pods.values()];
  }

  podsOn(node: string): Pod[] {
    return this.pods().filter(({ spec }) => spec?.nodeName === node);
  }

  #watchMachine(machine: Machine): void {
    const { name: node, onSystemctl } = machine;
    machine.onEvent = (what) => this.see({ what, node });
    machine.onSystemctl = (args) => {
      const isQuestion = args.includes('is-active') || args.includes('show');
      if (!isQuestion) this.see({ what: 'systemctl', node, detail: args.join(' ') });
      return onSystemctl(args);
    };
  }

  #podChanged(now: Pod | undefined, before: Pod | undefined): void {
    const { spec, metadata } = now ?? before ?? {};
    if (!spec?.nodeName) return;
    const where = { node: spec.nodeName, pod: metadata?.name, app: metadata?.labels?.app };
    if (!now) this.see({ what: 'pod-gone', ...where });
    else if (isPodReady(now) && !(before && isPodReady(before))) this.see({ what: 'pod-ready', ...where });
  }

  see(seen: Omit<Sighting, 'at'>): void {
    const sighting = { ...seen, at: Date.now() };
    this.sightings.push(sighting);
    this.onSighting(sighting);
  }
}
