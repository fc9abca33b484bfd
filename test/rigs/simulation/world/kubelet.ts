import { type Node, nodes, type Pod, pods } from '../../../../src/api/builtin.js';
import { bootIdOf, readyCondition } from '../../../../src/api/node.js';
import { isPodReady } from '../../../../src/api/pod.js';
import { leases } from '../../../../src/kube/lease.js';
import type { Cancel } from '../../../../src/utils/clock.js';
import { SECOND } from '../../../../src/utils/duration.js';
import { keyOf } from '../../../../src/utils/kube-object.js';
import { toMicroTimestamp, toSecondTimestamp } from '../../../../src/utils/timestamp.js';
import { CONTROLLER_MANAGER, KUBELET } from '../../safety/history.js';
import type { Computer } from './computer.js';
import type { Surroundings } from './surroundings.js';

const TICK_MS = 10 * SECOND;
const ENDPOINTS = { kubeletEndpoint: { Port: 10_250, port: 10_250 } };
const REASONS = { True: 'KubeletReady', False: 'KubeletNotReady', Unknown: 'NodeStatusUnknown' } as const;

function conditions(status: keyof typeof REASONS, at: number): NonNullable<Node['status']>['conditions'] {
  return [{ type: 'Ready', status, reason: REASONS[status], lastTransitionTime: toSecondTimestamp(at) }];
}

export const systemUuidOf = (machine: string): string =>
  `4c4c4544-0042-3510-8052-00000000000${machine.charCodeAt(0) % 10}`;

