import pLimit from 'p-limit';
import type { Node, NodeCondition } from '../../api/builtin.js';
import { KUBELET_LEASE_NAMESPACE } from '../../api/install.js';
import { bootIdOf, readyCondition } from '../../api/node.js';
import { type Heartbeat, isOverdue, isUnknown, USUAL_LEASE_MS } from '../../decisions/health/heartbeat.js';
import { afterEvent, afterRelist, NOT_WATCHED, silenceMs, watchedMs } from '../../decisions/health/watched-time.js';
import { Cache, type CachePorts } from '../../kube/cache.js';
import type { Lease } from '../../kube/lease.js';
import { sleep } from '../../utils/clock.js';
import { HOUR, MINUTE, SECOND } from '../../utils/duration.js';
import { kubeletEndpoint, type Probe } from './probe.js';
import { allLeasesSource, nodeVitalsSource } from './sources.js';

/** A kubelet logs each connection that sends nothing, so a port that has answered is seldom tried again. */
const PROBE_AGAIN_MS = { open: HOUR, closed: 5 * MINUTE };
const PARALLEL_PROBES = 32;
const FIND_PORTS_EVERY_MS = 2 * SECOND;

export interface WatchPorts extends CachePorts {
  readonly probe: Probe;
}

interface Signs {
  renewTime?: string;
  durationMs: number;
  /** The boot, and the kubelet's last report of its status. */
  report?: string;
  /** In watched time. */
  heardMs: number;
  port?: { readonly endpoint: string; readonly isOpen: boolean; readonly probeAt: number };
}

function describeEndpoint(node: Node | undefined): string | undefined {
  const endpoint = kubeletEndpoint(node);
  return endpoint && `${endpoint.host} ${endpoint.port}`;
}

/** Follows every node's signs of life. Standbys run one too, so that a new leader need not start counting afresh. */
export class NodeWatch {
  readonly #ports: WatchPorts;
  readonly #leases: Cache<Lease>;
  readonly #nodes: Cache<Node>;
  readonly #signs = new Map<string, Signs>();
  #time = NOT_WATCHED;
  #lists = 0;

  constructor(ports: WatchPorts) {
    this.#ports = ports;
    this.#leases = new Cache(allLeasesSource, ports);
    this.#nodes = new Cache(nodeVitalsSource, ports);
    this.#leases.onChange((_key, lease, before) => this.#onLease(lease, before));
    this.#nodes.onChange((name, node) => (node ? this.noteNode(node) : this.#signs.delete(name)));
  }

  get caches(): readonly [Cache<Lease>, Cache<Node>] {
    return [this.#leases, this.#nodes];
  }

  /** For how long the Leases have been watched without a break. */
  get watchedMs(): number {
    return this.#silenceSince(0);
  }

  async run(signal: AbortSignal): Promise<void> {
    await Promise.all([this.#leases.run(signal), this.#nodes.run(signal), this.#findOpenPorts(signal)]);
  }

  heartbeatOf(name: string): Heartbeat | undefined {
    const signs = this.#leases.listed ? this.#signs.get(name) : undefined;
    if (!signs) return undefined;
    const { renewTime, durationMs, heardMs, port } = signs;
    return { renewTime, durationMs, silentMs: this.#silenceSince(heardMs), hasOpenPort: port?.isOpen ?? false };
  }

  conditionsOf(name: string): readonly NodeCondition[] {
    return this.#nodes.get(name)?.status?.conditions ?? [];
  }

  /** Undefined if the node cannot be probed. */
  async probe(name: string): Promise<boolean | undefined> {
    const endpoint = kubeletEndpoint(this.#nodes.get(name));
    return endpoint && this.#ports.probe(endpoint);
  }

  /** Takes in a live read, which may be ahead of the watches. */
  remember(node: Node | undefined, lease: Lease | undefined): void {
    if (lease) this.#noteLease(lease);
    if (!node) return;
    this.noteNode(node);
    this.#nodes.remember(node);
  }

  /** A kubelet that has just booted may report its status before it renews its Lease. */
  noteNode(node: Node): void {
    const signs = this.#signsOf(node.metadata.name);
    if (signs.port?.endpoint !== describeEndpoint(node)) signs.port = undefined;
    if (isUnknown(node) && signs.report?.startsWith(`${bootIdOf(node) ?? ''} `)) return;
    const ready = readyCondition(node);
    const report = `${bootIdOf(node) ?? ''} ${ready?.lastHeartbeatTime ?? ready?.lastTransitionTime ?? ''}`;
    if (report !== signs.report) Object.assign(signs, { report, heardMs: this.#watchedNow() });
  }

  #watchedNow(): number {
    return watchedMs(this.#time, this.#ports.clock.monotonic());
  }

  #silenceSince(heardMs: number): number {
    return this.#lists === this.#leases.lists ? silenceMs(this.#time, heardMs, this.#ports.clock.monotonic()) : 0;
  }

  #signsOf(name: string): Signs {
    const signs = this.#signs.get(name) ?? { durationMs: USUAL_LEASE_MS, heardMs: this.#watchedNow() };
    this.#signs.set(name, signs);
    return signs;
  }

  #onLease(lease: Lease | undefined, before: Lease | undefined): void {
    if (this.#lists !== this.#leases.lists) [this.#lists, this.#time] = [this.#leases.lists, afterRelist(this.#time)];
    const isOfNode = lease?.metadata.namespace === KUBELET_LEASE_NAMESPACE;
    const isRenewal = isOfNode && before !== undefined && lease.spec?.renewTime !== before.spec?.renewTime;
    const durationMs = isOfNode ? this.#noteLease(lease).durationMs : undefined;
    this.#time = afterEvent(this.#time, this.#ports.clock.monotonic(), isRenewal ? durationMs : undefined);
  }

  #noteLease({ metadata, spec = {} }: Lease): Signs {
    const signs = this.#signsOf(metadata.name);
    signs.durationMs = spec.leaseDurationSeconds ? spec.leaseDurationSeconds * SECOND : USUAL_LEASE_MS;
    if (spec.renewTime !== signs.renewTime)
      Object.assign(signs, { renewTime: spec.renewTime, heardMs: this.#watchedNow() });
    return signs;
  }

  /** A port's silence says something only if this replica has had an answer from it while the node was healthy. */
  async #findOpenPorts(signal: AbortSignal): Promise<void> {
    const { clock } = this.#ports;
    const limit = pLimit(PARALLEL_PROBES);
    while (!signal.aborted) {
      const now = clock.monotonic();
      const due: [string, Signs][] = [];
      this.#signs.forEach((signs, name) => (signs.port?.probeAt ?? 0) <= now && due.push([name, signs]));
      await limit.map(due, async ([name, signs]) => (signal.aborted ? undefined : this.#findOpenPort(name, signs)));
      await sleep(clock, FIND_PORTS_EVERY_MS, signal);
    }
  }

  async #findOpenPort(name: string, signs: Signs): Promise<void> {
    const node = this.#nodes.get(name);
    const endpoint = describeEndpoint(node);
    if (!node || endpoint === undefined || isUnknown(node) || isOverdue(node, this.heartbeatOf(name))) return;
    const isOpen = (await this.probe(name)) === true;
    if (endpoint !== describeEndpoint(this.#nodes.get(name))) return;
    signs.port = {
      endpoint,
      isOpen,
      probeAt: this.#ports.clock.monotonic() + PROBE_AGAIN_MS[isOpen ? 'open' : 'closed'],
    };
  }
}
