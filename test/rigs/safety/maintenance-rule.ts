import { type Node, nodes, pods } from '../../../src/api/builtin.js';
import { remediations } from '../../../src/api/fencing-vocabulary.js';
import { KUBELET_LEASE_NAMESPACE } from '../../../src/api/install.js';
import type { MaintenanceRequest } from '../../../src/api/maintenance-request.js';
import { maintenanceRequests } from '../../../src/api/maintenance-vocabulary.js';
import type { NodeReboot, Work } from '../../../src/api/node-reboot.js';
import { nodeReboots } from '../../../src/api/reboot-resources.js';
import { NODE_LEASE } from '../../../src/api/reboot-vocabulary.js';
import { targetNodeName } from '../../../src/api/remediation-state.js';
import type { Remediation } from '../../../src/api/remediation.js';
import { type Lease, leases } from '../../../src/kube/lease.js';
import { HOUR } from '../../../src/utils/duration.js';
import { keyOf } from '../../../src/utils/kube-object.js';
import type { Evidence } from './evidence.js';
import type { Revision } from './history.js';
import { isOurLease, leaseEnd, nodeLease } from './node-lease.js';

// S11 goes by the requests, which are all that a tool sees, and not by the work on the NodeReboot.

export function saysReady(request: MaintenanceRequest | undefined): boolean {
  return request?.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

/** Somebody was given this Node, has had it all the time since then, and has not handed it back. */
export function isInHands({ store }: Evidence, name: string, since: number): boolean {
  const uid = store.get(nodes, name)?.metadata.uid;
  const holds = (each: MaintenanceRequest | undefined): boolean =>
    each?.status?.readyAt !== undefined && each.status.nodeUID === uid && !each.metadata.deletionTimestamp;
  return store
    .all(maintenanceRequests)
    .some(
      ({ metadata, spec }) =>
        spec.nodeName === name && store.statesSince(maintenanceRequests, metadata.name, since).every(holds),
    );
}

/** The names of the pods that a drain must remove, and that have been on the node all the time since then. */
export function podsLeft({ store }: Evidence, node: string, since: number): string[] {
  return store
    .all(pods)
    .filter(({ metadata }) => !['plugin', 'tolerant'].includes(metadata.labels?.app ?? ''))
    .filter(({ metadata: { uid, ...ref } }) =>
      store
        .statesSince(pods, keyOf(ref), since)
        .every((pod) => pod?.metadata.uid === uid && pod.spec?.nodeName === node),
    )
    .map(({ metadata }) => metadata.name);
}

const ourLeaseEnd = (lease: Lease | undefined): number => (isOurLease(lease) ? leaseEnd(lease) : 0);

class MaintenanceRule {
  readonly #evidence: Evidence;
  /** By the Node's UID: the `readSince` of the write that handed it over. A pod that came later could not be seen. */
  readonly #drainedSince = new Map<string | undefined, number>();
  /** By the Node's UID. */
  readonly #handedBackAt = new Map<string | undefined, number>();

  constructor(evidence: Evidence) {
    this.#evidence = evidence;
    const { store } = evidence;
    store.listen(maintenanceRequests, (revision) => this.#followRequest(revision));
    store.listen(nodeReboots, (revision) => this.#followStatus(revision));
    store.listen(nodes, (revision) => this.#followNode(revision));
    store.listen(leases, (revision) => this.#followLease(revision));
    store.listen(remediations, (revision) => this.#followFence(revision));
  }

  #refuseInHands(name: string, what: string): void {
    if (isInHands(this.#evidence, name, Infinity))
      this.#evidence.violate('S11', `${name} is in maintenance, and ${what}`);
  }

  #followNode({ key, now, before, author }: Revision<Node>): void {
    if (author.role !== 'controller' || !before?.spec?.unschedulable || !now || now.spec?.unschedulable) return;
    this.#refuseInHands(key, 'was uncordoned');
    const { store } = this.#evidence;
    const told = store
      .all(maintenanceRequests)
      .find((each) => each.status?.nodeUID === now.metadata.uid && saysReady(each));
    if (told) this.#evidence.violate('S11', `${key} was uncordoned while ${told.metadata.name} said Ready`);
  }

  #followLease({ metadata, now, before, at }: Revision<Lease>): void {
    const name = metadata.name.slice(NODE_LEASE.prefix.length);
    const isOfThisNode = metadata.ownerReferences?.every(({ uid }) => uid === this.#uidOf(name)) ?? true;
    if (metadata.namespace === NODE_LEASE.namespace && isOfThisNode && ourLeaseEnd(before) > 0 && ourLeaseEnd(now) < at)
      this.#refuseInHands(name, 'its Lease was lost');
  }

  #followFence({ now, before, author }: Revision<Remediation>): void {
    if (now && !before && author.role === 'controller') this.#refuseInHands(targetNodeName(now) ?? '', 'was fenced');
  }

  #uidOf(name: string): string | undefined {
    return this.#evidence.store.get(nodes, name)?.metadata.uid;
  }

  #followStatus(revision: Revision<NodeReboot>): void {
    const { key, now, before, metadata } = revision;
    const { work, order, lockExpired } = now?.status ?? {};
    const old = before?.status?.work;
    if (metadata.ownerReferences?.[0]?.uid !== this.#uidOf(key)) return;
    if (order) this.#refuseInHands(key, 'got an order');
    if (lockExpired) this.#refuseInHands(key, 'lost its slot');
    if (work?.maintenance && old?.id === work.id) this.#followWork(revision, work, old);
  }

  #followWork({ key, author, at }: Revision<NodeReboot>, work: Work, old: Work): void {
    const uid = this.#uidOf(key);
    if (work.orderedAt && !old.orderedAt) this.#drainedSince.set(uid, author.readSince);
    if (work.handedBackAt && !old.handedBackAt) this.#handedBackAt.set(uid, at);
    if (work.backAt && !old.backAt) this.#judgeReturn(key, this.#handedBackAt.get(uid) ?? Infinity);
  }

  /** A machine that was off at the hand-back must not pass for one that is back. */
  #judgeReturn(name: string, handedBackAt: number): void {
    const states = this.#evidence.store.statesSince(leases, `${KUBELET_LEASE_NAMESPACE}/${name}`, handedBackAt);
    if (states.length === 1 && states[0])
      this.#evidence.violate('S11', `${name} counts as back, and has not been heard from`);
  }

  #followRequest({ now, before, author }: Revision<MaintenanceRequest>): void {
    if (author.role !== 'controller') return;
    const fault = now
      ? saysReady(now) && !saysReady(before) && this.#againstGoAhead(now, author.watchedSince)
      : before && this.#againstEnd(before, author.readSince);
    if (fault) this.#evidence.violate('S11', `request ${(now ?? before)?.metadata.name ?? ''} ${fault}`);
  }

  #againstGoAhead({ spec: { nodeName }, status }: MaintenanceRequest, since: number): string | undefined {
    const { store, now } = this.#evidence;
    const states = store.statesSince(nodes, nodeName, since).filter((node) => node?.metadata.uid === status?.nodeUID);
    if (!states.some((node) => node?.spec?.unschedulable)) return `is Ready, and its Node ${nodeName} is not cordoned`;
    const [pod] = podsLeft(this.#evidence, nodeName, this.#drainedSince.get(status?.nodeUID) ?? since);
    if (pod) return `is Ready, and pod ${pod} has never left ${nodeName}`;
    const held = store.statesSince(leases, keyOf(nodeLease(nodeName)), since);
    return held.some((lease) => ourLeaseEnd(lease) > now + HOUR) ? undefined : `is Ready, and ${nodeName} has no Lease`;
  }

  /** A tool takes the removal of its request to mean that the node is back. */
  #againstEnd({ spec: { nodeName }, status }: MaintenanceRequest, since: number): string | undefined {
    const { store } = this.#evidence;
    const isReturning = (reboot: NodeReboot | undefined): boolean =>
      reboot?.status?.work?.handedBackAt !== undefined &&
      Date.parse(reboot.status.work.cordonedAt ?? '') < Date.parse(status?.readyAt ?? '');
    const isEarly =
      status?.nodeUID === this.#uidOf(nodeName) && store.statesSince(nodeReboots, nodeName, since).every(isReturning);
    return isEarly ? `has gone before ${nodeName} is back` : undefined;
  }
}

/** S11. */
export function guardMaintenance(evidence: Evidence): void {
  new MaintenanceRule(evidence);
}
