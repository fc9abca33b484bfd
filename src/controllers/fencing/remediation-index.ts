import type { Remediation } from '../../api/remediation.js';
import { targetNodeName } from '../../api/remediation-state.js';
import type { RemediationStatus } from '../../api/remediation-status.js';
import type { Memory, Peer } from '../../decisions/fencing/facts.js';
import { toPeer } from '../../decisions/fencing/peers.js';
import type { State } from '../../decisions/fencing/state.js';
import { LONGEST_CACHE_LAG_MS } from '../../decisions/fencing/pods.js';
import type { Device } from '../../fence/device.js';

/** A remediation as this leader follows it. */
export interface Tracked {
  remediation: Remediation;
  /** Its finalizer was forced off while its machine may be off. It lives on here until that is put right. */
  isRemoved?: boolean;
  /** What the decisions have asked to remember. */
  memory: Memory;
  /** The state in which it has locked its node, from a decision to start or to switch on until that is stored. */
  lock?: State;
  /** What a device has done cannot be worked out again, so it is kept until it is stored over the status `base`. */
  unsaved?: { readonly base: RemediationStatus | undefined; readonly state: State };
  /** By path, with their logins. They switch the machine on even if its Secret has changed or gone. */
  readonly switchedDevices: Map<string, Device>;
  /** Ends the work in hand, but for a power-on. */
  interrupt?: AbortController;
}

interface PodDeletion {
  readonly uid: string;
  readonly nodeName: string | undefined;
  /** Monotonic. */
  readonly at: number;
}

/** The remediations by UID, because a new one may take the name of one that is not yet cleaned up. */
export class RemediationIndex {
  readonly #byUid = new Map<string, Tracked>();
  readonly #byNode = new Map<string | undefined, Set<Tracked>>();
  #podDeletions: readonly PodDeletion[] = [];

  get(uid: string): Tracked | undefined {
    return this.#byUid.get(uid);
  }

  all(): Tracked[] {
    return [...this.#byUid.values()];
  }

  ofNode(name: string | undefined): Tracked[] {
    return name === undefined ? [] : [...(this.#byNode.get(name) ?? [])];
  }

  put(remediation: Remediation): Tracked {
    const { uid } = remediation.metadata;
    const tracked = this.#byUid.get(uid) ?? {
      remediation,
      memory: { inheritedRelease: remediation.status?.fencing?.phase === 'Releasing' },
      switchedDevices: new Map(),
    };
    this.remove(uid);
    tracked.remediation = remediation;
    const name = targetNodeName(remediation);
    this.#byUid.set(uid, tracked);
    this.#byNode.set(name, (this.#byNode.get(name) ?? new Set()).add(tracked));
    return tracked;
  }

  remove(uid: string): void {
    const tracked = this.#byUid.get(uid);
    if (!tracked) return;
    this.#byUid.delete(uid);
    const name = targetNodeName(tracked.remediation);
    const others = this.#byNode.get(name);
    others?.delete(tracked);
    if (others?.size === 0) this.#byNode.delete(name);
  }

  /** It has deleted pods whose names are reused. That still matters to the next fence of the node when it is gone. */
  notePodDeletion({ metadata: { uid }, status }: Remediation, at: number): void {
    const recent = this.#podDeletions.filter((each) => at - each.at < LONGEST_CACHE_LAG_MS);
    this.#podDeletions = [...recent, { uid, nodeName: status?.fencing?.nodeName, at }];
  }

  lastPodDeletionOfOthers({ metadata: { uid }, status }: Remediation): number | undefined {
    return this.#podDeletions.findLast((each) => each.nodeName === status?.fencing?.nodeName && each.uid !== uid)?.at;
  }

  /** All the others, or those of one node. */
  peersOf(tracked: Tracked, nodeName?: string): Peer[] {
    const others = nodeName === undefined ? this.all() : this.ofNode(nodeName);
    return others.flatMap((other) => (other === tracked ? [] : (toPeer(other.remediation, other.lock) ?? [])));
  }
}
