import type { Disruption, History } from '../../insight/report/disruptions.js';
import {
  askerName,
  askers,
  CLAIMED_NOTE,
  confirmers,
  coverage,
  deadlineText,
  durationText,
  exceptions,
  outcomeText,
  tally,
  toMinute,
  uptimeText,
} from '../../insight/report/phrases.js';
import { type NodeStanding, shareSentence, type Standing, type Standings } from '../../insight/report/standing.js';
import { headings, type Line, paragraph, sections, type Span, table, type Tone } from '../terminal/layout.js';

const INDENT = '    ';
const OPEN_WORK = 'Work that is still under way has no record yet: see "rekindle status".';
const OUTCOME_TONES = new Map<string, Tone>([
  ['Succeeded', 'green'],
  ['Failed', 'red'],
  ['Aborted', 'yellow'],
]);
const STANDING_TONES: Partial<Record<Standing, Tone>> = { Overdue: 'red', Unknown: 'yellow', NoDeadline: 'dim' };

interface Row {
  readonly cells: readonly (Span | string)[];
  readonly details: readonly Span[];
}

/** On a terminal the details go below their row, because the columns leave no room beside it. */
function rows(titles: readonly string[], items: readonly Row[], width: number): Line[] {
  if (items.length === 0) return [];
  if (width === Infinity) {
    return table([headings(...titles, 'DETAILS'), ...items.map(({ cells, details }) => [...cells, details])], width);
  }
  const lines = table([headings(...titles), ...items.map(({ cells }) => cells)], Infinity);
  return lines.flatMap((line, index) => [
    line,
    ...(items[index - 1]?.details ?? []).flatMap((text) => paragraph(text, width, INDENT)),
  ]);
}

function people(label: string, names: ReturnType<typeof askers>): string[] {
  const marked = names.map((each) => askerName(each) + (each.verified ? '' : ' (claimed)'));
  return marked.length > 0 ? [`${label} ${marked.join(', ')}`] : [];
}

function recordRow(record: Disruption): Row {
  const { startedAt, type, outcome, nodeName, cause, kernelBefore, kernelAfter } = record;
  const isNewKernel = kernelAfter !== undefined && kernelAfter !== kernelBefore;
  const facts = [
    ...people('Asked by', askers(record)),
    ...people('Confirmed off by', confirmers(record)),
    ...(isNewKernel ? [`Now on kernel ${kernelAfter}`] : []),
  ];
  const ending = { text: outcomeText(record), tone: OUTCOME_TONES.get(outcome) };
  return {
    cells: [toMinute(startedAt), type, ending, durationText(record) ?? '-', nodeName],
    details: [
      { text: cause },
      { text: facts.join('. '), tone: 'dim' as const },
      ...exceptions(record).map((text) => ({ text, tone: 'yellow' as const })),
    ].filter(({ text }) => text !== ''),
  };
}

/** The newest and the summary come last, where a long list leaves them on the screen. */
export function historyView(history: History, width: number): Line[] {
  const { records, period } = history;
  const summary = period.from === undefined ? coverage(history) : `${tally(records)}. ${coverage(history)}`;
  return sections(rows(['STARTED (UTC)', 'TYPE', 'OUTCOME', 'TOOK', 'NODE'], records.map(recordRow), width), [
    ...paragraph(`${summary} ${OPEN_WORK}`, width),
    ...(records.length > 0 ? paragraph({ text: CLAIMED_NOTE, tone: 'dim' }, width) : []),
  ]);
}

function nodeRow(node: NodeStanding, at: string): Row {
  const { name, policy = '-', kernel = '-', nextKernel, standing, doubt, waitingFor } = node;
  const notes = [doubt ?? [], standing === 'Overdue' ? waitingFor : [], nextKernel ? `Next kernel: ${nextKernel}` : []];
  const deadline = { text: deadlineText(node, at), tone: STANDING_TONES[standing] };
  return {
    cells: [name, policy, uptimeText(node) ?? '-', deadline, kernel],
    details: notes.flat().map((text) => ({ text, tone: 'dim' })),
  };
}

export function standingsView({ nodes, share, at }: Standings, width: number): Line[] {
  const items = nodes.map((node) => nodeRow(node, at));
  return sections(
    rows(['NODE', 'POLICY', 'UPTIME', 'DEADLINE', 'KERNEL'], items, width),
    paragraph(shareSentence(share), width),
  );
}
