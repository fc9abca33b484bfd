import type { Node } from '../api/builtin.js';
import type { NodeReboot, NodeRebootStatus } from '../api/node-reboot.js';
import { isQuorumMember } from '../api/node.js';
import type { RebootPolicy, RebootPolicySpec } from '../api/reboot-policy.js';
import { IGNORE_LABEL, type WaitReason } from '../api/reboot-vocabulary.js';
import { type Estimate, estimate, type WorkType } from '../decisions/forecast-estimate.js';
import {
  forecast,
  type ForecastNode,
  type ForecastPolicy,
  type Hindrance,
  type Occupant,
  type Waiter,
} from '../decisions/forecast.js';
import { reboots } from '../decisions/reboot/due-work.js';
import { compilePolicy, slotCount } from '../decisions/reboot/policy.js';
import { MINUTE } from '../utils/duration.js';
import { parseTimestamp, toSecondTimestamp } from '../utils/timestamp.js';
import type { Cause } from './overview.js';
import { openRequest, stoppagesOf } from './work-state.js';

// An outlook is what `-o json` prints, so its fields are public.

export interface PlannedTurn {
  readonly name: string;
  readonly policy: string;
  readonly start: string;
  readonly end: string;
  readonly inProgress: boolean;
  /** The open period in which it starts. Either bound is unset if it is out of sight. */
  readonly window?: { readonly start?: string; readonly end?: string };
}

export interface PolicyOutlook {
  readonly name: string;
  readonly timeZone: string;
  readonly slots: number;
  readonly rebootSeconds: number;
  /** The number of past reboots behind `rebootSeconds`. 0: it is a guess. */
  readonly samples: number;
}

export interface Outlook {
  readonly policies: readonly PolicyOutlook[];
  readonly nodes: readonly PlannedTurn[];
  readonly blocked: readonly (Cause & { readonly name: string })[];
}

export interface ForecastInput {
  readonly policies: readonly RebootPolicy[];
  readonly records: readonly NodeReboot[];
  readonly nodes: readonly Node[];
}

interface Lane extends Omit<ForecastPolicy, 'waiters'> {
  readonly spec: RebootPolicySpec;
  readonly lockTtlMs: number;
  readonly stoppage?: string;
  readonly usual: Readonly<Record<WorkType, Estimate>>;
}

interface Member {
  readonly node: ForecastNode;
  readonly record: NodeReboot;
  readonly status: NodeRebootStatus;
  readonly lane?: Lane;
}

/** Time alone ends these waits. For the others a person or a workload must act, and nobody knows when. */
const PASSING: ReadonlySet<string> = new Set<WaitReason>([
  'Window',
  'Freeze',
  'BackOff',
  'Budget',
  'Topology',
  'ControlPlane',
]);

const HINDRANCES: Readonly<Record<Hindrance, string>> = {
  Budget: 'nodes that are down or have failed hold every slot',
  Topology: 'a node of another domain is down or has failed',
  ControlPlane: 'another control-plane node is down or has failed',
  Window: 'no window within a year has room for it',
};

function laneOf(policy: RebootPolicy, records: readonly NodeReboot[]): Lane[] {
  const { name, spec, calendar, ms } = compilePolicy(policy);
  if (!calendar) return [];
  const members = records.filter(({ status }) => status?.policy === name);
  const history = members.flatMap(({ status }) => status?.history ?? []);
  const usual = { Reboot: estimate(history, 'Reboot'), Apply: estimate(history, 'Apply') };
  const pace = { slots: slotCount({ spec }, members.length), gapMs: ms.lockReleaseDelay, lockTtlMs: ms.lockTtl };
  const rules = { finishes: spec.schedule.onClose === 'Finish', topologyKey: spec.topologyKey };
  return [{ name, spec, calendar, usual, stoppage: stoppagesOf(policy)[0], ...pace, ...rules }];
}

function estimateFor({ status, lane }: Member): Estimate {
  const actions = status.work?.actions ?? status.plannedActions;
  const type = actions && !reboots(actions) ? 'Apply' : 'Reboot';
  const own = estimate(status.history ?? [], type);
  return own.samples > 0 ? own : (lane?.usual[type] ?? own);
}

function workEnd(member: Member, now: number): number {
  const started = parseTimestamp(member.status.work?.startedAt) ?? now;
  const { totalMs } = estimateFor(member);
  return Math.max(started + totalMs, now + Math.min(totalMs / 4, MINUTE));
}

