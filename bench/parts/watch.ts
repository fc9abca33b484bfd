import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { remediationTemplates } from '../../src/api/fencing-vocabulary.js';
import { healthPolicies } from '../../src/api/health-vocabulary.js';
import { DEFAULT_NAMESPACE, KUBELET_LEASE_NAMESPACE as namespace, LEADER_LEASE } from '../../src/api/install.js';
import { withoutManagedFields } from '../../src/kube/cache.js';
import { type Lease, leases } from '../../src/kube/lease.js';
import { objectPath } from '../../src/kube/paths.js';
import { Lab } from '../../src/lab/lab.js';
import { LOOPBACK } from '../../src/lab/ports.js';
import { HOUR, MINUTE, SECOND } from '../../src/utils/duration.js';
import { toMicroTimestamp } from '../../src/utils/timestamp.js';
import { usageOf } from '../../test/rigs/usage.js';
import { LargeCluster } from './large-cluster.js';
import { mib, type Part, progress } from './part.js';

const RENEWAL_MS = 10 * SECOND;
const TICK_MS = 20;
const LIMITS = { share: 0.1, rssMib: 220 };

/** A renewal that fails is missing from the count, which the benchmark checks. */
const ignore = (): void => undefined;

/** Renews the Leases in turn, each every ten seconds, for as long as the lab runs. */
class Kubelets {
  renewals = 0;
  readonly #lab: Lab;
  readonly #leases: Lease[];

  static async start(lab: Lab, names: readonly string[]): Promise<Kubelets> {
    const created = await pLimit(8).map(names, (name) => {
      const ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name, uid: randomUUID() }];
      const spec = { holderIdentity: name, leaseDurationSeconds: 40, renewTime: toMicroTimestamp(Date.now()) };
      return lab.api.create(leases, { metadata: { namespace, name, ownerReferences }, spec });
    });
    const kubelets = new Kubelets(lab, created);
    void kubelets.#run();
    return kubelets;
  }

  private constructor(lab: Lab, created: Lease[]) {
    this.#lab = lab;
    this.#leases = created;
  }

  async #run(): Promise<void> {
    const [start, count, limit] = [performance.now(), this.#leases.length, pLimit(64)];
    for (let sent = 0; !this.#lab.workspace.signal.aborted;) {
      await delay(TICK_MS);
      const due = ((performance.now() - start) / RENEWAL_MS) * count;
      for (; sent < due; sent++) limit(this.#renew, sent % count).catch(ignore);
    }
  }

  readonly #renew = async (index: number): Promise<void> => {
    const lease = this.#leases[index];
    if (!lease || this.#lab.workspace.signal.aborted) return;
    // A kubelet replaces its Lease, which costs the API server far less than a patch.
    const body = { ...withoutManagedFields(lease), spec: { ...lease.spec, renewTime: toMicroTimestamp(Date.now()) } };
    this.#leases[index] = await this.#lab.api.call({ method: 'PUT', path: objectPath(leases, lease.metadata), body });
    this.renewals++;
  };
}

/** One port stands for those of all kubelets. */
async function openKubeletPort(signal: AbortSignal): Promise<number> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen({ host: LOOPBACK, port: 0, signal }), 'listening');
  return (server.address() as AddressInfo).port;
}

/** What the leader costs while a HealthPolicy watches a large cluster in which all is well. */
export const watch: Part = async ({ nodes: size, signal }) => {
  progress(`Watching ${size} nodes`);
  const lab = await Lab.start({ workloads: false, signal });
  try {
    const cluster = await LargeCluster.create(lab, size, await openKubeletPort(lab.workspace.signal));
    // A round of device checks starts a process for each node, with or without a HealthPolicy.
    const controller = await lab.startController({ args: ['--fence-check-interval=0s'] });
    await lab.waitFor('every report', () => cluster.count(({ agent }) => agent) === size, { timeoutMs: HOUR });
    const kubelets = await Kubelets.start(lab, cluster.names);
    const spec = {
      silence: { after: '15s' },
      fenceTemplates: [{ name: 'bmc' }],
      conditions: [{ type: 'KernelDeadlock', status: 'True', repairs: [{ type: 'Reboot' }] }],
    };
    await lab.apply(
      {
        apiVersion: remediationTemplates.apiVersion,
        kind: remediationTemplates.kind,
        metadata: { namespace: DEFAULT_NAMESPACE, name: 'bmc' },
        spec: {
          template: {
            spec: { agent: 'fence_dummy', sharedparameters: { '--status-file': lab.workspace.path('{{.NodeName}}') } },
          },
        },
      },
      { apiVersion: healthPolicies.apiVersion, kind: healthPolicies.kind, metadata: { name: 'all' }, spec },
    );
    await controller.terminate();
    await controller.start();
    await delay(MINUTE);
    const [since, before, renewed] = [Date.now(), usageOf(controller), kubelets.renewals];
    await delay(MINUTE);
    const [ms, after] = [Date.now() - since, usageOf(controller)];
    const share = (after.cpuMs - before.cpuMs) / ms;
    const rate = ((kubelets.renewals - renewed) / ms) * SECOND;
    const writes = lab
      .requests()
      .filter(({ at, name, verb }) => at >= since && name !== LEADER_LEASE && !['get', 'list', 'watch'].includes(verb));
    const watched = (await lab.api.get(healthPolicies, { name: 'all' }))?.status?.nodes;
    const checks: readonly (readonly [boolean, string])[] = [
      [watched === size, `the policy has ${watched ?? 0} nodes`],
      [rate >= (0.98 * size * SECOND) / RENEWAL_MS, 'this machine could not keep up the renewals'],
      [share <= LIMITS.share, `it took more than ${LIMITS.share * 100}% of a core`],
      [after.peakRssMib <= LIMITS.rssMib, `it took more than ${mib(LIMITS.rssMib)}`],
      [writes.length === 0, `it wrote to ${[...new Set(writes.map(({ resource }) => resource))].join(', ')}`],
    ];
    return {
      header: [`WATCHING ${size} NODES`, ''],
      rows: [
        ['Renewals a second', rate.toFixed(0)],
        ['Share of a core', `${(share * 100).toFixed(1)}%`],
        ['RSS', mib(after.rssMib)],
        ['Highest RSS', mib(after.peakRssMib)],
        ["Writes but the leader's", String(writes.length)],
      ],
      faults: checks.filter(([holds]) => !holds).map(([, fault]) => fault),
    };
  } finally {
    await lab.stop();
  }
};
