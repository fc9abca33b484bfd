import type { Node } from '../../api/builtin.js';
import { EVICTION_TAINT, OUT_OF_SERVICE_TAINT } from '../../api/fencing-vocabulary.js';
import { isReady } from '../../api/node.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { keyOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { cappedPods } from '../records/record.js';
import { hasRebooted, hasRenewedSinceOrder, wrongMachine } from './confirming.js';
import {
  type Decision,
  deviceProblems,
  type Outcome,
  perform,
  sessionFor,
  store,
  storeIfChanged,
  usableDevices,
} from './decision.js';
import type { Effect, LeaseReading, PathStatus } from './effects.js';
import { normal, warning } from './events.js';
import type { Deletion, Facts } from './facts.js';
import { checkLease, nextReadingAt, withFailedReading } from './node-lease.js';
import { choosePods, LONGEST_CACHE_LAG_MS, mayReuseName } from './pods.js';
import { levelPaths, type State, timeOf } from './state.js';
import { hasTaint } from './taints.js';
import { oneTimeout } from './timeouts.js';
import { failed, released, withTaints } from './transitions.js';

const NO_EXECUTE_TAINTS = [EVICTION_TAINT, OUT_OF_SERVICE_TAINT];
const RETRY_MS = 2 * SECOND;
const LOOK_AGAIN_MS = 250;
const VOLUME_WAIT_MS = 30 * SECOND;
/** Even with no wait in between, as behind a slow API server, a proof is checked again after this long. */
const PROOF_LASTS_MS = MINUTE;

function hasDeletedAll({ memory: { deletion } }: Facts): boolean {
  return deletion !== undefined && deletion.retryAt === undefined;
}

/** The machine may be running again, so it gets no NoExecute taint and loses no more pods. */
function cameBack(facts: Facts, message: string): State {
  const { state, now } = facts;
  // An agent's own reboot brings the machine back by design, and its kubelet then frees the volumes itself.
  if (state.proof === 'ExitCode' && hasDeletedAll(facts)) return released(state, now);
  return failed(state, { reason: 'NodeStillRunning', message }, facts);
}

/** Undefined if the proof is fresh. During a wait the machine may have been switched on, or the node come back. */
function renewProof(facts: Facts): Decision | undefined {
  const { state, recent, monotonic, policy } = facts;
  if (monotonic - (recent.provenAt ?? -Infinity) < PROOF_LASTS_MS) return undefined;
  if (state.proof !== 'Status' || recent.isStillOff) return perform({ type: 'readLease', why: 'beforeRelease' });
  const paths = levelPaths(state);
  const priority = state.lastError ? 'Retry' : 'MachineOff';
  const session = sessionFor(facts, { purpose: 'status', paths, priority, timeoutMs: oneTimeout(policy) });
  if ('kind' in session) return session;
  return perform({ type: 'readPower', why: 'beforeRelease', paths: usableDevices(session).map(({ path }) => path) });
}

function deletePods(facts: Facts, node: Node): Decision {
  const { state, recent, now } = facts;
  if (!recent.pods) return renewProof(facts) ?? perform({ type: 'listPods' });
  return renewProof(facts) ?? perform({ type: 'deletePods', ...choosePods(recent.pods, node, state.strategy, now) });
}

/**
 * The taints make Kubernetes evict, by name, every pod that its cache shows on the node. So they come only when that
 * cache has seen our deletions. Otherwise it would evict the replacements.
 */
function addTaints(facts: Facts, { cacheLagsUntil = -Infinity, lastPod }: Deletion): Decision {
  const { now, monotonic, othersDeletedAt = -Infinity } = facts;
  const othersLagMs = othersDeletedAt + LONGEST_CACHE_LAG_MS - monotonic;
  if (othersLagMs > 0) return { kind: 'wait', until: now + othersLagMs };
  if (monotonic >= cacheLagsUntil) return renewProof(facts) ?? perform({ type: 'addTaints' });
  if (lastPod) return perform({ type: 'findPod', pod: lastPod });
  return { kind: 'wait', until: now + cacheLagsUntil - monotonic };
}

