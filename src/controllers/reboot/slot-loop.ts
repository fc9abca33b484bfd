import type { Cause } from '../../decisions/reboot/facts.js';
import { Moment } from '../../decisions/reboot/moment.js';
import { needOf } from '../../decisions/reboot/need.js';
import { mayStart } from '../../decisions/reboot/obstacles.js';
import { allocate, type Allocation } from '../../decisions/reboot/slots.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import type { FleetIndex } from './fleet-index.js';
import type { Observer } from './observer.js';
import type { Ports } from './ports.js';

// Watches are renewed now and then. That is not worth a write on every waiting node.
const BLIND_PATIENCE_MS = 15 * SECOND;

export interface SlotLoopParts {
  readonly index: FleetIndex;
  readonly observer: Observer;
  /** Whether the node's last pass failed. */
  readonly isTroubled: (node: string) => boolean;
  readonly wake: (node: string, urgent: boolean) => void;
}

/** The one place that hands out slots. A pass has no `await` in it, so nothing can change under it. */
export class SlotLoop {
  readonly #ports: Ports;
  readonly #parts: SlotLoopParts;
  #blindSince: number | undefined;

  constructor(ports: Ports, parts: SlotLoopParts) {
    this.#ports = ports;
    this.#parts = parts;
  }

  pass(): Result {
    const { index, observer, wake } = this.#parts;
    const time = new Moment(this.#ports.clock.now());
    const allocation = this.#allocate(time);
    if (!allocation) return { requeueAt: time.wakeAt };
    const before = observer.refused;
    observer.refused = allocation.refused;
    for (const node of allocation.granted) {
      index.reserve(node);
      wake(node, true);
    }
    for (const [node, causes] of allocation.refused) if (!sameJson(causes, before.get(node))) wake(node, false);
    return { requeueAt: Math.min(time.wakeAt, index.wakeAt) };
  }

  #allocate(time: Moment): Allocation | undefined {
    const { view } = this.#ports;
    const { index, observer, isTroubled } = this.#parts;
    const waiting = index.waiting();
    const { problem } = view;
    this.#blindSince = problem === undefined ? undefined : (this.#blindSince ?? time.now);
    if (problem !== undefined) {
      if (!time.reached(this.#blindSince, BLIND_PATIENCE_MS)) return undefined;
      const causes: Cause[] = [{ reason: 'Cluster', message: `Cannot see the cluster: ${problem}` }];
      return { granted: [], refused: new Map(waiting.map(({ name }) => [name, causes])) };
    }
    // Asked here and in turn: if each node reported in by itself, the quickest would win, not the longest waiting.
    const isEligible = (name: string): boolean => {
      const facts = isTroubled(name) ? undefined : observer.observe(name);
      const need = facts && needOf(facts);
      return !!facts && !!need && mayStart(facts, need, time);
    };
    return allocate(
      { waiting, policyOf: ({ policy }) => view.policies.get(policy), mayStart: isEligible },
      index.fleet(),
    );
  }
}
