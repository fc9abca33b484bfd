import { FencingAnnotation, remediations } from '../../api/fencing-vocabulary.js';
import { isReady, readyCondition } from '../../api/node.js';
import { weighConfirmation as weigh } from '../../decisions/fencing/confirmation.js';
import { afterPulse, type Pulse } from '../../decisions/fencing/heartbeat.js';
import { timeOf } from '../../decisions/fencing/state.js';
import { leases } from '../../kube/lease.js';
import { SECOND } from '../../utils/duration.js';
import type { Pass } from './pass.js';
import type { TaskResult } from './start.js';

export const LISTEN_EVERY_MS = 2 * SECOND;
const LONGEST_GAP_MS = 8 * SECOND;

export async function takePulse(pass: Pass): Promise<Pulse> {
  const { entry } = pass;
  const { api, clock } = pass.services;
  const { heardAt = -Infinity } = entry;
  entry.heardAt = undefined;
  const askedAt = clock.now();
  const ref = { namespace: 'kube-node-lease', name: pass.nodeName };
  const [lease] = await Promise.all([api.get(leases, ref), pass.refreshNode()]);
  const { renewTime, leaseDurationSeconds } = lease?.spec ?? {};
  entry.heardAt = clock.monotonic();
  const followsGap = entry.heardAt - heardAt > LONGEST_GAP_MS;
  return {
    askedAt,
    renewTime,
    leaseDurationSeconds,
    followsGap,
    isReady: pass.node !== undefined && isReady(pass.node),
    reportsTrouble: pass.node !== undefined && readyCondition(pass.node)?.status === 'False',
  };
}

export async function listen(pass: Pass): Promise<TaskResult> {
  const pulse = await takePulse(pass);
  pass.state = afterPulse(pass.state, pulse, pass.moment);
  if (pass.state.phase !== 'Confirming') return undefined;
  pass.doubtOff();
  return { requeueAt: Math.min(pass.moment.now + LISTEN_EVERY_MS, timeOf(pass.state.heartbeat?.quietUntil)) };
}

export async function weighConfirmation(pass: Pass): Promise<TaskResult> {
  const pulse = await takePulse(pass);
  // Another remediation may be switching the machine on at this very moment.
  if (!pass.node || pass.facts.peers.some(({ isClaimed }) => isClaimed)) return {};
  pass.state = weigh(pass.state, pulse, pass.moment);
  pass.hasWeighed = true;
  if (pass.state.verdict?.reason !== 'NodeStillRunning') return undefined;
  await pass.commit();
  const metadata = {
    annotations: { [FencingAnnotation.confirmedOff]: null },
    resourceVersion: pass.remediation.metadata.resourceVersion,
  };
  pass.services.remediations.remember(
    await pass.services.api.patch(remediations, pass.remediation.metadata, { metadata }),
  );
  return {};
}
