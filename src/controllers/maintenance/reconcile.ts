import { type Node, nodes } from '../../api/builtin.js';
import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import { MAINTENANCE_FINALIZER, maintenanceRequests } from '../../api/maintenance-vocabulary.js';
import type { MaintenanceWish, NodeReboot } from '../../api/node-reboot.js';
import { nodeReboots } from '../../api/reboot-resources.js';
import type { Facts } from '../../decisions/maintenance/facts.js';
import { requestNews } from '../../decisions/maintenance/news.js';
import { type Decision, next } from '../../decisions/maintenance/next.js';
import { isNotFound } from '../../kube/api-error.js';
import type { KubeApi } from '../../kube/api.js';
import type { Cache } from '../../kube/cache.js';
import type { EventRecorder } from '../../kube/events.js';
import { updateObject, updateStatus, withFinalizer, withoutFinalizer } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import type { Clock } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { ownerUid } from '../reboot/cluster-view.js';

const MAX_STEPS = 200;
const OLD_CRD = 'The CRD of NodeReboot has no status.maintenance. Upgrade the CRDs';

export interface Ports {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly events: EventRecorder;
  readonly nodes: Cache<Node>;
  readonly reboots: Cache<NodeReboot>;
  readonly requests: Cache<MaintenanceRequest>;
  readonly requestsFor: (node: string) => MaintenanceRequest[];
}

/** What one reconcile has found out that the caches do not show. */
interface Progress {
  /** The live read, with the requests that it is good for: those that existed before it. */
  live?: { readonly node?: Node; readonly requests: ReadonlySet<string>; readonly cachedUid?: string };
  problem?: string;
  /** The UIDs of requests that may be gone by now. */
  readonly gone: Set<string>;
}

async function readLive(ports: Ports, name: string): Promise<Progress['live']> {
  const requests = new Set(ports.requestsFor(name).map(({ metadata }) => metadata.uid));
  const [node, reboot] = await Promise.all([ports.api.get(nodes, { name }), ports.api.get(nodeReboots, { name })]);
  if (node) ports.nodes.remember(node);
  if (reboot) ports.reboots.remember(reboot);
  return { node, requests, cachedUid: ports.nodes.get(name)?.metadata.uid };
}

/** Gives the problem, if the API server has dropped the field. */
async function storeWish(
  ports: Ports,
  reboot: NodeReboot,
  wish: MaintenanceWish | undefined,
): Promise<string | undefined> {
  const written = await updateStatus(ports.api, nodeReboots, reboot, { ...reboot.status, maintenance: wish });
  ports.reboots.remember(written);
  return wish && !written.status?.maintenance ? OLD_CRD : undefined;
}

/** False if the request has gone, or will now. */
async function write(ports: Ports, decision: Extract<Decision, { request: unknown }>): Promise<boolean> {
  const { api, events, requests } = ports;
  const { request } = decision;
  if (decision.kind === 'storeRequest') {
    requests.remember(await updateStatus(api, maintenanceRequests, request, decision.status));
    for (const news of requestNews(request.status, decision.status)) events.record(maintenanceRequests, request, news);
    return true;
  }
  const isAdded = decision.kind === 'addFinalizer';
  const written = await updateObject(api, maintenanceRequests, request, (current) => {
    // The API server allows no new finalizer on an object that is being deleted.
    if (isAdded) return current.metadata.deletionTimestamp ? current : withFinalizer(current, MAINTENANCE_FINALIZER);
    return withoutFinalizer(current, MAINTENANCE_FINALIZER);
  });
  if (written && isAdded) requests.remember(written);
  return written !== undefined && isAdded;
}

function isGone(error: unknown): false {
  if (isNotFound(error)) return false;
  throw error;
}

function observe(ports: Ports, name: string, { live, problem, gone }: Progress): { facts: Facts; reboot?: NodeReboot } {
  const requests = ports.requestsFor(name).filter(({ metadata }) => !gone.has(metadata.uid));
  const cached = ports.nodes.get(name);
  const isLive =
    live !== undefined &&
    live.cachedUid === cached?.metadata.uid &&
    requests.every(({ metadata }) => live.requests.has(metadata.uid));
  // The cache may still hold a Node that the live read did not find.
  const node = isLive && live.node?.metadata.uid !== live.cachedUid ? live.node : cached;
  const stored = ports.reboots.get(name);
  const reboot = node && stored && ownerUid(stored) === node.metadata.uid ? stored : undefined;
  return { facts: { requests, node, status: reboot && (reboot.status ?? {}), isLive, problem }, reboot };
}

/** Observes the requests for one node name, asks `next`, and writes, until there is only waiting left. */
export async function reconcileNode(ports: Ports, name: string): Promise<Result> {
  const progress: Progress = { gone: new Set() };
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const { facts, reboot } = observe(ports, name, progress);
    const decision = next(facts, ports.clock.now());
    if (decision.kind === 'wait') return { requeueAt: decision.until };
    if (decision.kind === 'readLive') progress.live = await readLive(ports, name);
    else if (decision.kind === 'storeWish')
      progress.problem = reboot && (await storeWish(ports, reboot, decision.wish));
    else if (!(await write(ports, decision).catch(isGone))) progress.gone.add(decision.request.metadata.uid);
  }
  return { requeueAt: ports.clock.now() + SECOND };
}