export function podsOn({ store }: Surroundings, node: string): Pod[] {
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
  readonly #machine: Computer;
  readonly #world: Surroundings;
  #cancelBeat: Cancel | undefined;
  #mustRegister = false;
  #renewalDueAt = 0;
  readonly #renewals: number[] = [];

  constructor(machine: Computer, labels: Readonly<Record<string, string>>) {
    this.#machine = machine;
    this.#world = machine.world;
    this.labels = labels;
  }

  /** As a real one, it creates a missing Node only when it starts. */
  start(isHealthy: boolean): void {
    this.#cancelBeat?.();
    this.isHealthy = isHealthy;
    this.#mustRegister = true;
    this.#renewalDueAt = 0;
    this.#beat();
  }

  stop(): void {
    this.#cancelBeat?.();
    this.#cancelBeat = undefined;
    this.fallSilent();
  }

  fallSilent(): void {
    this.beatingSince = undefined;
    const world = this.#world;
    const last = this.#renewals.at(-1) ?? 0;
    world.loop.after(Math.max(0, last + world.leaseSeconds * SECOND - world.now), () => {
      if (last !== this.#renewals.at(-1) || !this.#node()) return;
      this.#report('Unknown');
      for (const pod of podsOn(world, this.#machine.name)) this.#setPodReady(pod, false);
    });
  }

  missedRenewal(from: number, to: number): boolean {
    return this.#renewals.some((at, index) => {
      const [overdueAt, nextAt] = [at + this.intervalMs, this.#renewals[index + 1] ?? Infinity];
      return overdueAt < Math.min(nextAt, to) && nextAt > from;
    });
  }

  setHealthy(isHealthy: boolean): void {
    this.isHealthy = isHealthy;
    if (this.#isAtWork()) this.#report(isHealthy ? 'True' : 'False');
  }

  /** Starts new pods, and ends those that are being deleted. */
  runPods(): void {
    if (!this.#isAtWork()) return;
    for (const pod of podsOn(this.#world, this.#machine.name)) {
      if (pod.metadata.deletionTimestamp) this.#world.store.delete(pods, pod.metadata, { gracePeriodSeconds: 0 });
      else this.#setPodReady(pod, this.isHealthy);
    }
  }

  lastRenewalBefore(time: number): number {
    return this.#renewals.findLast((at) => at < time) ?? 0;
  }

  get address(): string {
    return `192.0.2.${this.#machine.name.charCodeAt(0)}`;
  }

  get intervalMs(): number {
    return (this.#world.leaseSeconds * SECOND) / 4;
  }

  #isAtWork(): boolean {
    return this.beatingSince !== undefined && this.#node() !== undefined;
  }

  #node(): Node | undefined {
    const node = this.#world.store.get(nodes, this.#machine.name);
    return node?.metadata.uid === this.nodeUid ? node : undefined;
  }

  #register(): void {
    const { store, now } = this.#world;
    const { name, bootId, kernel, skewMs } = this.#machine;
    if (store.get(nodes, name)) return;
    const port = { addresses: [{ type: 'InternalIP', address: this.address }], daemonEndpoints: ENDPOINTS };
    const nodeInfo = {
      bootID: bootId,
      kernelVersion: kernel,
      systemUUID: this.#world.hasUuids ? systemUuidOf(name) : undefined,
    };
    const status = { nodeInfo, conditions: conditions('False', now + skewMs), ...port };
    this.nodeUid = store.create(nodes, { metadata: { name, labels: this.labels }, status }, KUBELET).metadata.uid;
  }

  #beat(): void {
    const { loop, now, random } = this.#world;
    const { bootId, skewMs, isConnected, isOnNetwork, outages } = this.#machine;
    const isRetrying = this.#world.hasHealth && isOnNetwork && !isConnected;
    this.#cancelBeat = loop.after(isRetrying ? SECOND : TICK_MS, () => this.#beat());
    if (!isConnected) return;
    if (this.#mustRegister) this.#register();
    this.#mustRegister = false;
    const node = this.#node();
    if (!node) this.beatingSince = undefined;
    if (!node) return;
    for (const outage of outages) outage.kubeletBackAt = Math.min(outage.kubeletBackAt, now);
    if (now >= this.#renewalDueAt) this.#renewLease(node, now + skewMs);
    const isNews = this.beatingSince === undefined || bootIdOf(node) !== bootId;
    this.beatingSince ??= now;
    if (!isNews) return;
    const post = (): void => {
      this.setHealthy(this.isHealthy);
      this.runPods();
    };
    // The Lease and the status have a loop each.
    if (this.#world.isStormy && random.chance(0.4)) this.#world.within(100, 9 * SECOND, post);
    else post();
  }

  #renewLease({ metadata: { name, uid } }: Node, at: number): void {
    const { store, now, leaseSeconds } = this.#world;
    const ref = { namespace: 'kube-node-lease', name };
    const spec = { holderIdentity: name, leaseDurationSeconds: leaseSeconds, renewTime: toMicroTimestamp(at) };
    this.#renewals.push(now);
    this.#renewalDueAt = now + this.intervalMs;
    if (store.get(leases, keyOf(ref))) {
      store.patch(leases, ref, { spec }, KUBELET);
    } else {
      const ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name, uid }];
      store.create(leases, { metadata: { ...ref, ownerReferences }, spec }, KUBELET);
    }
  }

  /** Unknown is the node controller's word, and the others are the kubelet's. */
  #report(ready: keyof typeof REASONS): void {
    const node = this.#node();
    if (!node) return;
    const { store, now } = this.#world;
    const { skewMs, bootId, kernel } = this.#machine;
    const isOwn = ready !== 'Unknown';
    const changed = readyCondition(node)?.status === ready ? undefined : conditions(ready, isOwn ? now + skewMs : now);
    const others = node.status?.conditions?.filter(({ type }) => type !== 'Ready') ?? [];
    const nodeInfo = isOwn ? { bootID: bootId, kernelVersion: kernel } : undefined;
    const status = { conditions: changed && [...changed, ...others], nodeInfo };
    store.patchStatus(nodes, node.metadata, { status }, isOwn ? KUBELET : CONTROLLER_MANAGER);
  }

  #setPodReady(pod: Pod, ready: boolean): void {
    if (isPodReady(pod) === ready) return;
    const status = { phase: 'Running', conditions: conditions(ready ? 'True' : 'False', this.#world.now) };
    this.#world.store.patchStatus(pods, pod.metadata, { status });
  }
}
