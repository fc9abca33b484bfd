import type { HealthPolicy } from '../../api/health-policy.js';
import { isInMaintenance } from '../../api/maintenance-state.js';
import type { NodeReboot, NodeRebootSpec } from '../../api/node-reboot.js';
import { isPaused } from '../../api/policy-state.js';
import type { RebootPolicy } from '../../api/reboot-policy.js';
import { PAUSED_ANNOTATION, RESUME_ANNOTATION } from '../../api/reboot-vocabulary.js';
import { holdTerms, withoutHold } from '../../decisions/reboot/hold.js';
import { awaitsRelease } from '../../insight/health.js';
import { isOrderClaimed, stoppagesOf } from '../../insight/work-state.js';
import { SECOND } from '../../utils/duration.js';
import type { KubeObject } from '../../utils/kube-object.js';
import { sameJson } from '../../utils/merge-patch.js';
import { parseTimestamp, toSecondTimestamp, toTimestamp } from '../../utils/timestamp.js';
import type { Edit } from '../cluster/outcomes.js';
import type { CommandWriter } from '../cluster/session.js';

interface HoldTerms {
  readonly reason?: string;
  readonly until?: number;
}

/** Somebody else may count on the hold that is there, so it only ever gets longer. */
function withHold(spec: NodeRebootSpec = {}, { reason, until = Infinity }: HoldTerms): NodeRebootSpec {
  const old = spec.hold ? spec : undefined;
  const isKept = old && (parseTimestamp(old.holdUntil) ?? Infinity) >= until;
  const end = until === Infinity ? undefined : toSecondTimestamp(until + SECOND - 1);
  return { ...spec, hold: true, holdReason: reason ?? old?.holdReason, holdUntil: isKept ? old.holdUntil : end };
}

function effectOfHold(record: NodeReboot): string {
  const { work } = record.status ?? {};
  if (work?.maintenance && work.claimed) return '; its maintenance goes on';
  if (isOrderClaimed(record)) return ', but too late for the work in hand: its agent has taken the order';
  return work ? '; the work on it is being undone' : '';
}

export function hold(record: NodeReboot, wanted: HoldTerms = {}): Edit<NodeReboot> {
  const spec = withHold(record.spec, wanted);
  const terms = holdTerms(spec);
  const held = terms === undefined ? 'held' : `held (${terms})`;
  const isLonger = wanted.until !== undefined && (parseTimestamp(spec.holdUntil) ?? Infinity) > wanted.until + SECOND;
  const note = isLonger ? '; to shorten a hold, release it first' : '';
  if (sameJson(spec, record.spec)) return { result: 'Unchanged', message: `already ${held}${note}` };
  return { result: 'Done', message: `${held}${effectOfHold(record)}${note}`, object: { ...record, spec } };
}

export function release(record: NodeReboot, id: string): Edit<NodeReboot> {
  const { spec, status } = record;
  const isGivenUp = awaitsRelease(status?.health);
  if (!spec?.hold && !isGivenUp) return { result: 'Unchanged', message: 'not held' };
  const object = { ...record, spec: { ...withoutHold(spec), release: isGivenUp ? id : spec?.release } };
  return { result: 'Done', message: isGivenUp ? 'released; its repairs are forgotten' : 'released', object };
}

export function unlock(record: NodeReboot, now: number): Edit<NodeReboot> {
  const { work, downSince, failure, returnedAt } = record.status ?? {};
  if (isInMaintenance(work)) {
    const message = 'it is in maintenance. To end that, delete its MaintenanceRequests';
    return { result: 'Failed', message };
  }
  // This machine's clock may be behind the controller's, and the unlock must come after what it is meant for.
  const known = [work?.startedAt, work?.handedBackAt, downSince, failure?.at, returnedAt].map(
    (time) => (parseTimestamp(time) ?? 0) + 1,
  );
  const effects = [
    work ? 'the work on it is abandoned' : failure && 'its failure is forgotten',
    downSince && 'its outage no longer counts',
  ].filter(Boolean);
  const noEffect = 'it is neither being worked on nor down. If it has just died, unlock it again when it is not Ready';
  return {
    result: 'Done',
    message: `unlocked; ${effects.join(', and ') || noEffect}`,
    object: { ...record, spec: { ...record.spec, unlockedAt: toTimestamp(Math.max(now, ...known)) } },
  };
}

function annotated<P extends KubeObject>(policy: P, changes: Readonly<Record<string, string | undefined>>): P {
  const entries = Object.entries({ ...policy.metadata.annotations, ...changes });
  const annotations = Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
  return { ...policy, metadata: { ...policy.metadata, annotations } };
}

function hasPauseAnnotation(policy: KubeObject): boolean {
  return isPaused({ metadata: policy.metadata });
}

export function pause(policy: RebootPolicy): Edit<RebootPolicy> {
  if (hasPauseAnnotation(policy)) return { result: 'Unchanged', message: 'already paused' };
  const message = policy.status?.inProgress ? 'paused; drains are undone, and reboots that have begun go on' : 'paused';
  return { result: 'Done', message, object: annotated(policy, { [PAUSED_ANNOTATION]: 'true' }) };
}

const STILL_PAUSED = 'still paused by spec.paused. Change that in its manifest, or run:';

function unpause(kind: string, { metadata }: KubeObject, command: CommandWriter): string {
  return command('kubectl', 'patch', kind, metadata.name, '--type=merge', '-p', '{"spec":{"paused":false}}');
}

export function resume(policy: RebootPolicy, id: string, command: CommandWriter): Edit<RebootPolicy> {
  const halted = stoppagesOf(policy).includes('Halted');
  const paused = hasPauseAnnotation(policy);
  // The end of a mere pause must not forget the failures that count towards a halt.
  const changes = { ...(paused && { [PAUSED_ANNOTATION]: undefined }), ...(halted && { [RESUME_ANNOTATION]: id }) };
  const object = paused || halted ? annotated(policy, changes) : undefined;
  if (policy.spec?.paused) {
    const message = `${halted ? 'no longer halted, but ' : ''}${STILL_PAUSED}`;
    return { result: 'Failed', message, next: unpause('rebootpolicy', policy, command), object };
  }
  if (!object) return { result: 'Unchanged', message: 'neither paused nor halted' };
  return { result: 'Done', message: halted ? 'resumed; its failures are forgotten' : 'resumed', object };
}

export function pauseHealth(policy: HealthPolicy): Edit<HealthPolicy> {
  if (hasPauseAnnotation(policy)) return { result: 'Unchanged', message: 'already paused' };
  const object = annotated(policy, { [PAUSED_ANNOTATION]: 'true' });
  return { result: 'Done', message: 'paused; no node is fenced or repaired, but what has begun goes on', object };
}

export function resumeHealth(policy: HealthPolicy, command: CommandWriter): Edit<HealthPolicy> {
  const object = hasPauseAnnotation(policy) ? annotated(policy, { [PAUSED_ANNOTATION]: undefined }) : undefined;
  if (policy.spec?.paused)
    return { result: 'Failed', message: STILL_PAUSED, next: unpause('healthpolicy', policy, command), object };
  return object ? { result: 'Done', message: 'resumed', object } : { result: 'Unchanged', message: 'not paused' };
}
