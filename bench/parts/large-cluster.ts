import { createHash, randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { AgentReport } from '../../src/api/agent-report.js';
import { nodes } from '../../src/api/builtin.js';
import type { NodeReboot } from '../../src/api/node-reboot.js';
import { nodeReboots } from '../../src/api/reboot-resources.js';
import type { Cache } from '../../src/kube/cache.js';
import { type Result, WorkQueue } from '../../src/kube/work-queue.js';
import type { Lab } from '../../src/lab/lab.js';
import { nodeManifest, readyConditions } from '../../src/lab/objects.js';
import { sleep, systemClock } from '../../src/utils/clock.js';
import { MINUTE, SECOND } from '../../src/utils/duration.js';
import { createLogger } from '../../src/utils/logger.js';
import { sameJson } from '../../src/utils/merge-patch.js';
import { follow } from '../../src/lab/follow.js';

const BOOT_MS = 5 * SECOND;
/** How often a kubelet reports a status in which nothing has changed. */
const STATUS_EVERY_MS = 5 * MINUTE;
const STATUS = { subresource: 'status' } as const;

const IMAGES = Array.from({ length: 50 }, (_, index) => {
  const name = `registry.example.com/team-${index}/service`;
  return {
    names: [`${name}@sha256:${createHash('sha256').update(name).digest('hex')}`, `${name}:1.${index}.0`],
    sizeBytes: 1e8,
  };
});

interface Host {
  bootId: string;
  isDue: boolean;
  bootsAt?: number;
}

/** Thousands of nodes whose kubelets and agents are played from one watch, as so many processes would not fit. */
export class LargeCluster {
  /** Those whose history has a reboot. */
  readonly rebooted = new Set<string>();
  readonly #lab: Lab;
  readonly #hosts = new Map<string, Host>();
  readonly #queue: WorkQueue;
  readonly #reboots: Cache<NodeReboot>;

  static async create(lab: Lab, size: number, kubeletPort?: number): Promise<LargeCluster> {
    const cluster = new LargeCluster(lab, await follow(lab, { resource: nodeReboots }));
    await pLimit(8).map(Array(size).keys(), (index) => cluster.#addNode(`node-${index}`, index, kubeletPort));
    void cluster.#reportStatus();
    return cluster;
  }

  private constructor(lab: Lab, reboots: Cache<NodeReboot>) {
    this.#lab = lab;
    this.#reboots = reboots;
    const ports = { clock: systemClock, log: createLogger('silent'), signal: lab.workspace.signal };
    this.#queue = new WorkQueue({ name: 'agents', workers: 16, reconcile: (name) => this.#play(name) }, ports);
    reboots.onChange((name, now) => {
      if (now?.status?.history?.some(({ reason }) => reason === 'Rebooted')) this.rebooted.add(name);
      this.#queue.add(name, now?.status?.work !== undefined);
    });
    void this.#queue.run();
  }

  get names(): string[] {
    return [...this.#hosts.keys()];
  }

  count(holds: (status: NonNullable<NodeReboot['status']>) => unknown): number {
    return [...this.#reboots.values()].filter(
      ({ metadata, status }) => this.#hosts.has(metadata.name) && status && holds(status),
    ).length;
  }

  patchAll(): void {
    for (const [name, host] of this.#hosts) {
      host.isDue = true;
      this.#queue.add(name);
    }
  }

  async #addNode(name: string, index: number, port?: number): Promise<void> {
    const host = { bootId: randomUUID(), isDue: false };
    const labels = {
      pool: 'large',
      'topology.kubernetes.io/zone': `zone-${index % 3}`,
      'node.kubernetes.io/instance-type': 'large',
    };
    const node = nodeManifest(name, { labels }, { bootId: host.bootId, ready: 'True', port });
    this.#hosts.set(name, host);
    await this.#lab.api.create(nodes, { ...node, status: { ...node.status, ...{ images: IMAGES } } as object });
  }

  async #reportStatus(): Promise<void> {
    const { api, workspace } = this.#lab;
    while (!workspace.signal.aborted) {
      for (const name of this.#hosts.keys()) {
        await sleep(systemClock, STATUS_EVERY_MS / this.#hosts.size, workspace.signal);
        const conditions = readyConditions('True').map((ready) => ({
          ...ready,
          lastTransitionTime: '2026-01-01T00:00:00Z',
        }));
        api.patch(nodes, { name }, { status: { conditions } }, STATUS).catch(() => undefined);
      }
    }
  }

  async #play(name: string): Promise<Result> {
    const { api } = this.#lab;
    const [host, reboot] = [this.#hosts.get(name), this.#reboots.get(name)];
    if (!host || !reboot) return {};
    if (host.bootsAt !== undefined) {
      if (Date.now() < host.bootsAt) return { requeueAt: host.bootsAt };
      const bootId = randomUUID();
      await api.patch(nodes, { name }, { status: { nodeInfo: { bootID: bootId } } }, STATUS);
      Object.assign(host, { bootId, isDue: false, bootsAt: undefined });
    }
    const { work, order, agent: old } = reboot.status ?? {};
    const claim = order?.bootId === host.bootId ? { orderId: order.id } : old?.claim;
    const agent: AgentReport = { bootId: host.bootId, due: host.isDue, confirmed: work?.id ?? old?.confirmed, claim };
    if (sameJson(agent, old)) return {};
    const metadata = { resourceVersion: reboot.metadata.resourceVersion };
    this.#reboots.remember(await api.patch(nodeReboots, { name }, { metadata, status: { agent } }, STATUS));
    if (claim !== old?.claim) host.bootsAt = Date.now() + BOOT_MS;
    return {};
  }
}
