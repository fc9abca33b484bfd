import { Cache } from '../../kube/cache.js';
import { childController } from '../../utils/abort.js';
import type { Heartbeat } from '../../decisions/health/heartbeat.js';
import { NodeWatch, type WatchPorts } from './node-watch.js';
import { healthPolicySource } from './sources.js';

/** Runs in every replica, and keeps a `NodeWatch` running for as long as there is a HealthPolicy. */
export class HealthWatch {
  readonly #ports: WatchPorts;
  #running: { readonly watch: NodeWatch; readonly stop: AbortController } | undefined;

  constructor(ports: WatchPorts) {
    this.#ports = ports;
  }

  get nodes(): NodeWatch | undefined {
    return this.#running?.watch;
  }

  readonly heartbeatOf = (node: string): Heartbeat | undefined => this.nodes?.heartbeatOf(node);

  async run(signal: AbortSignal): Promise<void> {
    const policies = new Cache(healthPolicySource, this.#ports);
    let ended: Promise<unknown> = Promise.resolve();
    policies.onChange(() => {
      if (policies.size === 0) {
        this.#running?.stop.abort();
        this.#running = undefined;
      } else if (!this.#running) {
        this.#running = { watch: new NodeWatch(this.#ports), stop: childController(signal) };
        ended = Promise.all([ended, this.#running.watch.run(this.#running.stop.signal)]);
      }
    });
    await policies.run(signal);
    await ended;
  }
}