function outageStopsCounting({ record, lane }: Member, downSince: number): number {
  if ((parseTimestamp(record.spec?.unlockedAt) ?? 0) >= downSince) return 0;
  return downSince + (lane?.lockTtlMs || Infinity);
}

function slotFreeAt(member: Member, now: number): number {
  const { status, lane, node } = member;
  const gapMs = lane?.gapMs ?? 0;
  if (node.labels?.[IGNORE_LABEL] === 'true' || status.lockExpired) return 0;
  if (status.work && !status.failure) return workEnd(member, now) + gapMs;
  const downSince = parseTimestamp(status.downSince);
  if (downSince !== undefined) return outageStopsCounting(member, downSince);
  return status.work ? Infinity : (parseTimestamp(status.returnedAt) ?? 0) + gapMs;
}

function blockerOf({ status, lane, record }: Member): Cause | undefined {
  const lasting = status.waitingFor?.find(({ reason }) => !PASSING.has(reason));
  if (status.failure) return { reason: 'Failed', message: status.failure.message };
  if (status.work) return undefined;
  if (lasting) return lasting;
  if (record.spec?.hold) return { reason: 'Held', message: 'it is held' };
  if (!lane) return { reason: 'NoPolicy', message: 'no valid policy selects it' };
  return lane.stoppage ? { reason: lane.stoppage, message: `policy ${lane.name} starts nothing` } : undefined;
}

function waiterOf(member: Member): Waiter {
  const { node, status, record } = member;
  return {
    ...node,
    dueSince: parseTimestamp(status.dueSince) ?? 0,
    notBefore: parseTimestamp(status.backOff?.until) ?? 0,
    ignoreSchedule: openRequest(record)?.ignoreSchedule === true,
    estimate: estimateFor(member),
  };
}

function plannedTurn({ node, lane, status }: Member, start: number, end: number): PlannedTurn {
  const period = lane?.calendar.periodAt(start);
  const bound = (time: number): string | undefined =>
    time > 0 && time < Infinity ? toSecondTimestamp(time) : undefined;
  const window = period && period.start <= start ? { start: bound(period.start), end: bound(period.end) } : undefined;
  const times = { start: toSecondTimestamp(start), end: toSecondTimestamp(end) };
  return { name: node.name, policy: node.policy ?? '', ...times, inProgress: status.work !== undefined, window };
}

export function outlook({ policies, records, nodes }: ForecastInput, now: number): Outlook {
  const lanes = new Map(policies.flatMap((policy) => laneOf(policy, records)).map((lane) => [lane.name, lane]));
  const statuses = new Map(records.map((record) => [record.metadata.name, record]));
  const members = nodes.flatMap((object): Member[] => {
    const { name, labels } = object.metadata;
    const record = statuses.get(name);
    if (!record?.status) return [];
    const { status } = record;
    const node = { name, labels, policy: status.policy, controlPlane: isQuorumMember(object) };
    return [{ node, record, status, lane: lanes.get(status.policy ?? '') }];
  });
  const due = members.filter(({ status }) => status.dueSince ?? status.work ?? status.failure);
  const movable = due.filter((member) => !blockerOf(member));
  const waiting = movable.filter(({ status }) => !status.work);

  const occupants = members.map((member): Occupant => ({ ...member.node, until: slotFreeAt(member, now) }));
  const queues = [...lanes.values()].map((lane) => ({
    ...lane,
    waiters: waiting.filter((each) => each.lane === lane).map(waiterOf),
  }));
  const { turns, left } = forecast(queues, occupants, now);

  const byName = new Map(waiting.map((member) => [member.node.name, member]));
  return {
    policies: [...lanes.values()].map(({ name, spec, slots, usual: { Reboot } }) => ({
      ...{ name, timeZone: spec.schedule.timeZone, slots },
      ...{ rebootSeconds: Math.round(Reboot.totalMs / 1000), samples: Reboot.samples },
    })),
    nodes: [
      ...movable.flatMap((member) => {
        const started = parseTimestamp(member.status.work?.startedAt);
        return started === undefined ? [] : plannedTurn(member, started, workEnd(member, now));
      }),
      ...turns.flatMap(({ name, start, end }) => {
        const member = byName.get(name);
        return member ? plannedTurn(member, start, end) : [];
      }),
    ].sort((a, b) => Date.parse(a.start) - Date.parse(b.start)),
    blocked: [
      ...due.flatMap((member) => {
        const cause = blockerOf(member);
        return cause ? { name: member.node.name, ...cause } : [];
      }),
      ...left.map(({ name, reason }) => ({ name, reason, message: HINDRANCES[reason] })),
    ],
  };
}
