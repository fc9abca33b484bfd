import type { MaintenanceRequest } from '../../api/maintenance-request.js';
import type { NodeRebootStatus, Work } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import type { RecordDraft } from '../../api/record-keeping.js';
import type { Override } from '../../api/record-terms.js';
import { keyOf, type ObjectMeta } from '../../utils/kube-object.js';
import { podsToLeave } from '../reboot/drain.js';
import { isPatchWork, pendingRequest, reboots } from '../reboot/due-work.js';
import type { DrainFacts, StartFacts } from '../reboot/facts.js';
import { DEFAULT_POLICY } from '../reboot/policy.js';
import { isPromoted } from '../reboot/stages/own-need.js';
import { isAtOrAfter } from '../reboot/work/steps.js';
import { claimed, distinct, managersOf, policyAsker } from './askers.js';
import { confirmers, fenceDetails, fenceId, hasBegun, isFenceOfWork } from './fence-record.js';
import { cappedPods, shortText, unlessEmpty } from './record.js';

// What a record says is noted while the work goes on: by its end, the requests and the pods are gone.

const MAX_REQUESTS = 10;

export interface DraftFacts extends StartFacts, DrainFacts {
  /** Those of the NodeReboot. */
  readonly managedFields?: ObjectMeta['managedFields'];
  /** The oldest of the node's open MaintenanceRequests. */
  readonly requests?: readonly MaintenanceRequest[];
}

type Origin = Pick<RecordDraft, 'trigger' | 'askedBy' | 'requests' | 'overrides'>;

function overridesOf({ ignoreSchedule, force }: { ignoreSchedule?: boolean; force?: boolean } = {}): Override[] {
  return [...(ignoreSchedule ? ['IgnoreSchedule' as const] : []), ...(force ? ['Force' as const] : [])];
}

export function union<T>(old: readonly T[] = [], added: readonly T[] = []): T[] | undefined {
  return unlessEmpty([...new Set([...old, ...added])]);
}

/** Requests come and go during one maintenance. */
function maintenanceOrigin(
  { status: { maintenance }, requests = [] }: DraftFacts,
  old: RecordDraft | undefined,
): Origin {
  const askers = [
    ...requests.flatMap(({ spec }) => claimed('Requester', spec.requester)),
    ...requests.flatMap(({ metadata }) => managersOf(metadata, 'nodeName')),
  ];
  return {
    trigger: 'Request',
    askedBy: unlessEmpty(distinct([...(old?.askedBy ?? []), ...askers])),
    requests: union(old?.requests, maintenance?.requests)?.slice(0, MAX_REQUESTS),
    overrides: union(old?.overrides, overridesOf(maintenance)),
  };
}

function requestOrigin(facts: DraftFacts, field: 'request' | 'drill'): Origin {
  const request = facts.spec[field];
  return {
    trigger: field === 'drill' ? 'Drill' : 'Request',
    askedBy: unlessEmpty(distinct([...claimed('Requester', request?.requester), ...managersOf(facts, field)])),
    requests: request && [shortText(request.id)],
    overrides: union<Override>(overridesOf(request), facts.status.stage ? ['IgnoreStages'] : []),
  };
}

function dueOrigin(facts: DraftFacts, work: Work): Origin {
  const askedBy = unlessEmpty(policyAsker('RebootPolicy', work.policy));
  return { trigger: 'Due', askedBy, overrides: isPromoted(facts) ? ['Promotion'] : undefined };
}

function plannedOrigin(facts: DraftFacts, work: Work): Origin {
  const { spec, status } = facts;
  if (work.drill) return requestOrigin(facts, 'drill');
  if (work.repair) {
    const askedBy = unlessEmpty(policyAsker('HealthPolicy', status.health?.policy));
    return { trigger: 'Repair', askedBy, overrides: unlessEmpty(overridesOf(status.health?.repair)) };
  }
  const requestId = work.orderedAt === undefined ? pendingRequest(facts)?.id : work.requestId;
  if (requestId === undefined) return dueOrigin(facts, work);
  return requestId === spec.request?.id ? requestOrigin(facts, 'request') : { trigger: 'Request' };
}