function release(facts: Facts, node: Node): Decision {
  const { state, now } = facts;
  const { deletion } = facts.memory;
  if (now < timeOf(state.retryAt)) return { kind: 'wait', until: timeOf(state.retryAt) };
  if (!deletion || now >= (deletion.retryAt ?? Infinity)) return deletePods(facts, node);
  const usesTaints = state.strategy === 'OutOfServiceTaint';
  // A pod that cannot be deleted must not keep the volumes of the others.
  if (usesTaints && !deletion.awaitsEviction && !NO_EXECUTE_TAINTS.every((taint) => hasTaint(node, taint))) {
    return addTaints(facts, deletion);
  }
  if (!hasDeletedAll(facts)) return { kind: 'wait', until: deletion.retryAt };
  if (!usesTaints) return store(released(state, now));
  const volumesDeadline = toTimestamp(now + VOLUME_WAIT_MS);
  return store({ ...state, volumesDeadline, retryAt: undefined, lastError: undefined, waiting: undefined });
}

export function whileReleasing(facts: Facts, node: Node): Decision {
  const { state, memory } = facts;
  // The machine stays off a little longer, so that it cannot mount again what is being detached from it.
  if (state.volumesDeadline) return perform({ type: 'listAttachments', among: memory.attachments });
  const isBack = state.proof !== 'Status' && (hasRebooted(facts) || (state.proof === 'Person' && isReady(node)));
  if (isBack) return store(cameBack(facts, 'The node is running again, so nothing more is released.'));
  // A person or fence-agents-remediation fenced it, so we made no plan.
  if (!state.strategy) return perform({ type: 'readVersion' });
  const keys = state.strategy === 'OutOfServiceTaint' ? NO_EXECUTE_TAINTS.map(({ key }) => key) : [];
  return (keys.length > 0 ? storeIfChanged(state, withTaints(state, ...keys)) : undefined) ?? release(facts, node);
}

/** Undefined while there is time to try again. */
function givenUp(facts: Facts, error: string): State | undefined {
  const { state, now } = facts;
  if (now < timeOf(state.releaseDeadline)) return undefined;
  const message = `The machine was fenced, but not all of its workloads could be released: ${error}`;
  return failed({ ...state, lastError: error }, { reason: 'ReleaseFailed', message }, facts);
}

export function afterErrorWhileReleasing(facts: Facts, error: string): Outcome {
  const { state, now } = facts;
  const retrying = { ...state, lastError: error, retryAt: toTimestamp(now + RETRY_MS) };
  return { state: givenUp(facts, error) ?? retrying, memory: withFailedReading(facts.memory), recent: {} };
}

export function afterStatusBeforeRelease(facts: Facts, statuses: readonly PathStatus[]): Outcome {
  if (statuses.some(({ status }) => status.power === 'On' || status.power === 'PartlyOn')) {
    const message =
      'The machine was switched on again during the release of its workloads, so nothing more is released.';
    return { state: cameBack(facts, message), recent: {} };
  }
  const [error] = [
    ...deviceProblems(facts.recent.session).map(({ problem }) => problem),
    ...statuses.flatMap(({ status }) => (status.power === 'Unknown' ? status.failure.message : [])),
    ...(statuses.length === 0 ? ['status.fencing.levels: names no device'] : []),
  ];
  if (error !== undefined) return afterErrorWhileReleasing(facts, error);
  // The device may be another machine's, which only the node can show.
  return { recent: facts.state.method === 'Fabric' ? { provenAt: facts.monotonic } : { isStillOff: true } };
}

/** A proof holds only while the node is still silent. A new leader must see that for itself. */
export function afterLeaseBeforeRelease(facts: Facts, reading: LeaseReading): Outcome {
  const { state, memory } = facts;
  const recent = { ...facts.recent, isStillOff: undefined, provenAt: facts.monotonic };
  const renewed = (): Outcome => ({
    state: facts.recent.isStillOff
      ? wrongMachine(facts)
      : cameBack(facts, 'The node has renewed its Lease again, so nothing more is released.'),
    recent: {},
  });
  if (hasRenewedSinceOrder(state, reading)) return renewed();
  if (memory.silence) {
    const { renewTime = memory.silence.renewTime } = reading;
    return renewTime === memory.silence.renewTime ? { recent } : renewed();
  }
  const { result, heartbeat, history: lease } = checkLease(state.heartbeat, reading, facts);
  if (result === 'renewed') return renewed();
  if (result === 'silent') {
    const silence = { renewTime: lease.renewTime };
    return { state: { ...state, heartbeat: undefined }, memory: { ...memory, lease, silence }, recent };
  }
  const isRestarted = memory.lease !== undefined && heartbeat?.quietUntil !== state.heartbeat?.quietUntil;
  const ended = isRestarted
    ? givenUp(facts, "rekindle could not read the node's Lease for long enough to see it miss a renewal")
    : undefined;
  if (ended) return { state: ended };
  return { state: { ...state, heartbeat }, memory: { ...memory, lease }, waitUntil: nextReadingAt(lease, facts) };
}

