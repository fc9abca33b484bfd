import type { Fault } from '../../api/fault.js';
import { DAY, formatDuration, HOUR } from '../../utils/duration.js';
import type { Calendar, Period } from '../calendar/calendar.js';
import { freezeTerms } from '../calendar/freezes.js';
import { localTime } from '../calendar/local-time.js';
import type { CompiledPolicy } from './policy.js';
import { circleFaults, waysFrom } from './stages/links.js';

type Policies = ReadonlyMap<string, CompiledPolicy>;

const LOOK_AHEAD_MS = 366 * DAY;
/** Enough for a year of several windows a day. */
const MAX_PERIODS = 2000;

/** The longest time with no window that begins in the coming year. */
function longestClosure(calendar: Calendar, now: number): Period {
  let longest = { start: now, end: now };
  for (let time = now, periods = 0; time < now + LOOK_AHEAD_MS && periods < MAX_PERIODS; periods++) {
    const { start, end } = calendar.periodAt(time) ?? { start: Infinity, end: Infinity };
    if (start - time > longest.end - longest.start) longest = { start: time, end: start };
    time = end;
  }
  return longest;
}

function describeClosure({ start, end }: Period, calendar: Calendar, timeZone: string): string {
  const until = end === Infinity ? 'on' : `until ${localTime(end, timeZone)}`;
  const days = Math.min(end - start, LOOK_AHEAD_MS) / DAY;
  let freeze = calendar.freezeAt(start);
  for (let day = 1; !freeze && day < days; day++) freeze = calendar.freezeAt(start + day * DAY);
  const cause = freeze ? `, with the freeze ${freezeTerms(freeze)}` : '';
  return `no window is open from ${localTime(Math.floor(start / 1000) * 1000, timeZone)} ${until}${cause}`;
}

function scheduleWarnings({ calendar, spec, ms }: CompiledPolicy, now: number): Fault[] {
  const fields = (['deadline', 'maxUptime'] as const).filter((field) => ms[field] > 0);
  if (!calendar || fields.length === 0) return [];
  const closure = longestClosure(calendar, now);
  return fields
    .filter((field) => closure.end - closure.start >= ms[field])
    .map((field) => ({
      path: `spec.${field}`,
      message: `cannot always be met: ${describeClosure(closure, calendar, spec.schedule.timeZone)}`,
    }));
}

function pausesOf({ ms }: CompiledPolicy): number {
  return ms.drainDelay + ms.rebootDelay + ms.stableFor;
}

function pauseWarnings(policy: CompiledPolicy): Fault[] {
  const { ms, after } = policy;
  const soakMs = Math.max(0, ...after.map((link) => link.soakMs));
  const pausesMs = soakMs + pausesOf(policy);
  if (ms.deadline === 0 || pausesMs < ms.deadline) return [];
  const pauses = `${soakMs > 0 ? 'the soak, ' : ''}drain.delay, rebootDelay and verify.stableFor`;
  const message = `cannot be met: ${pauses} take ${formatDuration(pausesMs)}`;
  return [{ path: 'spec.deadline', message }];
}

/** The earliest time at which a node can be done with a patch that reaches all the stages at `dueAt`. */
function doneAt(last: CompiledPolicy, policies: Policies, dueAt: number): number {
  const known = new Map<CompiledPolicy, number>();
  const endOf = (policy: CompiledPolicy | undefined): number => {
    // Of a policy that is not at hand, only its soak is known.
    if (!policy?.calendar) return dueAt;
    const end = known.get(policy);
    if (end !== undefined) return end;
    const freeAt = Math.max(dueAt, ...policy.after.map((link) => endOf(policies.get(link.policy)) + link.soakMs));
    const opensAt = freeAt < Infinity ? policy.calendar.periodAt(freeAt)?.start : undefined;
    const done = Math.max(freeAt, opensAt ?? Infinity) + pausesOf(policy);
    known.set(policy, done);
    return done;
  };
  return endOf(last);
}

/** Tries a patch at each hour of the coming year, because the windows of the stages can miss each other in many ways. */
function stageWarnings(policy: CompiledPolicy, others: readonly CompiledPolicy[], now: number): Fault[] {
  if (policy.ms.deadline === 0 || policy.after.length === 0) return [];
  const policies = new Map([...others, policy].map((each) => [each.name, each]));
  const chain = [...waysFrom(policy.name, policies).keys()].flatMap((name) => policies.get(name) ?? []);
  if (chain.some((each) => circleFaults(each, policies).length > 0)) return [];
  let worst = { dueAt: now, waitMs: 0 };
  for (let dueAt = Math.ceil(now / HOUR) * HOUR; dueAt < now + LOOK_AHEAD_MS; dueAt += HOUR) {
    const waitMs = doneAt(policy, policies, dueAt) - dueAt;
    if (waitMs > worst.waitMs) worst = { dueAt, waitMs };
  }
  if (worst.waitMs < policy.ms.deadline) return [];
  const local = (time: number): string => localTime(time, policy.spec.schedule.timeZone);
  const end = worst.waitMs < Infinity ? `until ${local(worst.dueAt + worst.waitMs)}` : 'for ever';
  const wait = `a node that falls due at ${local(worst.dueAt)} waits ${end}`;
  return [
    { path: 'spec.deadline', message: `cannot always be met: ${wait}, because of the windows and soaks of the stages` },
  ];
}

/**
 * Where settings keep a node from its `deadline` or `maxUptime`, however few nodes there are. The policy's earlier stages
 * are looked up among `others`.
 */
export function deadlineWarnings(policy: CompiledPolicy, others: readonly CompiledPolicy[], now: number): Fault[] {
  const own = [...pauseWarnings(policy), ...scheduleWarnings(policy, now)];
  return own.some(({ path }) => path === 'spec.deadline') ? own : [...own, ...stageWarnings(policy, others, now)];
}
