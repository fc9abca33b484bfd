import type { NodeReboot } from '../api/node-reboot.js';
import type { RebootPolicy } from '../api/reboot-policy.js';
import type { WaitReason } from '../api/reboot-vocabulary.js';
import { compilePolicy, type CompiledPolicy } from '../decisions/reboot/policy.js';
import { missingPolicy } from '../decisions/reboot/stages/canaries.js';
import { byStage, unknownLinks } from '../decisions/reboot/stages/links.js';
import { isPromoted } from '../decisions/reboot/stages/own-need.js';
import { timeOf } from '../decisions/reboot/time.js';
import { shortList } from '../utils/text.js';
import { age, compareNames, roughly } from './wording.js';

/** The gravest first. */
const REASONS: readonly string[] = ['StageBlocked', 'Stage', 'Soak'] satisfies WaitReason[];

/** A policy with `after`. It is what `-o json` prints, so its fields are public. */
export interface StageSummary {
  readonly policy: string;
  readonly after: readonly { readonly policy: string; readonly soak: string }[];
  /** The nodes that wait for their canaries. */
  readonly waiting: number;
  readonly promoted: number;
  /** The gravest reason why they wait. */
  readonly cause?: { readonly reason: string; readonly message: string };
  /** When the first of them is free to go, if only time is missing. */
  readonly soakEndsAt?: string;
}

export function afterText(after: StageSummary['after']): string {
  return after.map(({ policy, soak }) => `${policy} (soak ${soak})`).join(', ');
}

function stageSummary(
  policy: CompiledPolicy,
  all: readonly CompiledPolicy[],
  records: readonly NodeReboot[],
): StageSummary {
  const members = records.filter(({ status }) => status?.policy === policy.name);
  const waits = members
    .map(({ status }) => status?.waitingFor?.filter(({ reason }) => REASONS.includes(reason)) ?? [])
    .filter((causes) => causes.length > 0);
  const missing = unknownLinks(policy, all).map((link) => ({
    reason: 'StageBlocked',
    message: missingPolicy(link.policy),
  }));
  const causes = [...missing, ...waits.flat()];
  return {
    policy: policy.name,
    after: policy.spec.after ?? [],
    waiting: waits.length,
    promoted: members.filter(isPromoted).length,
    cause: REASONS.map((wanted) => causes.find(({ reason }) => reason === wanted)).find(Boolean),
    soakEndsAt: members.flatMap(({ status }) => status?.stage?.soakEndsAt ?? []).sort()[0],
  };
}

/** In the order in which a patch passes through them. */
export function stageSummaries(objects: readonly RebootPolicy[], records: readonly NodeReboot[]): StageSummary[] {
  if (!objects.some(({ spec }) => spec?.after?.length)) return [];
  const policies = objects.map(compilePolicy).sort((a, b) => compareNames(a.name, b.name));
  const later = policies.filter(({ after }) => after.length > 0).sort(byStage(policies));
  return later.map((policy) => stageSummary(policy, policies, records));
}

export function stageWarnings(stages: readonly StageSummary[]): string[] {
  return stages.flatMap(({ policy, cause }) =>
    cause?.reason === 'StageBlocked' ? `Policy ${policy} is held up by an earlier stage. ${cause.message}.` : [],
  );
}

/** Where a node stands behind its canaries. */
export function stageOutlook(record: NodeReboot, policy: RebootPolicy | undefined, now: number): string | undefined {
  const after = policy && compilePolicy(policy).spec.after;
  if (!after?.length) return undefined;
  if (isPromoted(record)) return `${afterText(after)}. It is promoted, and need not wait`;
  const endsInMs = timeOf(record.status?.stage?.soakEndsAt ?? now) - now;
  return `${afterText(after)}${endsInMs > 0 ? `. The soak ends in ${roughly(endsInMs)}` : ''}`;
}

/** What a canary means to the policies behind it. */
export function canaryOutlook(
  { status }: NodeReboot,
  objects: readonly RebootPolicy[],
  now: number,
): string | undefined {
  const followers = objects.filter(({ spec }) => spec?.after?.some(({ policy }) => policy === status?.policy));
  if (!status?.soak || followers.length === 0) return undefined;
  const { dueSince, finished, setback, failed } = status.soak;
  const doneAt = finished?.at(-1)?.at;
  const isSetBack = setback && timeOf(setback.at) >= timeOf(doneAt ?? 0);
  const [state] = [
    failed && `It has not had a clean reboot since it failed (${failed})`,
    status.downSince && 'It is down',
    dueSince && 'It has yet to finish',
    isSetBack && `Its soak began again ${age(setback.at, now)} ago, because it ${setback.message}`,
    doneAt && `Its soak began ${age(doneAt, now)} ago`,
  ].filter(Boolean);
  return [`for policy ${shortList(followers.map(({ metadata }) => metadata.name))}`, ...(state ? [state] : [])].join(
    '. ',
  );
}
