import { isInMaintenance } from '../../api/maintenance-state.js';
import type { HistoryEntry, Work } from '../../api/node-reboot.js';
import { bootIdOf } from '../../api/node.js';
import { localTime } from '../../decisions/calendar/local-time.js';
import type { Cause } from '../../decisions/reboot/facts.js';
import { holdTerms } from '../../decisions/reboot/hold.js';
import { agentState, hostState, nodeState, type Situation } from '../../insight/explanation.js';
import type { NodeState } from '../../insight/node-state.js';
import { healthOutlook } from '../../insight/health.js';
import { canaryOutlook, stageOutlook } from '../../insight/stages.js';
import { watchdogOutlook } from '../../insight/watchdog.js';
import { age, roughly } from '../../insight/wording.js';
import { parseTimestamp } from '../../utils/timestamp.js';
import { fenceSpans, powerSpan, stateSince, stateSpan } from '../status/view.js';
import { type Cell, headings, type Line, paragraph, sections, table } from '../terminal/layout.js';

const HISTORY_ROWS = 3;

function healthRows(situation: Situation, now: number): [string, Cell | undefined][] {
  return [
    ['Condition', situation.summary.health?.condition],
    ['Health', healthOutlook(situation, now)],
  ];
}

function hostRows(situation: Situation, now: number): [string, Cell | undefined][] {
  const { bootedAt, kernel, notes = [] } = hostState(situation);
  const uptime = bootedAt ? `, up for ${age(bootedAt, now)}` : '';
  const next = kernel?.next && kernel.next !== kernel.running ? `. The next boot should bring ${kernel.next}` : '';
  return [
    ['Kernel', kernel && `${kernel.running}${uptime}${next}`],
    ...notes.map((note): [string, Cell] => ['Note', note]),
  ];
}

function holdRow(summary: Situation['summary'], now: number): string | undefined {
  if (!summary.held) return undefined;
  const isOver = (parseTimestamp(summary.holdUntil) ?? Infinity) <= now;
  return `${holdTerms(summary) ?? 'yes'}${isOver ? '. Its time is up, and it ends once the node is Ready' : ''}`;
}

/** Nothing is ordered in a maintenance, though its step has that name. */
function stepOf(work: Work): string {
  if (!work.maintenance || work.step !== 'Ordered') return work.step;
  return isInMaintenance(work) ? 'Handed over' : 'Handed back';
}

function stepRow(work: Work | undefined, now: number): string | undefined {
  if (!work) return undefined;
  const leftUntil = (time: string | undefined): number => (parseTimestamp(time) ?? now) - now;
  const [step, stepMs, drainMs] = [stepOf(work), leftUntil(work.deadline), leftUntil(work.drainDeadline)];
  if (stepMs > 0) return `${step}, for at most ${roughly(stepMs)} more`;
  return work.step === 'Evicting' && drainMs > 0 ? `${step}. The drain times out in ${roughly(drainMs)}` : step;
}

function requestsRow({ summary: { maintenance } }: Situation, now: number): string | undefined {
  const end = parseTimestamp(maintenance?.expectedUntil);
  const time = end !== undefined && (end > now ? `for ${roughly(end - now)} more` : `overdue by ${roughly(now - end)}`);
  return maintenance && [...maintenance.requests, ...(time ? [time] : [])].join(', ');
}

function deadlineRow({ summary, policy }: Situation, now: number): Cell | undefined {
  const at = parseTimestamp(summary.deadline);
  if (at === undefined) return undefined;
  const time = localTime(at, policy?.spec?.schedule?.timeZone);
  return at > now
    ? `${time}, in ${roughly(at - now)}`
    : { text: `${time}, overdue by ${roughly(now - at)}`, tone: 'red' };
}

