import pLimit from 'p-limit';
import { pods, type VolumeAttachment, volumeAttachments } from '../../api/builtin.js';
import { normal, warning } from '../../decisions/fencing/events.js';
import { isActive, timeOf } from '../../decisions/fencing/state.js';
import { mustRelease } from '../../decisions/fencing/taints.js';
import { podsDeleted, released, releaseFailed } from '../../decisions/fencing/transitions.js';
import { ApiError } from '../../kube/api-error.js';
import { list } from '../../kube/list.js';
import { messageOf } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import { forceDelete, PARALLEL_REQUESTS } from './force-delete.js';
import type { Pass } from './pass.js';
import type { TaskResult } from './start.js';

const VOLUME_POLL_MS = 250;

async function releasePods(pass: Pass): Promise<string[]> {
  const { services, state, signal, remediation } = pass;
  const [found] = await Promise.all([
    list(services.api, pods, { fieldSelector: `spec.nodeName=${pass.nodeName}` }),
    pass.syncTaints(() => (signal.aborted ? undefined : remediation.metadata.uid)),
  ]);
  if (!pass.node || signal.aborted) return [];
  const doomed = found.filter((pod) => mustRelease(pod, state.strategy));
  const rivals = services.ledger.peersOf(pass.entry).filter((peer) => isActive(peer.state)).length;
  const errors = await forceDelete(services, doomed, { signal, rivals });
  pass.record(normal('DeleteResources', `Force-deleting the pods of the fenced node: ${doomed.length}`, 'node'));
  const lacksTaints = state.strategy === 'OutOfServiceTaint' ? pass.taintProblem : undefined;
  return lacksTaints === undefined ? errors : [lacksTaints, ...errors];
}

export async function release(pass: Pass): Promise<TaskResult> {
  const errors = await releasePods(pass).catch((error: unknown) => {
    // A refusal may never end, and must not keep the machine off for ever.
    if (error instanceof ApiError) return [error.message];
    throw error;
  });
  if (pass.signal.aborted) return {};
  if (!pass.node) return undefined;
  if (errors.length === 0) {
    pass.state = podsDeleted(pass.state, pass.moment.now);
  } else {
    pass.entry.seenOffAt = undefined;
    pass.state = releaseFailed(pass.state, shortList(errors, 1), pass.moment);
  }
  return undefined;
}

/** They cannot be listed by node, so the whole list is read only once. */
async function remainingAttachments({ services: { api }, entry, nodeName }: Pass): Promise<string[]> {
  if (entry.attachments) {
    const found = await pLimit(PARALLEL_REQUESTS).map(entry.attachments, (name) =>
      api.get(volumeAttachments, { name }),
    );
    return found.flatMap((attachment) => attachment?.metadata.name ?? []);
  }
  const trim = ({ metadata, spec }: VolumeAttachment): VolumeAttachment => ({ metadata, spec });
  const all = await list(api, volumeAttachments, {}, { trim });
  return all.filter(({ spec }) => spec.nodeName === nodeName).map(({ metadata }) => metadata.name);
}

/** The machine stays off a little longer, so that it cannot mount again what is being detached from it. */
export async function awaitVolumes(pass: Pass): Promise<TaskResult> {
  const deadline = timeOf(pass.state.volumesDeadline);
  const remaining = await remainingAttachments(pass).catch((error: unknown) => {
    if (pass.moment.now < deadline) throw error;
    return [`unknown (${messageOf(error)})`];
  });
  pass.entry.attachments = remaining;
  const { now } = pass.moment;
  if (remaining.length > 0 && now < deadline) return { requeueAt: Math.min(now + VOLUME_POLL_MS, deadline) };
  if (remaining.length > 0) {
    pass.record(warning('VolumesStillAttached', `No longer waiting for the VolumeAttachments ${shortList(remaining)}`));
  }
  pass.state = released(pass.state, now);
  return undefined;
}
