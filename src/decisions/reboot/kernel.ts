import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { bootIdOf, kernelOf } from '../../api/node.js';
import { OLD_KERNEL } from '../../api/reboot-vocabulary.js';
import { printable } from '../../utils/text.js';
import { reboots, reportOf } from './due-work.js';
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
  // The agent can no longer tell while its host shuts down, nor after a boot that has passed the kernel over.
  const next = reportOf(facts)?.kernel?.next ?? work.kernelExpected ?? facts.status.failure?.kernelExpected;
  return {
    ...work,
    kernelBefore: running,
    kernelExpected: next === running ? undefined : next,
    kernelAfter: work.backAt === undefined ? undefined : running,
  };
}

/** The failure of a reboot that came back on the kernel that it was to leave. Repairs and drills are not about kernels. */
export function oldKernelResult(work: Work): Work['result'] {
  const { kernelBefore, kernelAfter, kernelExpected } = work;
  const isPatching = reboots(work.actions) && !(work.repair ?? work.drill);
  if (!isPatching || kernelExpected === undefined || kernelAfter === undefined || kernelAfter !== kernelBefore)
    return undefined;
  const message = printable(
    `The node came back on its old kernel ${kernelAfter}, not on ${kernelExpected}. ` +
      'Find out why the new one did not boot, then request a reboot. To keep the old one, pin it in the boot loader',
  );
  return { outcome: 'Failed', reason: OLD_KERNEL, message };
}

/** Once the host is set to another kernel, by a pin or by a newer package, the one that did not boot is past. */
export function stillExpects(facts: Facts, { kernelExpected }: NonNullable<NodeRebootStatus['failure']>): boolean {
  return (reportOf(facts)?.kernel?.next ?? kernelExpected) === kernelExpected;
}
