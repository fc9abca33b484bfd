import { Counter, Gauge, Histogram, type Registry } from '../utils/metrics.js';
import type { QueueObserver } from './work-queue.js';

/** Registers the metrics of all queues, and returns the way to observe one of them. */
export function queueMetrics(registry: Registry): (queue: string) => QueueObserver {
  const registers = [registry];
  const depth = new Gauge({
    name: 'rekindle_queue_depth',
    help: 'Keys waiting for a worker.',
    labelNames: ['queue'],
    registers,
  });
  const passes = new Counter({
    name: 'rekindle_reconciles_total',
    help: 'Passes of a reconciler, by result.',
    labelNames: ['queue', 'result'],
    registers,
  });
  const durations = new Histogram({
    name: 'rekindle_reconcile_duration_seconds',
    help: 'Time taken by one pass of a reconciler.',
    labelNames: ['queue'],
    buckets: [0.001, 0.01, 0.1, 1, 10, 60],
    registers,
  });
  return (queue) => {
    for (const result of ['success', 'conflict', 'error']) passes.inc({ queue, result }, 0);
    return {
      depth: (waiting) => depth.set({ queue }, waiting),
      finished(result, seconds) {
        passes.inc({ queue, result });
        durations.observe({ queue }, seconds);
      },
    };
  };
}
