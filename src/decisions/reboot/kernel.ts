import type { Work } from '../../api/node-reboot.js';
import { bootIdOf, kernelOf } from '../../api/node.js';
import { reportOf } from './due-work.js';
import type { NodeFacts } from './facts.js';

type Facts = Pick<NodeFacts, 'node' | 'status'>;

/** The kubelet's word comes with the boot ID, and so before the agent's. */
export function runningKernel(facts: Facts): string | undefined {
  return kernelOf(facts.node) ?? reportOf(facts)?.kernel?.running;
}

/** Keeps the work's kernels up to date. What is expected follows the agent for as long as the old boot lasts. */
export function withKernels(work: Work, facts: Facts): Work {
  const running = runningKernel(facts);
  if (bootIdOf(facts.node) !== work.bootId) return { ...work, kernelAfter: running };
  const report = reportOf(facts);
  const next = report ? report.kernel?.next : work.kernelExpected;
  return {
    ...work,
    kernelBefore: running,
    kernelExpected: next === running ? undefined : next,
    kernelAfter: work.backAt === undefined ? undefined : running,
  };
}
