import { type Node, nodes, type Pod, pods } from '../../../../src/api/builtin.js';
import { bootIdOf, readyCondition } from '../../../../src/api/node.js';
import { isPodReady } from '../../../../src/api/pod.js';
import { leases } from '../../../../src/kube/lease.js';
import type { Cancel } from '../../../../src/utils/clock.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import { toMicroTimestamp, toSecondTimestamp } from '../../../../src/utils/timestamp.js';
import type { Machine } from './machine.js';
import type { World } from './world.js';

const HEARTBEAT_MS = 10 * SECOND;
const GRACE_MS = 40 * SECOND;
const REASONS = { True: 'KubeletReady', False: 'KubeletNotReady', Unknown: 'NodeStatusUnknown' } as const;

function conditions(status: keyof typeof REASONS, at: number): NonNullable<Node['status']>['conditions'] {
  return [{ type: 'Ready', status, reason: REASONS[status], lastTransitionTime: toSecondTimestamp(at) }];
}

export function podsOn({ store }: World, node: string): Pod[] {
  return store.all(pods).filter(({ spec }) => spec?.nodeName === node);
}

/** A kubelet, and the part of the node controller that notices its silence. */
export class Kubelet {
  /** The Node that it has registered. */
  nodeUid: string | undefined;
  isHealthy = true;
  /** Since when it has renewed its Lease without a gap. */
  beatingSince: number | undefined;
  readonly labels: Readonly<Record<string, string>>;
  readonly #machine: Machine;
  readonly #world: World;
  #cancelBeat: Cancel | undefined;
  #mustRegister = false;
  #lastBeat = 0;

  constructor(machine: Machine, labels: Readonly<Record<string, string>>) {
    this.#machine = machine;
    this.#world = machine.world;
    this.labels = labels;
  }

  /** As a real one, it creates a missing Node only when it starts. */
  start(isHealthy: boolean): void {
    this.#cancelBeat?.();
    this.isHealthy = isHealthy;
    this.#mustRegister = true;
    this.#beat();
  }

  stop(): void {
    this.#cancelBeat?.();
    this.#cancelBeat = undefined;
    this.fallSilent();
  }

  fallSilent(): void {
    this.beatingSince = undefined;
    const last = this.#lastBeat;
    this.#world.loop.after(Math.max(0, last + GRACE_MS - this.#world.now), () => {
      if (last !== this.#lastBeat || !this.#node()) return;
      this.#report('Unknown', this.#world.now);
      for (const pod of podsOn(this.#world, this.#machine.name)) this.#setPodReady(pod, false);
    });
  }

  setHealthy(isHealthy: boolean): void {
    this.isHealthy = isHealthy;
    if (this.#isAtWork()) this.#report(isHealthy ? 'True' : 'False', this.#world.now + this.#machine.skewMs);
  }

  /** Starts new pods, and ends those that are being deleted. */
  runPods(): void {
    if (!this.#isAtWork()) return;
    for (const pod of podsOn(this.#world, this.#machine.name)) {
      if (pod.metadata.deletionTimestamp) this.#world.store.delete(pods, pod.metadata, { gracePeriodSeconds: 0 });
      else this.#setPodReady(pod, this.isHealthy);
    }
  }

  #isAtWork(): boolean {
    return this.beatingSince !== undefined && this.#node() !== undefined;
  }

  #node(): Node | undefined {
    const node = this.#world.store.get(nodes, this.#machine.name);
    return node?.metadata.uid === this.nodeUid ? node : undefined;
  }

  #beat(): void {
    const { store, loop, now } = this.#world;
    const { name, bootId, skewMs, isConnected } = this.#machine;
    this.#cancelBeat = loop.after(HEARTBEAT_MS, () => this.#beat());
    if (!isConnected) return;
    if (this.#mustRegister && !store.get(nodes, name)) {
      const status = { nodeInfo: { bootID: bootId }, conditions: conditions('False', now + skewMs) };
      this.nodeUid = store.create(nodes, { metadata: { name, labels: this.labels }, status }).metadata.uid;
    }
    this.#mustRegister = false;
    const node = this.#node();
    if (!node) this.beatingSince = undefined;
    if (!node) return;
    this.#lastBeat = now;
    this.#renewLease(node, now + skewMs);
    const isNews = this.beatingSince === undefined || bootIdOf(node) !== bootId;
    this.beatingSince ??= now;
    if (!isNews) return;
    this.#report(this.isHealthy ? 'True' : 'False', now + skewMs, bootId);
    this.runPods();
  }

  #renewLease({ metadata: { name, uid } }: Node, at: number): void {
    const { store } = this.#world;
    const ref = { namespace: 'kube-node-lease', name };
    const spec = { holderIdentity: name, leaseDurationSeconds: 40, renewTime: toMicroTimestamp(at) };
    if (store.get(leases, keyOf(ref))) store.patch(leases, ref, { spec });
    else
      store.create(leases, {
        metadata: { ...ref, ownerReferences: [{ apiVersion: 'v1', kind: 'Node', name, uid }] },
        spec,
      });
  }

  #report(ready: keyof typeof REASONS, at: number, bootID?: string): void {
    const node = this.#node();
    if (!node) return;
    const changed = readyCondition(node)?.status === ready ? undefined : conditions(ready, at);
    this.#world.store.patchStatus(nodes, node.metadata, { status: { conditions: changed, nodeInfo: { bootID } } });
  }

  #setPodReady(pod: Pod, ready: boolean): void {
    if (isPodReady(pod) === ready) return;
    const status = { phase: 'Running', conditions: conditions(ready ? 'True' : 'False', this.#world.now) };
    this.#world.store.patchStatus(pods, pod.metadata, { status });
  }
}
