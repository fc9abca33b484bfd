import { type Node, nodes } from '../api/builtin.js';
import { trimNode } from '../api/node.js';
import type { KubeApi } from '../kube/api.js';
import { Cache, type CacheSource } from '../kube/cache.js';
import { EventRecorder } from '../kube/events.js';
import type { Term } from '../kube/leader-election.js';
import { queueMetrics } from '../kube/queue-metrics.js';
import { apiForTerm } from '../kube/term-api.js';
import { watchMetrics } from '../kube/watch-metrics.js';
import { type QueueObserver, WorkQueue } from '../kube/work-queue.js';
import { childController } from '../utils/abort.js';
import { sleep } from '../utils/clock.js';
import { SECOND } from '../utils/duration.js';
import type { KubeObject } from '../utils/kube-object.js';
import { Gauge } from '../utils/metrics.js';
import type { Controller, Environment, Leading } from './context.js';

const nodeSource: CacheSource<Node> = { resource: nodes, trim: trimNode };

/** Runs the controllers for one term at a time. Each term lists afresh, so it sees all that the last leader wrote. */
export class Manager {
  readonly #api: KubeApi;
  readonly #environment: Environment;
  readonly #controllers: readonly Controller[];
  readonly #events: EventRecorder;
  readonly #observeQueue: (name: string) => QueueObserver;
  readonly #leader: Gauge;

  constructor(api: KubeApi, environment: Environment, controllers: readonly Controller[]) {
    this.#api = api;
    this.#environment = environment;
    this.#controllers = controllers;
    this.#events = new EventRecorder({ ...environment, api });
    this.#observeQueue = queueMetrics(environment.registry);
    watchMetrics(environment.registry, api);
    const help = '1 on the replica that leads, 0 on a standby.';
    this.#leader = new Gauge({ name: 'rekindle_leader', help, registers: [environment.registry] });
  }

  /** If one controller throws, the others are stopped before the error is passed on. */
  async lead(elected: Term): Promise<void> {
    const end = childController(elected.signal);
    const background: Promise<void>[] = [];
    const leading = this.#leading({ ...elected, signal: end.signal }, background);
    this.#leader.set(1);
    const runs = this.#controllers.map(async (controller) => {
      await controller.run(leading).catch((error: unknown) => {
        if (end.signal.aborted) return;
        end.abort(error);
        throw error;
      });
    });
    await Promise.allSettled(runs);
    await Promise.all(background);
    this.#leader.set(0);
    await Promise.all(runs);
  }

  /** Gives the last events a moment to leave. */
  async finish(): Promise<void> {
    const done = new AbortController();
    await Promise.race([this.#events.flush(), sleep(this.#environment.clock, 2 * SECOND, done.signal)]);
    done.abort();
  }

  #leading(term: Term, background: Promise<void>[]): Leading {
    const { clock, log } = this.#environment;
    const api = apiForTerm(this.#api, term);
    const caches = new Map<object, unknown>();
    const cache = <T extends KubeObject>(source: CacheSource<T>): Cache<T> => {
      if (!caches.has(source)) {
        const made = new Cache(source, { api, clock, log });
        caches.set(source, made);
        background.push(made.run(term.signal));
      }
      return caches.get(source) as Cache<T>;
    };
    return {
      term,
      api,
      events: this.#events,
      nodes: cache(nodeSource),
      cache,
      queue: (spec) =>
        new WorkQueue(spec, { clock, log, signal: term.signal, observer: this.#observeQueue(spec.name) }),
    };
  }
}
