import type { Cause, SlotAnswer } from '../../decisions/reboot/facts.js';
import type { Availability } from '../../decisions/reboot/fleet.js';
import { mayStart } from '../../decisions/reboot/obstacles.js';
import { allocate, type Allocation } from '../../decisions/reboot/slots.js';
import { obstaclesChangeAt } from '../../decisions/reboot/wake.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { sameJson } from '../../utils/merge-patch.js';
import { observeStart } from './observe.js';
import type { Ports } from './ports.js';

// Watches are renewed now and then. That is not worth a write on every waiting node.
const BLIND_PATIENCE_MS = 15 * SECOND;

interface SlotLoopQueues {
  /** Asks for another run of this loop. */
  readonly runAgain: () => void;
  /** Asks for a reconcile of a node whose answer has changed. */
  readonly wake: (node: string, urgent: boolean) => void;
}

/** How a node's reconcile ended. */
interface NodeReport {
  /** It began with a grant, and has stored its work or turned the slot down. */
  readonly usedGrant: boolean;
  /** A write failed. The node gets no slot until a reconcile goes well. */
  readonly failed: boolean;
}

interface Verdict {
  readonly mayStart: boolean;
  readonly until: number;
}

/** The one place that hands out slots. A run has no `await` in it, so nothing can change under it. */
export class SlotLoop {
  readonly #ports: Ports;
  readonly #queues: SlotLoopQueues;
  readonly #failed = new Set<string>();
  /** Whether each waiting node may start, as far as it is concerned. Kept until the node changes. */
  readonly #verdicts = new Map<string, Verdict>();
  #refused: Allocation['refused'] = new Map();
  #blindSince: number | undefined;

  constructor(ports: Ports, queues: SlotLoopQueues) {
    this.#ports = ports;
    this.#queues = queues;
  }

  /** Call it when anything about the node has changed. */
  invalidate(node: string): void {
    this.#ports.index.invalidate(node);
    this.#verdicts.delete(node);
    this.#queues.runAgain();
  }

  answerTo(node: string): SlotAnswer {
    return { granted: this.#ports.index.isReserved(node), refusals: this.#refused.get(node) ?? [] };
  }

  report(node: string, { usedGrant, failed }: NodeReport): void {
    const hadFailed = this.#failed.delete(node);
    if (failed) this.#failed.add(node);
    if (usedGrant) this.#ports.index.endReservation(node);
    if (usedGrant || (hadFailed && !failed)) this.invalidate(node);
  }

  run(): Result {
    const { view, index, clock } = this.#ports;
    const { problem } = view;
    const now = clock.now();
    const waiting = index.waiting();
    if (problem !== undefined) return this.#refuseAll(waiting, problem, now);
    this.#blindSince = undefined;
    // All are judged here and at once: if each node asked by itself, the quickest would win, not the longest waiting.
    const startable = new Set<string>();
    let wakeAt = Infinity;
    for (const { name } of waiting) {
      const verdict = this.#verdictOn(name, now);
      if (verdict.mayStart && !this.#failed.has(name)) startable.add(name);
      wakeAt = Math.min(wakeAt, verdict.until);
    }
    const policies = new Map(view.policies.all.map((policy) => [policy.name, policy]));
    this.#publish(allocate({ waiting, policies, startable }, index.fleet()));
    return { requeueAt: Math.min(wakeAt, index.wakeAt) };
  }

  #verdictOn(node: string, now: number): Verdict {
    const known = this.#verdicts.get(node);
    if (known && now < known.until) return known;
    const facts = observeStart(this.#ports, node);
    if (!facts) return { mayStart: false, until: Infinity };
    const verdict = { mayStart: mayStart(facts, now), until: obstaclesChangeAt(facts, now) };
    this.#verdicts.set(node, verdict);
    return verdict;
  }

  #refuseAll(waiting: readonly Availability[], problem: string, now: number): Result {
    this.#blindSince ??= now;
    const patientUntil = this.#blindSince + BLIND_PATIENCE_MS;
    if (now < patientUntil) return { requeueAt: patientUntil };
    const causes: Cause[] = [{ reason: 'Cluster', message: `Cannot see the cluster: ${problem}` }];
    this.#publish({ granted: [], refused: new Map(waiting.map(({ name }) => [name, causes])) });
    return { requeueAt: this.#ports.index.wakeAt };
  }

  #publish({ granted, refused }: Allocation): void {
    const { wake } = this.#queues;
    const before = this.#refused;
    this.#refused = refused;
    for (const node of granted) {
      this.#ports.index.reserve(node);
      wake(node, true);
    }
    for (const [node, causes] of refused) if (!sameJson(causes, before.get(node))) wake(node, false);
  }
}
