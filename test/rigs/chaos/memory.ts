import type { Controller } from '../../../src/lab/controller.js';
import { median, usageOf } from '../usage.js';

export interface MemorySample {
  readonly rssMib: number;
  readonly heapMib: number;
}

/** Undefined while it is the standby, which holds no cache. */
export async function sampleMemory(controller: Controller): Promise<MemorySample | undefined> {
  const metrics = await controller.metrics();
  const heap = /^nodejs_heap_space_size_used_bytes\{space="old"\} (\d+)/m.exec(metrics)?.[1];
  return /^rekindle_leader 1$/m.test(metrics)
    ? { rssMib: usageOf(controller).rssMib, heapMib: Number(heap) / 2 ** 20 }
    : undefined;
}

/** For each third of a run: the median resident memory, and the least old heap, which is what a collection leaves. */
export function byThirds(samples: readonly MemorySample[]): MemorySample[] {
  return [0, 1, 2].map((third) => {
    const part = samples.slice((third * samples.length) / 3, ((third + 1) * samples.length) / 3);
    return {
      rssMib: median(part.map(({ rssMib }) => rssMib)),
      heapMib: Math.min(...part.map(({ heapMib }) => heapMib)),
    };
  });
}

/** The first third is the warm-up. */
export function isFlat([, middle, last]: readonly MemorySample[]): boolean {
  return !!middle && !!last && last.rssMib <= middle.rssMib * 1.1 && last.heapMib <= middle.heapMib * 1.1;
}
