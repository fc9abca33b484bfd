import { nodes, pods } from '../../api/builtin.js';
import type { NodeReboot, NodeRebootStatus } from '../../api/node-reboot.js';
import { CONTROL_PLANE_LABELS, isControlPlane } from '../../api/node.js';
import { trimPod } from '../../api/pod.js';
import { nodeReboots, rebootPolicies } from '../../api/reboot-resources.js';
import type { Facts } from '../../decisions/reboot/facts.js';
import { newWorkEntries } from '../../decisions/reboot/history.js';
import { Moment } from '../../decisions/reboot/moment.js';
import { nextStatus } from '../../decisions/reboot/next-status.js';
import { podsToEvict } from '../../decisions/reboot/work/before-order.js';
import { isEscalation } from '../../decisions/reboot/work/escalation.js';
import { isConflict } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import { updateStatus } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { applyEffects, deleteRemediations, describeFailure } from './effects.js';
import { eventsBetween } from './events.js';
import type { Evictor } from './evictor.js';
import type { FleetIndex } from './fleet-index.js';
import { ensureNodeReboot } from './lifecycle.js';
import { holdNodeLease, releaseNodeLease } from './node-lease.js';
import type { Observer } from './observer.js';
import { recordOutcome } from './policy-status.js';
import type { Ports } from './ports.js';

const EFFECT_RETRY_MS = { duringWork: 2 * SECOND, otherwise: 15 * SECOND };

export interface ReconcilerParts {
  readonly index: FleetIndex;
  readonly observer: Observer;
  readonly evictor: Evictor;
  /** Tells the slot loop of a change that no watch reports. */
  readonly reconsiderSlots: () => void;
}

const isNewOrder = ({ order }: NodeRebootStatus, stored: NodeRebootStatus): boolean =>
  order !== undefined && order.id !== stored.order?.id;

/** One pass: bring about what is stored, observe, decide, store, and evict. */
export class NodeReconciler {
  /** Nodes whose last pass failed. A write may have landed without our seeing the reply. */
  readonly troubled = new Set<string>();
  readonly #ports: Ports;
  readonly #parts: ReconcilerParts;

  constructor(ports: Ports, parts: ReconcilerParts) {
    this.#ports = ports;
    this.#parts = parts;
  }

  async reconcile(name: string): Promise<Result> {
    const { index, observer, reconsiderSlots } = this.#parts;
    const wasReserved = index.isReserved(name);
    const wasTroubled = this.troubled.has(name) || observer.effectProblems.has(name);
    try {
      if (wasTroubled) await this.#reread(name);
      const reboot = await ensureNodeReboot(this.#ports, name);
      const result = reboot ? await this.#pass(reboot) : await this.#tidy(name);
      this.troubled.delete(name);
      if (wasReserved) index.endReservation(name);
      if (wasReserved || wasTroubled) reconsiderSlots();
      return result;
    } catch (error) {
      // A conflict is routine, and must not cost the node its turn.
      if (!isConflict(error)) this.troubled.add(name);
      throw error;
    }
  }

  async #reread(name: string): Promise<void> {
    const { api, view } = this.#ports;
    const [node, reboot] = await Promise.all([api.get(nodes, { name }), api.get(nodeReboots, { name })]);
    if (node) view.nodes.remember(node);
    if (reboot) view.reboots.remember(reboot);
  }

