import type { Remediation } from '../../api/remediation.js';
import { targetNodeName } from '../../api/remediation-state.js';
import type { RemediationStatus } from '../../api/remediation-status.js';
import { type Peer, toPeer } from '../../decisions/fencing/peers.js';
import type { State } from '../../decisions/fencing/state.js';
import type { Device } from '../../fence/device.js';

/** A remediation, and what this leader knows of it beyond its status. Losing that is always safe. */
export interface Entry {
  remediation: Remediation;
  /** Its finalizer was forced off while its machine may be off. It lives on here until that is put right. */
  isGhost?: boolean;
  /** The state in which it has been let start or switch on, while that is under way. */
  claim?: State;
  /** The result of an agent that could not be stored yet, and the status that it follows. */
  unsaved?: { readonly base: RemediationStatus | undefined; readonly state: State };
  /** Monotonic. */
  seenOffAt?: number;
  /** Monotonic. When the node's Lease was last read, unless a read has failed since. */
  heardAt?: number;
  /** By path. They switch the machine on if its Secret was deleted along with the remediation. */
  readonly lastDevices: Map<string, Device>;
  /** The VolumeAttachments that are waited for. */
  attachments?: readonly string[];
  /** Ends the work in hand, but for a power-on. */
  interrupt?: AbortController;
}

/** The remediations by UID, because a new one may take the name of one that is not yet cleaned up. */
export class Ledger {
  readonly #entries = new Map<string, Entry>();
  readonly #byNode = new Map<string | undefined, Set<Entry>>();

  get(uid: string): Entry | undefined {
    return this.#entries.get(uid);
  }

  entries(): Entry[] {
    return [...this.#entries.values()];
  }

  ofNode(name: string | undefined): Entry[] {
    return name === undefined ? [] : [...(this.#byNode.get(name) ?? [])];
  }

  put(remediation: Remediation): Entry {
    const { uid } = remediation.metadata;
    const entry = this.#entries.get(uid) ?? { remediation, lastDevices: new Map() };
    this.remove(uid);
    entry.remediation = remediation;
    const name = targetNodeName(remediation);
    this.#entries.set(uid, entry);
    this.#byNode.set(name, (this.#byNode.get(name) ?? new Set()).add(entry));
    return entry;
  }

  remove(uid: string): void {
    const entry = this.#entries.get(uid);
    if (!entry) return;
    this.#entries.delete(uid);
    const name = targetNodeName(entry.remediation);
    const others = this.#byNode.get(name);
    others?.delete(entry);
    if (others?.size === 0) this.#byNode.delete(name);
  }

  /** All the others, or those of one node. */
  peersOf(entry: Entry, nodeName?: string): Peer[] {
    const others = nodeName === undefined ? this.entries() : this.ofNode(nodeName);
    return others.flatMap((other) => (other === entry ? [] : (toPeer(other.remediation, other.claim) ?? [])));
  }
}