/** Until the order, a request may still come, change or be cancelled. */
function withOrigin(facts: DraftFacts, work: Work, old: RecordDraft | undefined): RecordDraft {
  const stored = facts.status.work;
  const isSettled = old && (work.result !== undefined || (stored && isAtOrAfter(stored, 'Ordered')));
  if (work.maintenance) return { ...old, workId: work.id, ...maintenanceOrigin(facts, old) };
  if (isSettled) return old;
  const blank = { askedBy: undefined, requests: undefined, overrides: undefined };
  return { ...old, workId: work.id, ...blank, ...plannedOrigin(facts, work) };
}

function isDraining({ status }: DraftFacts, work: Work): boolean {
  return work.step === 'Evicting' || (status.work?.id === work.id && status.work.step === 'Evicting');
}

/** A pod counts as moved once it is on its way out, so those that a budget kept from a failed drain do not. */
function podChanges(
  facts: DraftFacts,
  work: Work,
  { pods, podsToMove }: RecordDraft,
  now: number,
): Partial<RecordDraft> {
  if (!isDraining(facts, work) || facts.loading || facts.podsProblem !== undefined) return {};
  const staying = podsToLeave(facts, facts.workPolicy ?? DEFAULT_POLICY, now)
    .filter(({ metadata }) => metadata.deletionTimestamp === undefined)
    .map(({ metadata }) => keyOf(metadata));
  const gone = podsToMove?.names.filter((name) => !staying.includes(name)) ?? [];
  const count = Math.max(gone.length, (podsToMove?.total ?? 0) - staying.length);
  return {
    pods: cappedPods([...(pods?.names ?? []), ...gone], (pods?.total ?? 0) + count),
    podsToMove: work.step === 'Evicting' ? cappedPods(staying) : undefined,
  };
}

function fenceChanges({ status, remediations }: DraftFacts, draft: RecordDraft): Partial<RecordDraft> {
  const fence = remediations.find((each) => hasBegun(each) && isFenceOfWork(status, each));
  if (!fence || draft.workId !== status.work?.id) return {};
  const { fencedAt, proof } = fence.status?.fencing ?? {};
  return {
    ...{ fenceId: fenceId(fence), fence: fenceDetails(fence), fencedAt },
    askedBy: unlessEmpty(distinct([...(draft.askedBy ?? []), ...confirmers(fence)])),
    overrides: union<Override>(draft.overrides, proof === 'Person' ? ['ConfirmedOff'] : []),
  };
}

/** A repair, a drill or a maintenance is not what a deadline asks for. */
function dueTimes({ policy }: DraftFacts, work: Work, after: NodeRebootStatus): Partial<RecordDraft> {
  const deadline = isPatchWork(work) ? after.deadline : undefined;
  return { dueAt: deadline?.since ?? after.dueSince, deadline: deadline && policy?.spec.deadline };
}

/** Whether the work has come to the point at which a new boot is its own. */
export function endsBoot(work: Work): boolean {
  return work.claimed === true && (work.maintenance ? work.orderedAt !== undefined : reboots(work.actions));
}

/** The draft for this work, which is that of the next status, or else the one that is just ending. */
export function nextDraft(facts: DraftFacts, work: Work, after: NodeRebootStatus, now: number): RecordDraft {
  const stored = facts.status.records?.draft;
  const old = stored?.workId === work.id ? stored : undefined;
  const draft = withOrigin(facts, work, old);
  const { failure } = after;
  const bootId = bootIdOf(facts.node);
  return {
    ...draft,
    ...(old ? undefined : dueTimes(facts, work, after)),
    ...podChanges(facts, work, draft, now),
    ...fenceChanges(facts, draft),
    bootIdAfter: draft.bootIdAfter ?? (endsBoot(work) && bootId !== work.bootId ? bootId : undefined),
    failure:
      draft.failure ?? (failure && { reason: failure.reason, message: shortText(failure.message), at: failure.at }),
  };
}