  async #rereadControlPlane(): Promise<void> {
    const { api, view } = this.#ports;
    const found = await Promise.all(CONTROL_PLANE_LABELS.map((labelSelector) => list(api, nodes, { labelSelector })));
    for (const member of found.flat()) view.nodes.remember(member);
  }

  async #tidy(name: string): Promise<Result> {
    const { view, dryRun } = this.#ports;
    const { observer, evictor } = this.#parts;
    observer.observe(name);
    observer.effectProblems.delete(name);
    evictor.forget(name);
    if (dryRun || view.nodes.get(name)) return {};
    await releaseNodeLease(this.#ports, name);
    await deleteRemediations(this.#ports, view.remediationsOf(name).filter(isEscalation));
    return {};
  }

  async #pass(before: NodeReboot): Promise<Result> {
    const { clock, view } = this.#ports;
    const { observer } = this.#parts;
    const { name, uid } = before.metadata;
    const effectsTime = new Moment(clock.now());
    const problem = await applyEffects(this.#ports, before, effectsTime);
    if (problem === undefined) observer.effectProblems.delete(name);
    else observer.effectProblems.set(name, problem);
    const reboot = view.reboots.get(name);
    const facts = observer.observe(name);
    // If the step has moved on, the effects just applied were those of another one. The change brings us back here.
    if (!facts || reboot?.metadata.uid !== uid || facts.status.work?.step !== before.status?.work?.step) return {};
    const time = new Moment(clock.now());
    let status = nextStatus(facts, time);
    if (isNewOrder(status, facts.status)) status = await this.#decideAfresh(facts, time);
    await this.#store(reboot, status);
    const evictAt = await this.#evict(facts, status);
    const retryMs = status.work ? EFFECT_RETRY_MS.duringWork : EFFECT_RETRY_MS.otherwise;
    const retryAt = status.waitingFor?.some(({ reason }) => reason === 'Marks') ? clock.now() + retryMs : Infinity;
    return { requeueAt: Math.min(effectsTime.wakeAt, time.wakeAt, evictAt, retryAt) };
  }

  /** An order cannot be taken back once it is claimed, so it rests on what the API server says now. */
  async #decideAfresh({ node, spec, status }: Facts, time: Moment): Promise<NodeRebootStatus> {
    const { api, clock, view } = this.#ports;
    const { name, uid } = node.metadata;
    const [liveNode, policy, livePods] = await Promise.all([
      api.get(nodes, { name }),
      api.get(rebootPolicies, { name: status.work?.policy ?? '' }),
      list(api, pods, { fieldSelector: `spec.nodeName=${name}` }, { trim: trimPod }),
    ]);
    if (liveNode?.metadata.uid !== uid || !policy) throw new Error(`Node ${name} or its policy is gone`);
    view.nodes.remember(liveNode);
    view.policyObjects.remember(policy);
    if (isControlPlane(liveNode)) await this.#rereadControlPlane();
    const decide = (effectProblem?: string): NodeRebootStatus => {
      const fresh = this.#parts.observer.observe(name);
      if (fresh?.node.metadata.uid !== uid) throw new Error(`Node ${name} is gone`);
      return nextStatus({ ...fresh, spec, status, pods: livePods, effectProblem }, new Moment(clock.now()));
    };
    // If no order comes of it, our copy of the pods may be behind, and no watch need tell us when it has caught up.
    time.reached(clock.now() + SECOND);
    const next = decide();
    if (!isNewOrder(next, status)) return next;
    try {
      const until = parseTimestamp(next.work?.leaseUntil) ?? 0;
      const isHeld = await holdNodeLease(this.#ports, liveNode, until, Math.min(until, clock.now() + MINUTE));
      return isHeld ? next : decide("Somebody else holds the node's medik8s Lease");
    } catch (error) {
      if (isConflict(error)) throw error;
      return decide(describeFailure("take the node's medik8s Lease", error));
    }
  }

  async #store(reboot: NodeReboot, status: NodeRebootStatus): Promise<void> {
    const { api, view, events } = this.#ports;
    const before = reboot.status ?? {};
    for (const entry of newWorkEntries(before, status)) await recordOutcome(this.#ports, reboot.metadata.name, entry);
    const written = await updateStatus(api, nodeReboots, reboot, status);
    if (written === reboot) return;
    view.reboots.remember(written);
    for (const event of eventsBetween(before, status)) events.record(nodeReboots, reboot, event);
  }

  /** Gives the time of the next round. */
  async #evict(decided: Facts, { work }: NodeRebootStatus): Promise<number> {
    const { evictor, observer } = this.#parts;
    const { name } = decided.node.metadata;
    if (work?.step !== 'Evicting' || decided.status.work?.step !== 'Evicting') {
      evictor.forget(name);
      return Infinity;
    }
    const policy = decided.workPolicy;
    // The pods are those that the decision saw, so a blocker that has come since is not among them.
    if (!policy || work.drainForced || observer.effectProblems.has(name)) return Infinity;
    const leaving = podsToEvict({ facts: decided, work, policy, time: new Moment(this.#ports.clock.now()) });
    return leaving.length > 0 ? evictor.evict(name, leaving, policy.spec.drain.gracePeriodSeconds) : Infinity;
  }
}
