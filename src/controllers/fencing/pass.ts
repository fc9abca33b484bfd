import { type Node, nodes } from '../../api/builtin.js';
import { findCondition } from '../../api/conditions.js';
import { retryPolicyOf } from '../../api/fencing-spec.js';
import { FENCING_FINALIZER, FencingCondition, remediations } from '../../api/fencing-vocabulary.js';
import type { Remediation } from '../../api/remediation.js';
import type { RemediationStatus } from '../../api/remediation-status.js';
import { eventsBetween, type FenceEvent, normal, warning } from '../../decisions/fencing/events.js';
import type { Facts } from '../../decisions/fencing/next-step.js';
import { isDecided, readState, type State, writeState } from '../../decisions/fencing/state.js';
import type { Moment } from '../../decisions/fencing/transitions.js';
import type { CallPorts } from '../../fence/device-calls.js';
import { isConflict, isNotFound } from '../../kube/api-error.js';
import { updateObject, updateStatus, withFinalizer } from '../../kube/updates.js';
import { MINUTE } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { sameJson } from '../../utils/merge-patch.js';
import { DeviceResolver } from '../device-resolver.js';
import type { Entry } from './ledger.js';
import { syncTaints } from './node-taints.js';
import { recordEvent } from '../fence-events.js';
import type { Services } from './services.js';

/** The API server dropped `status.fencing`, so no intent can be stored. */
export class OutdatedCrdError extends Error {}
/** The remediation is no longer there, and the cache is about to say so. */
export class GoneError extends Error {}

/** After longer than this, as after an outage of the API server, the device is asked again before a release. */
const OFF_IS_TRUSTED_MS = MINUTE;

/** One run of the reconciler over one remediation. Changes gather in `state`, and are stored before any effect. */
export class Pass {
  readonly services: Services;
  readonly entry: Entry;
  /** Aborts when the fence is to stop, and with the term. */
  readonly signal: AbortSignal;
  /** As last read or written. */
  remediation: Remediation;
  state: State;
  node: Node | undefined;
  hasWeighed = false;
  hasRuledOutFar = false;
  /** Why the Node's taints are not as they should be. */
  taintProblem: string | undefined;
  #holdsResult = false;
  #resolver: DeviceResolver | undefined;
  readonly #fresh = { remediation: false, node: false };

  constructor(services: Services, entry: Entry, signal: AbortSignal) {
    this.services = services;
    this.entry = entry;
    this.signal = signal;
    this.remediation = entry.remediation;
    const { status } = entry.remediation;
    const unsaved = entry.unsaved && sameJson(entry.unsaved.base, status) ? entry.unsaved.state : undefined;
    entry.unsaved = undefined;
    this.#holdsResult = unsaved !== undefined;
    this.state = unsaved ?? readState(status) ?? { phase: 'Pending' };
    this.#useNode(services.nodes.get(this.nodeName));
  }

  get nodeName(): string {
    return this.state.nodeName ?? '';
  }

  get moment(): Moment {
    return { now: this.services.clock.now(), policy: retryPolicyOf(this.remediation.spec) };
  }

  get facts(): Facts {
    const { remediation, state, node, hasWeighed, entry } = this;
    const { clock, ledger } = this.services;
    const hasSeenOff = clock.monotonic() - (entry.seenOffAt ?? -Infinity) < OFF_IS_TRUSTED_MS;
    return {
      ...this.moment,
      remediation,
      state,
      node,
      hasWeighed,
      hasSeenOff,
      peers: ledger.peersOf(entry, this.nodeName),
    };
  }

  get resolver(): DeviceResolver {
    const { api, settings, namespace: ownNamespace } = this.services;
    const { spec, metadata } = this.remediation;
    this.#resolver ??= new DeviceResolver({ api, settings, spec, namespace: metadata.namespace ?? '', ownNamespace });
    return this.#resolver;
  }

  get callPorts(): CallPorts {
    return { agents: this.services.rightOfWay.forFences, timeoutMs: this.moment.policy.timeoutMs, signal: this.signal };
  }

  /** Takes in what an agent did. That cannot be worked out again, so it outlives a write that fails. */
  applyResult(state: State): void {
    this.state = state;
    this.#holdsResult = true;
    // Time has passed, and what was read before the agent ran is old.
    this.#fresh.remediation = this.#fresh.node = this.hasWeighed = false;
    this.#resolver = undefined;
    const latest = this.entry.remediation;
    if (sameJson(latest.status, this.remediation.status)) this.remediation = latest;
  }

  /** After a wait, the device is asked again before a release: somebody may have switched the machine on. */
  doubtOff(): void {
    if (this.state.proof === 'Status') this.entry.seenOffAt = undefined;
  }

