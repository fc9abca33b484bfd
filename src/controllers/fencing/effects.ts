import pLimit from 'p-limit';
import { nodes, pods, type VolumeAttachment, volumeAttachments } from '../../api/builtin.js';
import { levelsOf } from '../../api/fencing-spec.js';
import { FENCING_FINALIZER, FencingAnnotation, remediations } from '../../api/fencing-vocabulary.js';
import { KUBELET_LEASE_NAMESPACE } from '../../api/install.js';
import { hasPurpose } from '../../api/remediation-state.js';
import type { PinnedDevice } from '../../api/remediation-status.js';
import { type ClusterVersion, parseClusterVersion } from '../../decisions/cluster-version.js';
import type { Effect, EffectType, LeaseReading, Result, ValueOf } from '../../decisions/fencing/effects.js';
import { normal } from '../../decisions/fencing/events.js';
import type { Facts } from '../../decisions/fencing/facts.js';
import { mayStillKeep } from '../../decisions/fencing/keeping.js';
import { withLeftOff } from '../../decisions/fencing/left-off.js';
import { mayReuseName } from '../../decisions/fencing/pods.js';
import { isActive, timeOf } from '../../decisions/fencing/state.js';
import { settingsFaults } from '../../fence/spec-check.js';
import { isConflict } from '../../kube/api-error.js';
import { type Lease, leases } from '../../kube/lease.js';
import { list } from '../../kube/list.js';
import { lastWriteAt } from '../../kube/managed-fields.js';
import { updateObject, withoutFinalizer } from '../../kube/updates.js';
import { messageOf } from '../../utils/errors.js';
import { isObstacle, type Obstacle } from '../device-resolver.js';
import { releaseFence } from '../records/fences.js';
import { forceDelete, PARALLEL_REQUESTS } from './force-delete.js';
import { ChangedError } from './objects.js';
import type { Run } from './observe.js';
import type { FencingSettings } from './services.js';
import { resolverFor, traitsOf } from './sessions.js';

type Performer<T extends EffectType> = (run: Run, facts: Facts, effect: Effect<T>) => Promise<ValueOf<T>>;

const READY_STATUS = ['f:status', 'f:conditions', 'k:{"type":"Ready"}', 'f:status'];

/** Asked afresh each time, so that an upgrade of the cluster counts at once. */
async function readVersion({ services }: Run, { remediation }: Facts): Promise<ClusterVersion | undefined> {
  const wanted = remediation.spec?.remediationStrategy ?? 'ResourceDeletion';
  return wanted === 'ResourceDeletion' ? undefined : parseClusterVersion(await services.api.version());
}

const plan: Performer<'plan'> = async (run, facts) => {
  const { remediation, state } = facts;
  const { spec } = remediation;
  if (!spec) return { clusterVersion: undefined, levels: [], faults: [{ path: 'spec', message: 'is missing' }] };
  const resolver = resolverFor(run.services, remediation);
  const pinning = levelsOf(spec).map((level) =>
    Promise.all(level.map((one) => resolver.pin(one, state.nodeName ?? ''))),
  );
  const [clusterVersion, results] = await Promise.all([readVersion(run, facts), Promise.all(pinning)]);
  const obstacles = results.flat().filter((result): result is Obstacle => isObstacle(result));
  return {
    clusterVersion,
    levels: results.map((level) => level.filter((one): one is PinnedDevice => !isObstacle(one))),
    faults: [
      ...settingsFaults(spec, { clusterVersion }),
      ...obstacles.flatMap((one) => ('faults' in one ? one.faults : [])),
    ],
    wait: obstacles.find((one) => 'wait' in one)?.wait,
  };
};

const checkStart: Performer<'checkStart'> = async ({ services }, { remediation, state, node, settings }, effect) => {
  const countsFences = node !== undefined && settings.brakes.maxPerNode > 0;
  const [main, farLeases, earlierStarts] = await Promise.all([
    resolverFor(services, remediation).resolve(effect.main, state.nodeName ?? ''),
    effect.readsFarLeases ? services.farLeases.read() : [],
    countsFences ? services.recentFences.startsOfOthers(node.metadata, remediation.metadata.uid) : [],
  ]);
  return { main: isObstacle(main) ? main : traitsOf(main), farLeases, earlierStarts };
};

function watchedSilence({ watch }: FencingSettings, lease: Lease | undefined): number | undefined {
  const heartbeat = lease && watch?.heartbeatOf(lease.metadata.name);
  return heartbeat?.renewTime === lease?.spec?.renewTime ? heartbeat?.silentMs : undefined;
}

async function readLease(
  { services: { api, clock, settings }, objects }: Run,
  { state }: Facts,
): Promise<LeaseReading> {
  const askedAt = clock.monotonic();
  const name = state.nodeName ?? '';
  const [lease, node] = await Promise.all([
    api.get(leases, { namespace: KUBELET_LEASE_NAMESPACE, name }),
    objects.readNode(name),
  ]);
  const storedAt = lease && (lastWriteAt(lease.metadata) ?? Infinity);
  return {
    askedAt,
    watchedSilenceMs: watchedSilence(settings, lease),
    node,
    renewTime: lease?.spec?.renewTime,
    durationSeconds: lease?.spec?.leaseDurationSeconds,
    renewalStoredAt:
      storedAt !== undefined && storedAt > timeOf(lease?.metadata.creationTimestamp) ? storedAt : undefined,
    readyStoredAt: node && lastWriteAt(node.metadata, READY_STATUS),
  };
}

