import { deployments, type Pod, pods } from '../../api/builtin.js';
import { CONTROLLER_NAME, LEADER_LEASE } from '../../api/install.js';
import { isFinished } from '../../api/pod.js';
import { CONTROLLER_POD_LABELS } from '../../api/reboot-vocabulary.js';
import type { KubeApi } from '../../kube/api.js';
import { type Lease, leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { Session } from '../cluster/session.js';

const POLL_MS = 300;
/** A leader stops work before its Lease runs out, and no sane Lease is longer. */
const MAX_LEASE_SECONDS = 300;
const STOP_TIMEOUT_MS = 90 * SECOND;

/** In every namespace, so that a wrong `--namespace` cannot hide a controller. */
export function allLeaderLeases(api: KubeApi): Promise<Lease[]> {
  return list(api, leases, { fieldSelector: `metadata.name=${LEADER_LEASE}` });
}

async function livePods({ api, clock }: Session): Promise<Pod[]> {
  const labelSelector = Object.entries(CONTROLLER_POD_LABELS)
    .map((pair) => pair.join('='))
    .join(',');
  // A pod on a dead node never goes, so it counts only until the end of its grace period.
  return (await list(api, pods, { labelSelector })).filter(
    (pod) => !isFinished(pod) && (parseTimestamp(pod.metadata.deletionTimestamp) ?? Infinity) > clock.now(),
  );
}

/** Judged by watching for a renewal, because this machine's clock may differ from the leader's. */
async function renewedLease({ api, clock, signal, aside }: Session): Promise<Lease | undefined> {
  const held = async (): Promise<Lease[]> => (await allLeaderLeases(api)).filter(({ spec }) => spec?.holderIdentity);
  const first = await held();
  if (first.length === 0) return undefined;
  const seconds = Math.min(Math.max(...first.map(({ spec }) => spec?.leaseDurationSeconds ?? 0)), MAX_LEASE_SECONDS);
  aside.print([[`Watching the leader Lease for up to ${seconds} s ...`]]);
  const seen = new Set(first.map(({ spec }) => spec?.renewTime));
  for (const end = clock.monotonic() + seconds * SECOND; clock.monotonic() < end;) {
    await sleep(clock, POLL_MS, signal);
    signal.throwIfAborted();
    const renewed = (await held()).find(({ spec }) => !seen.has(spec?.renewTime));
    if (renewed) return renewed;
  }
  return undefined;
}

/** What shows that a controller is running, or is about to. */
export async function signOfController(session: Session): Promise<string | undefined> {
  const running = await livePods(session);
  if (running.length > 0) return `pod ${shortList(running.map(({ metadata }) => keyOf(metadata)))}`;
  const lease = await renewedLease(session);
  return lease && `Lease ${keyOf(lease.metadata)} is being renewed`;
}

/** Scales the Deployment to 0 for `work`, and back if that fails: a machine may be waiting to be switched on. */
export async function withControllerStopped(
  session: Session,
  namespace: string,
  work: () => Promise<boolean>,
): Promise<void> {
  const { api, clock, signal, aside } = session;
  const ref = { namespace, name: CONTROLLER_NAME };
  const deployment = await api.get(deployments, ref);
  const replicas = deployment?.spec?.replicas ?? 0;
  const scale = async (count: number): Promise<void> => {
    if (replicas === 0) return;
    aside.print([[`Scaling Deployment ${keyOf(ref)} to ${count} ...`]]);
    await api.patch(deployments, ref, { spec: { replicas: count } });
  };
  let finished = false;
  try {
    await scale(0);
    const end = clock.monotonic() + (deployment ? STOP_TIMEOUT_MS : 0);
    while (clock.monotonic() < end && (await livePods(session)).length > 0) {
      await sleep(clock, POLL_MS, signal);
      signal.throwIfAborted();
    }
    finished = await work();
  } finally {
    if (!finished) await scale(replicas);
  }
}
