import { deployments, type Pod, pods } from '../../api/builtin.js';
import { CONTROLLER_NAME, LEADER_LEASE } from '../../api/install.js';
import { isFinished } from '../../api/pod.js';
import { CONTROLLER_POD_LABELS } from '../../api/reboot-vocabulary.js';
import { scaleBackArgs, SCALED_FROM_ANNOTATION, scaledFrom } from '../../api/scaled-from.js';
import type { KubeApi } from '../../kube/api.js';
import { type Lease, leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { sleep } from '../../utils/clock.js';
import { SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import type { MergePatch } from '../../utils/merge-patch.js';
import { shortList } from '../../utils/text.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import type { Session } from '../cluster/session.js';
import { warn } from '../output.js';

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

async function untilPodsAreGone(session: Session): Promise<void> {
  const { clock, signal } = session;
  const end = clock.monotonic() + STOP_TIMEOUT_MS;
  while (clock.monotonic() < end && (await livePods(session)).length > 0) {
    await sleep(clock, POLL_MS, signal);
    signal.throwIfAborted();
  }
}

interface Steps {
  /** Runs while the controller is still at work, and throws to refuse. */
  readonly check: () => Promise<unknown>;
  /** Gives whether it succeeded. */
  readonly work: () => Promise<boolean>;
}

/**
 * Scales the Deployment to 0 for `work`, and back if that fails: a machine may be waiting to be switched on. The write
 * that scales it also records its replicas, so that the next run can scale it back if this one is killed.
 */
export async function withControllerStopped(session: Session, namespace: string, steps: Steps): Promise<void> {
  const { api, signal, aside } = session;
  const ref = { namespace, name: CONTROLLER_NAME };
  const deployment = await api.get(deployments, ref);
  const leftByEarlierRun = scaledFrom(deployment);
  const replicas = leftByEarlierRun ?? deployment?.spec?.replicas ?? 0;
  const note = (value: string | null): MergePatch => ({ annotations: { [SCALED_FROM_ANNOTATION]: value } });
  const scale = async (count: number): Promise<void> => {
    aside.print([[`Scaling Deployment ${keyOf(ref)} to ${count} ...`]]);
    const metadata = note(count === 0 ? String(replicas) : null);
    await api.patch(deployments, ref, { metadata, spec: { replicas: count } });
  };
  let mustScaleBack = leftByEarlierRun !== undefined;
  try {
    await steps.check();
    signal.throwIfAborted();
    // Set first, because a write whose reply is lost may have been stored.
    mustScaleBack = replicas > 0;
    if (mustScaleBack) await scale(0);
    if (deployment) await untilPodsAreGone(session);
    if (!(await steps.work())) return;
    mustScaleBack = false;
    if (replicas > 0) await api.patch(deployments, ref, { metadata: note(null) });
  } finally {
    // A warning, so that it does not take the place of the error that ended the cleanup.
    if (mustScaleBack) {
      await scale(replicas).catch((error: unknown) =>
        warn(
          `cannot scale the controller back: ${messageOf(error)}. While it is stopped, nothing is fenced or switched ` +
            `on. Run: ${session.command('kubectl', ...scaleBackArgs(namespace, replicas))}`,
        ),
      );
    }
  }
}