const deletePods: Performer<'deletePods'> = async ({ services, tracked, signal }, _facts, effect) => {
  const rivals = services.index.peersOf(tracked).filter((peer) => isActive(peer.state)).length;
  const errors = await forceDelete(services, effect.pods, { signal, rivals });
  const lastErrors = await forceDelete(services, effect.last ? [effect.last] : [], { signal, rivals });
  if (effect.last ?? effect.pods.some(mayReuseName)) {
    services.index.notePodDeletion(tracked.remediation, services.clock.monotonic());
  }
  return [...errors, ...lastErrors];
};

/** They cannot be listed by node, so the whole list is read only once. */
const listAttachments: Performer<'listAttachments'> = async ({ services: { api } }, { state }, { among }) => {
  if (among) {
    const found = await pLimit(PARALLEL_REQUESTS).map(among, (name) => api.get(volumeAttachments, { name }));
    return found.flatMap((attachment) => attachment?.metadata.name ?? []);
  }
  const trim = ({ metadata, spec }: VolumeAttachment): VolumeAttachment => ({ metadata, spec });
  const all = await list(api, volumeAttachments, {}, { trim });
  return all.filter(({ spec }) => spec.nodeName === state.nodeName).map(({ metadata }) => metadata.name);
};

const powerOn: Performer<'powerOn'> = async (run, facts, effect) => {
  const reports = await run.sessions.powerOn(effect);
  const isUnsure = facts.node && effect.send.length === 0 && reports.every(({ status }) => status?.power !== 'Off');
  const isDone = reports.length > 0 && reports.every(({ status }) => status?.power === 'On');
  // What the devices have said must not be lost over the Lease.
  return { reports, lease: isUnsure && !isDone ? await readLease(run, facts).catch(() => undefined) : undefined };
};

/** Whether the remediation may go. The next leader must not use a device that has switched another machine. */
async function releaseKnowledge({ services }: Run, { remediation, now }: Facts): Promise<boolean> {
  if (!(await services.machines.storeWhatItShowed(remediation)) && mayStillKeep(remediation, now)) return false;
  const { records: writer } = services.settings;
  return !writer || releaseFence({ ...services, writer }, remediation, now);
}

const removeFinalizer: Performer<'removeFinalizer'> = async (run, facts, { leftOff }) => {
  const { services, tracked, objects } = run;
  const { remediation, state, node } = facts;
  // Somebody else's finalizer may keep the object long after ours has gone.
  if (!tracked.isRemoved && !remediation.metadata.finalizers?.includes(FENCING_FINALIZER)) return undefined;
  if (!(await releaseKnowledge(run, facts))) return 'Kept';
  if (node && leftOff !== undefined) await updateObject(services.api, nodes, node, (one) => withLeftOff(one, leftOff));
  if (tracked.isRemoved) {
    services.index.remove(remediation.metadata.uid);
  } else {
    await updateObject(services.api, remediations, remediation, (one) => withoutFinalizer(one, FENCING_FINALIZER));
    objects.record(state, normal('RemoveFinalizer', 'Removed the finalizer'));
  }
  return undefined;
};

const PERFORMERS: { [T in EffectType]: Performer<T> } = {
  ...{ plan, readVersion, checkStart, readLease, deletePods, listAttachments, powerOn, removeFinalizer },
  requestHandOver: ({ services }) => {
    services.term.requestHandOver();
    return Promise.resolve(undefined);
  },
  deleteRemediation: async ({ services }, { remediation: { metadata } }) => {
    await services.api.delete(remediations, metadata, { uid: metadata.uid });
    return undefined;
  },
  start: async ({ services }, { remediation, node, settings, now }) => {
    if (node && settings.brakes.maxPerNode > 0 && !hasPurpose(remediation, 'PowerOn'))
      await services.recentFences.add(node.metadata, remediation.metadata.uid, now);
    return undefined;
  },
  openSession: ({ sessions, objects }, facts, effect) =>
    sessions.open(facts, effect, (event) => objects.record(facts.state, event)),
  readPower: ({ sessions }, facts, { why, paths }) =>
    why === 'recover' || why === 'lateOff' ? sessions.statusWithIdentity(facts, paths) : sessions.status(paths),
  fence: ({ sessions }, _facts, effect) => sessions.fence(effect),
  withdrawConfirmation: async ({ services }, { remediation: { metadata } }) => {
    const { resourceVersion } = metadata;
    const patch = { metadata: { resourceVersion, annotations: { [FencingAnnotation.confirmedOff]: null } } };
    services.remediations.remember(await services.api.patch(remediations, metadata, patch));
    return undefined;
  },
  listPods: ({ services }, { state }) =>
    list(services.api, pods, { fieldSelector: `spec.nodeName=${state.nodeName ?? ''}` }),
  findPod: async ({ services }, _facts, { pod: { namespace, name } }) => {
    const [found] = await list(services.api, pods, { namespace, fieldSelector: `metadata.name=${name}` });
    return found?.metadata.uid;
  },
  addTaints: async ({ objects, signal }, { state, remediation }) => {
    await objects.syncTaints(state, () => (signal.aborted ? undefined : remediation.metadata.uid));
    return objects.taintError;
  },
};

/** Turns an error into a result, unless it only means that the run must begin again. */
export function asResult({ services }: Run, error: unknown): { readonly error: string } {
  if (error instanceof ChangedError || isConflict(error) || services.term.signal.aborted) throw error;
  return { error: messageOf(error) };
}

export async function performEffect<T extends EffectType>(
  run: Run,
  facts: Facts,
  effect: Effect<T>,
): Promise<Result<T>> {
  try {
    return { value: await PERFORMERS[effect.type](run, facts, effect) };
  } catch (error) {
    return asResult(run, error);
  }
}