  keepUnsavedResult(): void {
    if (this.#holdsResult) this.entry.unsaved = { base: this.remediation.status, state: this.state };
  }

  record(event: FenceEvent): void {
    const node = { metadata: { name: this.nodeName, uid: this.state.nodeUid } };
    if (event.on === 'node') recordEvent(this.services.events, nodes, node, event);
    else recordEvent(this.services.events, remediations, this.remediation, event);
  }

  /** Stores the state, unless the remediation has changed since it was read. True if there was something to store. */
  async commit(): Promise<boolean> {
    const { status: old } = this.remediation;
    const status = writeState(old, this.state, this.services.clock.now());
    const isChanged = !sameJson(old, status);
    if (isChanged) {
      // Tried alone first, or the condition would flip on every pass while the CRD is still the old one.
      const wasOutdated = findCondition(old?.conditions, FencingCondition.waiting)?.reason === 'OutdatedCRD';
      if (wasOutdated && !old?.fencing) await this.#storeFencing({ ...old, fencing: status.fencing });
      await this.#storeFencing(status);
      const before = readState(old);
      for (const event of eventsBetween(before, this.state)) this.record(event);
      this.services.metrics.observe(before, this.state);
    }
    this.#holdsResult = false;
    return isChanged;
  }

  async storeStatus(status: RemediationStatus): Promise<void> {
    if (sameJson(status, this.remediation.status)) return;
    const { api, ledger } = this.services;
    if (this.entry.isGhost) {
      this.remediation = ledger.put({ ...this.entry.remediation, status }).remediation;
      // No watch tells them.
      this.services.wakeOthers(this.nodeName, this.remediation.metadata.uid);
      return;
    }
    const stored = await updateStatus(api, remediations, this.remediation, status).catch((error: unknown) => {
      throw isNotFound(error) ? new GoneError() : error;
    });
    this.#useRemediation(stored);
  }

  /** Stores the state, then makes the finalizer and the taints follow it. True if that wrote anything. */
  async settle(): Promise<boolean> {
    const stored = await this.commit();
    if (this.services.dryRun) return stored;
    const { remediation, node } = this;
    await this.#ensureFinalizer();
    if (this.taintProblem === undefined) await this.syncTaints();
    return stored || remediation !== this.remediation || node !== this.node;
  }

  /** A webhook that died with the node may refuse every write to Nodes. That must not stop a fence or a power-on. */
  async syncTaints(releasing?: () => string | undefined): Promise<void> {
    try {
      const node = this.node && (await syncTaints(this.services, this.node, releasing));
      if (node !== this.node) this.setFreshNode(node);
      this.taintProblem = undefined;
    } catch (error) {
      if (isConflict(error) || this.services.term.signal.aborted) throw error;
      this.taintProblem = `cannot change the taints of Node ${this.nodeName}: ${messageOf(error)}`;
      this.record(warning('TaintsRefused', this.taintProblem));
    }
  }

  /** Reads from the API server what this pass has not just read or written. True if it read anything. */
  async refresh(): Promise<boolean> {
    const [remediation, node] = await Promise.all([this.#refreshRemediation(), this.refreshNode()]);
    return remediation || node;
  }

  async refreshNode(): Promise<boolean> {
    if (this.#fresh.node || !this.state.nodeUid) return false;
    this.setFreshNode(await this.services.api.get(nodes, { name: this.nodeName }));
    return true;
  }

  setFreshNode(node: Node | undefined): void {
    this.#useNode(node);
    this.#fresh.node = true;
  }

  #useNode(node: Node | undefined): void {
    this.node = node?.metadata.uid === this.state.nodeUid ? node : undefined;
  }

  #useRemediation(remediation: Remediation | undefined): void {
    if (remediation?.metadata.uid !== this.remediation.metadata.uid) throw new GoneError();
    this.services.remediations.remember(remediation);
    this.remediation = remediation;
    this.#fresh.remediation = true;
  }

  /** Takes in a copy that may hold a status that we have not seen. Only after a commit. */
  #reload(remediation: Remediation | undefined): void {
    this.#useRemediation(remediation);
    const state = readState(this.remediation.status);
    if (!state) throw new Error('the status of the remediation has been erased');
    this.state = state;
  }

  async #refreshRemediation(): Promise<boolean> {
    if (this.#fresh.remediation || this.entry.isGhost) return false;
    this.#reload(await this.services.api.get(remediations, this.remediation.metadata));
    return true;
  }

  async #storeFencing(status: RemediationStatus): Promise<void> {
    await this.storeStatus(status);
    if (!this.remediation.status?.fencing) throw new OutdatedCrdError();
  }

  async #ensureFinalizer(): Promise<void> {
    const { state, remediation } = this;
    if (isDecided(state) && !state.taints?.length && state.phase === 'Finished') return;
    const updated = await updateObject(this.services.api, remediations, remediation, (current) =>
      current.metadata.deletionTimestamp ? current : withFinalizer(current, FENCING_FINALIZER),
    );
    if (updated === remediation) return;
    this.#reload(updated);
    if (!updated?.metadata.deletionTimestamp) this.record(normal('AddFinalizer', 'Added the finalizer'));
  }
}
