import { Gauge, type Registry } from '../utils/metrics.js';
import type { KubeApi } from './api.js';

/** For every cache that runs on this API, now or later. */
export function watchMetrics(registry: Registry, { followers }: KubeApi): void {
  new Gauge({
    name: 'rekindle_watch_up',
    help: "1 while all of this replica's copies of a resource follow the API server.",
    labelNames: ['resource'],
    registers: [registry],
    collect() {
      this.reset();
      const all = [...(followers ?? [])];
      for (const { resource } of all) this.set({ resource }, 1);
      for (const { resource, isUp } of all) if (!isUp()) this.set({ resource }, 0);
    },
  });
}
