import { nodes } from '../../api/builtin.js';
import type { NodeReboot } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import type { Evictions } from '../../decisions/reboot/facts.js';
import { after, firstProgress, next } from '../../decisions/reboot/next.js';
import { isEscalation } from '../../decisions/reboot/work/escalation.js';
import { isConflict } from '../../kube/api-error.js';
import type { Result } from '../../kube/work-queue.js';
import { SECOND } from '../../utils/duration.js';
import { deleteRemediations, perform } from './effects.js';
import { ensureNodeReboot } from './lifecycle.js';
import { giveUpNodeLease } from './node-lease.js';
import { observe, observeStart } from './observe.js';
import type { Ports } from './ports.js';
import type { SlotLoop } from './slot-loop.js';
import { storeStatus } from './store-status.js';

/** What one reconcile of a node leaves for the next. */
interface Memory {
  /** A write failed. It may have landed without our seeing the reply. */
  readonly failed?: boolean;
  /** The copy of the NodeReboot that led to a conflict. If we have no newer one at the next try, the watch may be silent. */
  readonly inConflict?: NodeReboot;
  readonly evictions?: Evictions;
}

type Ending = Memory & Result;

/** Observes a node, asks `next`, and stores or acts, until there is only waiting left. */
export class NodeReconciler {
  readonly #ports: Ports;
  readonly #slots: Pick<SlotLoop, 'answerTo' | 'report'>;
  readonly #memories = new Map<string, Memory>();

  constructor(ports: Ports, slots: Pick<SlotLoop, 'answerTo' | 'report'>) {
    this.#ports = ports;
    this.#slots = slots;
  }

  async reconcile(name: string): Promise<Result> {
    const { granted } = this.#slots.answerTo(name);
    const { inConflict, ...memory } = this.#memories.get(name) ?? {};
    const copy = this.#ports.view.reboots.get(name);
    try {
      if (memory.failed || (inConflict && inConflict === copy)) await this.#reread(name);
      const reboot = await ensureNodeReboot(this.#ports, name);
      const { requeueAt, ...left }: Ending = reboot ? await this.#advance(reboot, memory) : await this.#tidy(name);
      this.#end(name, left, granted);
      return { requeueAt };
    } catch (error) {
      // A conflict is routine, and must not cost the node its turn.
      if (isConflict(error)) this.#memories.set(name, { ...memory, inConflict: copy });
      else this.#end(name, { ...memory, failed: true }, false);
      throw error;
    }
  }

  #end(name: string, memory: Memory, usedGrant: boolean): void {
    const { failed = false, evictions } = memory;
    if (failed || evictions) this.#memories.set(name, memory);
    else this.#memories.delete(name);
    this.#slots.report(name, { usedGrant, failed });
  }

  async #reread(name: string): Promise<void> {
    const { api, view } = this.#ports;
    const [node, reboot] = await Promise.all([api.get(nodes, { name }), api.get(nodeReboots, { name })]);
    if (node) view.nodes.remember(node);
    if (reboot) view.reboots.remember(reboot);
  }

  /** For a name that has no Node, or no NodeReboot yet. */
  async #tidy(name: string): Promise<Ending> {
    const { view, dryRun, clock } = this.#ports;
    // This stops the feeds that only this node used.
    observeStart(this.#ports, name);
    // A NodeReboot that is kept for its records must go when the writer gives up, of which no watch tells us.
    const isKept = view.reboots.get(name)?.status?.records?.unwritten ?? view.factsOfLastBoot(name);
    const ending = isKept ? { requeueAt: clock.now() + SECOND } : {};
    if (dryRun || view.nodes.get(name)) return ending;
    await giveUpNodeLease(this.#ports, name);
    await deleteRemediations(this.#ports, view.remediationsOf(name).filter(isEscalation));
    return ending;
  }

  async #advance({ metadata: { name, uid } }: NodeReboot, { evictions }: Memory): Promise<Ending> {
    const { clock, view } = this.#ports;
    const nodeUid = view.nodes.get(name)?.metadata.uid;
    for (let progress = firstProgress(view.factsOf(name)?.status ?? {}, evictions); ;) {
      const reboot = view.reboots.get(name);
      const facts = reboot?.metadata.uid === uid ? observe(this.#ports, reboot, progress) : undefined;
      // The Node or the NodeReboot has gone or been replaced. That change brings us back here.
      if (!reboot || !facts || facts.node.metadata.uid !== nodeUid) return {};
      const decision = next({ ...facts, ...this.#slots.answerTo(name) }, clock.now());
      switch (decision.kind) {
        case 'wait':
          return {
            requeueAt: decision.until,
            failed: progress.effectProblem !== undefined,
            evictions: progress.evictions,
          };
        case 'store':
          await storeStatus(this.#ports, reboot, decision.status);
          progress = after(progress, { kind: 'store' });
          break;
        case 'effect':
          progress = after(progress, await perform(this.#ports, { node: facts.node, reboot }, decision.effect));
      }
    }
  }
}