function facts(situation: Situation, now: number): Cell[][] {
  const { summary, node, record } = situation;
  const { need, dueSince, failure, fences = [] } = summary;
  const rows: [string, Cell | false | undefined][] = [
    ['Node', nodeState(node)],
    ['Policy', summary.policy ?? 'none'],
    ...situation.warnings.map((text): [string, Cell] => ['Warning', { text, tone: 'yellow' }]),
    ['After', stageOutlook(record, situation.policy, now)],
    ['Canary', canaryOutlook(record, situation.policies, now)],
    ['Due', need && `${need}${dueSince ? ` (for ${age(dueSince, now)})` : ''}`],
    ['Deadline', deadlineRow(situation, now)],
    ['Plan', summary.plan?.join(', ')],
    ['Step', stepRow(record.status?.work, now)],
    ['Requests', requestsRow(situation, now)],
    ...healthRows(situation, now),
    ['Hold', holdRow(summary, now)],
    ...hostRows(situation, now),
    ['Watchdog', watchdogOutlook(record.status, bootIdOf(node))],
    ['Agent', agentState(situation)],
    ['Failure', failure && { text: `${failure.reason}: ${failure.message}`, tone: 'red' }],
    ...fences.flatMap((fence): [string, Cell | undefined][] => [
      ['Fence', fenceSpans(fence, fences)],
      ['Power', powerSpan(fence.power)],
    ]),
    ['Power', powerSpan(summary.power)],
  ];
  return rows.flatMap(([name, value]) => (value ? [[{ text: `${name}:`, tone: 'dim' }, value]] : []));
}

/** The type of these is `Reboot` even if a fence was the only restart, and that has an entry of its own. */
function kindOf({ type, repair, drill }: HistoryEntry): string {
  if (drill) return 'Drill';
  return repair ? 'Repair' : type;
}

function historyRow(entry: HistoryEntry, now: number): Cell[] {
  const { outcome, message, startedAt, finishedAt } = entry;
  const took = (parseTimestamp(finishedAt) ?? 0) - (parseTimestamp(startedAt) ?? 0);
  const tone = ({ Succeeded: 'green', Failed: 'red', Aborted: 'yellow' } as const)[outcome];
  return [`${age(finishedAt, now)} ago`, kindOf(entry), { text: outcome, tone }, roughly(took), message];
}

function stateWords(state: NodeState): Line {
  const phrases: Partial<Record<NodeState, string>> = {
    NoAgent: 'has no live agent',
    FenceFailed: 'could not be fenced',
    Maintenance: 'is in maintenance',
  };
  const text = phrases[state];
  return text === undefined ? ['is ', stateSpan(state)] : [{ ...stateSpan(state), text }];
}

export function explanationView(
  situation: Situation,
  advice: readonly { readonly purpose: string; readonly command: string }[],
  { now, width, drainOutlook = [] }: { now: number; width: number; drainOutlook?: readonly Cause<string>[] },
): Line[] {
  const { name, summary, record } = situation;
  const history = (record.status?.history ?? [])
    .slice(width === Infinity ? 0 : -HISTORY_ROWS)
    .map((entry) => historyRow(entry, now));
  const waits = summary.waitingFor.map(({ reason, message }): Cell[] => [{ text: reason, tone: 'yellow' }, message]);
  const since = summary.state === 'Idle' ? undefined : stateSince(summary);
  const duration = since ? `, for ${age(since, now)}` : '';
  const risks = drainOutlook.map(({ reason, message }): Cell[] => [reason, message]);
  return sections(
    [
      [{ text: name, tone: 'bold' }, ' ', ...stateWords(summary.state), duration],
      ...table(facts(situation, now), width),
    ],
    history.length > 0 ? table([headings('HISTORY', 'WHAT', 'OUTCOME', 'TOOK', 'DETAIL'), ...history], width) : [],
    waits.length > 0 ? table([headings('WAITS FOR', 'DETAIL'), ...waits], width) : [],
    risks.length > 0 ? table([headings('MAY HOLD ITS DRAIN', 'DETAIL'), ...risks], width) : [],
    advice.flatMap(({ purpose, command }) => [
      ...paragraph(`${purpose}:`, width),
      ['  ', { text: command, tone: 'bold' }],
    ]),
  );
}
