import { type Node, nodes } from '../../api/builtin.js';
import { findCondition } from '../../api/conditions.js';
import { FENCING_FINALIZER, FencingCondition, remediations } from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import type { RemediationStatus } from '../../api/remediation-status.js';
import { eventsBetween, type FenceEvent, normal, warning } from '../../decisions/fencing/events.js';
import { isDecided, readsLease, type State } from '../../decisions/fencing/state.js';
import { readState, writeState } from '../../decisions/fencing/status.js';
import { isConflict, isNotFound } from '../../kube/api-error.js';
import { updateObject, updateStatus, withFinalizer } from '../../kube/updates.js';
import { messageOf } from '../../utils/errors.js';
import { sameJson } from '../../utils/merge-patch.js';
import { recordEvent } from '../fence-events.js';
import { syncTaints } from './node-taints.js';
import type { Tracked } from './remediation-index.js';
import type { Services } from './services.js';

/** The API server dropped `status.fencing`, so no intent can be stored. */
export class OutdatedCrdError extends Error {}
/** The remediation is gone or has a status that we did not write. The cache is about to say so. */
export class ChangedError extends Error {}

/** An object that the API server has sent within this time is not read again before an effect. */
const FRESH_MS = 750;

interface Copy<T> {
  readonly object: T;
  /** Monotonic. Unset for a copy from the cache. */
  readonly receivedAt?: number;
}

/** Reads and writes one remediation and its Node, for one run of the reconciler. */
export class Objects {
  /** Why the Node's taints are not as they should be. */
  taintError: string | undefined;
  readonly #services: Services;
  readonly #tracked: Tracked;
  #remediation: Copy<Remediation>;
  #node: Copy<Node | undefined> | undefined;

  constructor(services: Services, tracked: Tracked) {
    this.#services = services;
    this.#tracked = tracked;
    this.#remediation = { object: tracked.remediation };
  }

  get remediation(): Remediation {
    return this.#remediation.object;
  }

  /** Only the Node with the pinned UID. */
  nodeOf({ nodeName = '', nodeUid }: State): Node | undefined {
    this.#node ??= { object: this.#services.nodes.get(nodeName) };
    const { object } = this.#node;
    return object?.metadata.uid === nodeUid ? object : undefined;
  }

  async readNode(name: string): Promise<Node | undefined> {
    const object = await this.#services.api.get(nodes, { name });
    this.#node = this.#received(object);
    return object;
  }