function cacheLag({ memory, monotonic }: Facts, { pods, last }: Effect<'deletePods'>, errors: number): Deletion {
  const sent = last ? [...pods, last] : pods;
  const { cacheLagsUntil, lastPod, failures: failedBefore = 0 } = memory.deletion ?? {};
  const failures = errors > 0 && sent.some(mayReuseName) ? errors : undefined;
  // Pods that fail again and again must not put the taints off for ever.
  const mayBeReplaced = sent.some(mayReuseName) && (errors < sent.length || failedBefore === 0);
  const wentUnseen = sent.length < failedBefore || memory.inheritedRelease;
  if (!mayBeReplaced && !wentUnseen) return { cacheLagsUntil, lastPod, failures };
  const witness = last && { namespace: last.metadata.namespace, name: last.metadata.name, uid: last.metadata.uid };
  return { cacheLagsUntil: monotonic + LONGEST_CACHE_LAG_MS, lastPod: witness, failures };
}

/** A later round finds the same pods again, or those that had to wait. */
function withPods(state: State, { pods, last }: Effect<'deletePods'>): State {
  const sent = (last ? [...pods, last] : pods).map(({ metadata }) => keyOf(metadata));
  const names = [...new Set([...(state.pods?.names ?? []), ...sent])];
  const isWhole = state.pods?.total === state.pods?.names.length;
  return { ...state, pods: cappedPods(names, isWhole ? names.length : Math.max(state.pods?.total ?? 0, sent.length)) };
}

export function afterDeletion(before: Facts, effect: Effect<'deletePods'>, errors: readonly string[]): Outcome {
  const facts = { ...before, state: withPods(before.state, effect) };
  const { state, now } = facts;
  const { awaitsEviction } = effect;
  const count = effect.pods.length + Number(effect.last !== undefined);
  const error = errors.length > 0 ? shortList(errors, 1) : undefined;
  const message =
    "Waiting for Kubernetes to finish evicting the node's pods. If rekindle deleted them now, Kubernetes would evict their replacements.";
  const problem = error ?? (awaitsEviction ? message : undefined);
  const retryAt = problem === undefined ? undefined : now + RETRY_MS;
  const deletion = { ...cacheLag(facts, effect, errors.length), retryAt, awaitsEviction };
  const waiting = awaitsEviction ? ({ reason: 'EvictionInProgress', message } as const) : undefined;
  return {
    state: (problem === undefined ? undefined : givenUp(facts, problem)) ?? {
      ...state,
      ...{ lastError: error, waiting, retryAt: undefined },
    },
    memory: { ...facts.memory, deletion, inheritedRelease: undefined },
    recent: { ...facts.recent, pods: undefined },
    events:
      count > 0 || !awaitsEviction
        ? [normal('DeleteResources', `Force-deleting the pods of the fenced node: ${count}`, 'node')]
        : [],
  };
}

export function afterFindPod({ memory, now }: Facts, _effect: Effect<'findPod'>, uid: string | undefined): Outcome {
  if (uid === undefined || uid === memory.deletion?.lastPod?.uid) return { waitUntil: now + LOOK_AGAIN_MS };
  return { memory: { ...memory, deletion: { ...memory.deletion, cacheLagsUntil: undefined, lastPod: undefined } } };
}

export function afterAttachments(facts: Facts, remaining: readonly string[], error?: string): Outcome {
  const { state, now } = facts;
  const deadline = timeOf(state.volumesDeadline);
  if (remaining.length === 0 && error === undefined) return { state: released(state, now) };
  if (now < deadline) {
    const memory = error === undefined ? { ...facts.memory, attachments: remaining } : undefined;
    return { memory, waitUntil: Math.min(now + (error === undefined ? LOOK_AGAIN_MS : RETRY_MS), deadline) };
  }
  const which = error === undefined ? shortList(remaining) : `unknown (${error})`;
  const event = warning(
    'VolumesStillAttached',
    `No longer waiting for the volumes to be detached. VolumeAttachments left: ${which}`,
  );
  return { state: released(state, now), events: [event] };
}
