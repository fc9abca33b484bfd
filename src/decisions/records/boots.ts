import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import type { RecordKeeping } from '../../api/record-keeping.js';
import { isUnfinished } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { toTimestamp } from '../../utils/timestamp.js';
import type { NodeFacts } from '../reboot/facts.js';
import { isInService } from '../reboot/in-service.js';
import { runningKernel } from '../reboot/kernel.js';
import { hasCome, timeOf } from '../reboot/time.js';
import { endsBoot } from './draft.js';
import { type NamedRecord, recordName, RETURN_WAIT_MS, type Subject } from './record.js';

// A boot is unordered if nothing accounts for the end of the one before it. Work and remediations may be gone before the
// node is back, so they leave a note on the boot that they are to end.

/** An order that was given up may still take effect. A node that goes down later has another reason. */
const LATE_EFFECT_MS = 10 * MINUTE;
const LOOK_AGAIN_MS = 2 * SECOND;

type Boots = Pick<RecordKeeping, 'boot' | 'lastBoot'>;
type Boot = NonNullable<Boots['boot']>;

export interface BootFacts extends NodeFacts {
  readonly dryRun: boolean;
  readonly clusterProblem?: string;
}

function workEnds(bootId: string, work: Work | undefined): boolean {
  if (!work || !endsBoot(work)) return false;
  // Whoever has the node may boot it any number of times.
  return work.maintenance ? work.step === 'Ordered' : work.bootId === bootId;
}

function fenceEnds(bootId: string, remediation: Remediation, now: number): boolean {
  const { fencing } = remediation.status ?? {};
  if (fencing?.bootId !== bootId || fencing.method === 'Fabric' || !(fencing.switched ?? fencing.fencedAt))
    return false;
  return isUnfinished(remediation) || !hasCome(fencing.finishedAt, now, LATE_EFFECT_MS);
}

/** For a remediation that is about to go. The reboot controller may never have seen it, as while its first list hangs. */
export function withFenceNoted(status: NodeRebootStatus, remediation: Remediation, now: number): NodeRebootStatus {
  const { records } = status;
  if (!records?.boot || records.boot.endOrdered || !fenceEnds(records.boot.id, remediation, now)) return status;
  return { ...status, records: { ...records, boot: { ...records.boot, endOrdered: {} } } };
}

function withOrders(boot: Boot, facts: BootFacts, after: NodeRebootStatus, now: number): Boot {
  const { status, remediations } = facts;
  const works = [status.work, after.work];
  if (works.some((work) => work?.result?.reason === 'RebootCommandFailed')) return { ...boot, endOrdered: undefined };
  const isOrdered =
    works.some((work) => workEnds(boot.id, work)) || remediations.some((each) => fenceEnds(boot.id, each, now));
  if (isOrdered) return { ...boot, endOrdered: {} };
  if (!boot.endOrdered) return boot;
  const { until = toTimestamp(now + LATE_EFFECT_MS) } = boot.endOrdered;
  return { ...boot, endOrdered: status.downSince === undefined && hasCome(until, now) ? undefined : { until } };
}

function ended({ id, kernel, endOrdered }: Boot, { status, dryRun }: BootFacts, now: number): Boots['lastBoot'] {
  const endSeenAt = toTimestamp(now);
  // In a dry run another tool does the reboots.
  return {
    id,
    kernel,
    unrecorded: endOrdered || dryRun ? undefined : { downSince: status.downSince ?? endSeenAt, endSeenAt },
  };
}

function nextBoots(facts: BootFacts, after: NodeRebootStatus, now: number): Boots {
  const { node, status, clusterProblem } = facts;
  const { boot: stored, lastBoot } = status.records ?? {};
  const id = bootIdOf(node);
  const old = stored && withOrders(stored, facts, after, now);
  // The remediation that accounts for a new boot may be one that we cannot see yet.
  const isInDoubt = old && !old.endOrdered && clusterProblem !== undefined;
  if (id === undefined || id === old?.id || isInDoubt) return { boot: old, lastBoot };
  const boot: Boot = { id, kernel: runningKernel(facts) };
  const isAway = workEnds(id, after.work) || facts.remediations.some((each) => fenceEnds(id, each, now));
  return {
    boot: isAway ? { ...boot, endOrdered: {} } : boot,
    lastBoot: old && ended(old, facts, now),
  };
}

/** The record of a boot that nobody ordered, if one is waiting. */
export function bootRecord(subject: Subject, status: NodeRebootStatus, isBack: boolean, now: number): NamedRecord[] {
  const { boot, lastBoot } = status.records ?? {};
  if (!boot || !lastBoot?.unrecorded) return [];
  const at = toTimestamp(now);
  const end = isBack
    ? ({ outcome: 'Succeeded', reason: 'Booted', message: 'The node is Ready again', backAt: at } as const)
    : ({ outcome: 'Failed', reason: 'NotReady', message: 'The node was not seen Ready in its new boot' } as const);
  const spec = {
    ...({ ...subject, type: 'UnorderedBoot', trigger: 'Unknown', policy: status.policy, ...end } as const),
    ...{ cause: 'The node rebooted without an order from rekindle', startedAt: lastBoot.unrecorded.downSince },
    ...{ bootIdBefore: lastBoot.id, bootIdAfter: boot.id, kernelBefore: lastBoot.kernel, kernelAfter: boot.kernel },
    finishedAt: at,
  };
  return [{ name: recordName(subject, `boot-${boot.id}`), spec }];
}

function bootRecordDueAt({ records }: NodeRebootStatus): number {
  return timeOf(records?.lastBoot?.unrecorded?.endSeenAt, RETURN_WAIT_MS);
}

export function hasUnnotedBoot({ node, status }: NodeFacts): boolean {
  const known = status.records?.boot?.id;
  return known !== undefined && (bootIdOf(node) ?? known) !== known;
}

/** When to look again if nothing changes. No watch tells us that a doubt about the cluster has ended. */
export function bootsChangeAt(facts: NodeFacts, now: number): number {
  return Math.max(hasUnnotedBoot(facts) ? now : bootRecordDueAt(facts.status), now + LOOK_AGAIN_MS);
}

export function trackBoots(
  subject: Subject,
  facts: BootFacts,
  after: NodeRebootStatus,
  now: number,
): { readonly boots: Boots; readonly made: NamedRecord[] } {
  const boots = nextBoots(facts, after, now);
  const overtaken =
    boots.boot?.id === facts.status.records?.boot?.id ? [] : bootRecord(subject, facts.status, false, now);
  const status = { ...after, records: boots };
  const isBack = isInService(facts) && bootIdOf(facts.node) === boots.boot?.id;
  if (!boots.lastBoot?.unrecorded || !(isBack || bootRecordDueAt(status) <= now)) return { boots, made: overtaken };
  return {
    boots: { ...boots, lastBoot: { ...boots.lastBoot, unrecorded: undefined } },
    made: [...overtaken, ...bootRecord(subject, status, isBack, now)],
  };
}
