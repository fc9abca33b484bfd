import type { HistoryEntry } from '../../api/node-reboot.js';
import type { RebootPolicy, RebootPolicyStatus } from '../../api/reboot-policy.js';
import { rebootPolicies } from '../../api/reboot-resources.js';
import { currentTally, withOutcome } from '../../decisions/reboot/failures.js';
import { haltMessage, nextPolicyStatus } from '../../decisions/reboot/policy-status.js';
import { nextSetback } from '../../decisions/reboot/stages/canaries.js';
import { windowChangesAt } from '../../decisions/reboot/wake.js';
import { updateStatus } from '../../kube/updates.js';
import type { Result } from '../../kube/work-queue.js';
import type { Ports } from './ports.js';

async function write({ api, view, events }: Ports, object: RebootPolicy, status: RebootPolicyStatus): Promise<void> {
  view.policyObjects.remember(await updateStatus(api, rebootPolicies, object, status));
  if (status.haltedAt === undefined || object.status?.haltedAt !== undefined) return;
  const message = haltMessage(object.metadata.name, status);
  events.record(rebootPolicies, object, { type: 'Warning', reason: 'Halted', message });
}

/** Call it before the node's own status is written: that may free its slot, and the halt must be there first. */
export async function recordOutcome(ports: Ports, node: string, entry: HistoryEntry): Promise<void> {
  const { view, clock } = ports;
  const policy = view.policies.get(entry.policy);
  const object = policy && view.policyObjects.get(policy.name);
  if (!policy || !object) return;
  const { maxFailures } = policy.spec;
  const tally = withOutcome(currentTally(object, maxFailures, clock.now()), node, entry, maxFailures);
  await write(ports, object, { ...object.status, ...tally });
}

export async function reconcilePolicy(ports: Ports, name: string): Promise<Result> {
  const object = ports.view.policyObjects.get(name);
  const policy = ports.view.policies.get(name);
  if (!object || !policy) return {};
  const now = ports.clock.now();
  const cluster = { fleet: ports.index.all(), policies: ports.view.policies.all };
  const setback = nextSetback(object.status?.setback, ports.stageIndex.stages().get(name), now);
  await write(ports, object, { ...nextPolicyStatus(object, policy, cluster, now), setback });
  return { requeueAt: Math.min(windowChangesAt(policy, now), ports.index.wakeAt) };
}