  /** Reads from the API server what has not just come from there. */
  async refresh({ nodeName, nodeUid }: State): Promise<void> {
    const readsNode = nodeName !== undefined && nodeUid !== undefined && !this.#isFresh(this.#node);
    await Promise.all([this.#refreshRemediation(), readsNode ? this.readNode(nodeName) : undefined]);
  }

  /** After a long effect: takes the watch's newer copy, so that an edit of the metadata causes no conflict. */
  catchUp(): void {
    const latest = this.#tracked.remediation;
    if (sameJson(latest.status, this.remediation.status)) this.#remediation = { object: latest };
    if (this.#node) this.#node = { object: this.#node.object };
  }

  record({ nodeName = '', nodeUid }: State, event: FenceEvent): void {
    const { events } = this.#services;
    if (event.on === 'remediation') recordEvent(events, remediations, this.remediation, event);
    else if (nodeUid !== undefined) recordEvent(events, nodes, { metadata: { name: nodeName, uid: nodeUid } }, event);
  }

  /** Stores the state, unless the remediation has changed since it was read. The finalizer and the taints follow it. */
  async save(state: State): Promise<void> {
    await this.storeState(state);
    if (this.#services.dryRun) return;
    await this.#ensureFinalizer(state);
    // A write that hangs behind a dead webhook would break the series of readings of the Lease.
    if (this.taintError === undefined && !readsLease(state)) await this.syncTaints(state);
  }

  async storeState(state: State): Promise<void> {
    const { status: old } = this.remediation;
    const status = writeState(old, state, this.#services.clock.now());
    if (!sameJson(old, status)) {
      // Tried alone first, or the condition would flip on every run while the CRD is still the old one.
      const wasOutdated = findCondition(old?.conditions, FencingCondition.waiting)?.reason === 'OutdatedCRD';
      if (wasOutdated && !old?.fencing) await this.#storeFencing({ ...old, fencing: status.fencing });
      await this.#storeFencing(status);
      const before = readState(old);
      for (const event of eventsBetween(before, state)) this.record(state, event);
      this.#services.metrics.observe(before, state);
    }
    this.#tracked.unsaved = undefined;
    this.unlock();
  }

  async storeStatus(status: RemediationStatus): Promise<void> {
    if (sameJson(status, this.remediation.status)) return;
    const { api, index, wakeOthers } = this.#services;
    if (this.#tracked.isRemoved) {
      this.#remediation = { object: index.put({ ...this.#tracked.remediation, status }).remediation };
      // No watch tells them.
      wakeOthers(status.fencing?.nodeName, this.remediation.metadata.uid);
      return;
    }
    const stored = await updateStatus(api, remediations, this.remediation, status).catch((error: unknown) => {
      throw isNotFound(error) ? new ChangedError() : error;
    });
    this.#take(stored, stored.status);
  }

  unlock(): void {
    const { lock } = this.#tracked;
    this.#tracked.lock = undefined;
    if (lock) this.#services.wakeOthers(lock.nodeName, this.remediation.metadata.uid);
  }

  /** A webhook that died with the node may refuse every write to Nodes. That must not stop a fence or a power-on. */
  async syncTaints(state: State, releasing?: () => string | undefined): Promise<void> {
    const node = this.nodeOf(state);
    try {
      const updated = node && (await syncTaints(this.#services, node, releasing));
      if (updated !== node) this.#node = this.#received(updated);
      this.taintError = undefined;
    } catch (error) {
      if (isConflict(error) || this.#services.term.signal.aborted) throw error;
      this.taintError = `cannot change the taints of Node ${state.nodeName ?? ''}: ${messageOf(error)}`;
      this.record(state, warning('TaintsRefused', this.taintError));
    }
  }

  #received<T>(object: T): Copy<T> {
    return { object, receivedAt: this.#services.clock.monotonic() };
  }

  #isFresh(copy: Copy<unknown> | undefined): boolean {
    return this.#services.clock.monotonic() - (copy?.receivedAt ?? -Infinity) < FRESH_MS;
  }

  #take(remediation: Remediation | undefined, expected: RemediationStatus | undefined): void {
    if (remediation?.metadata.uid !== this.remediation.metadata.uid) throw new ChangedError();
    this.#services.remediations.remember(remediation);
    if (!sameJson(remediation.status, expected)) throw new ChangedError();
    this.#remediation = this.#received(remediation);
  }

  async #refreshRemediation(): Promise<void> {
    if (this.#isFresh(this.#remediation) || this.#tracked.isRemoved) return;
    const { metadata, status } = this.remediation;
    this.#take(await this.#services.api.get(remediations, metadata), status);
  }

  async #storeFencing(status: RemediationStatus): Promise<void> {
    await this.storeStatus(status);
    if (!this.remediation.status?.fencing) throw new OutdatedCrdError();
  }

  async #ensureFinalizer(state: State): Promise<void> {
    const { remediation } = this;
    if (isDecided(state) && !state.taints?.length && state.phase === 'Finished') return;
    const updated = await updateObject(this.#services.api, remediations, remediation, (current) =>
      current.metadata.deletionTimestamp ? current : withFinalizer(current, FENCING_FINALIZER),
    );
    if (updated === remediation) return;
    this.#take(updated, remediation.status);
    if (!updated?.metadata.deletionTimestamp) this.record(state, normal('AddFinalizer', 'Added the finalizer'));
  }
}
