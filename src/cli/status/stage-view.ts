import { timeOf } from '../../decisions/reboot/time.js';
import { afterText, type StageSummary } from '../../insight/stages.js';
import { counted, roughly } from '../../insight/wording.js';
import { type Cell, headings, type Line, type Span, table } from '../terminal/layout.js';

function details({ cause, soakEndsAt, promoted }: StageSummary, now: number): Span[] {
  const spans: (Span | false | undefined)[] = [
    cause && cause.reason !== 'Soak' && { text: cause.message, tone: cause.reason === 'Stage' ? undefined : 'red' },
    soakEndsAt !== undefined && { text: `The soak ends in ${roughly(timeOf(soakEndsAt) - now)}` },
    promoted > 0 && { text: `${counted(promoted, 'node is', 'nodes are')} promoted`, tone: 'yellow' },
  ];
  return spans.filter((span) => typeof span === 'object');
}

export function stageTable(stages: readonly StageSummary[] | undefined, now: number, width: number): Line[] {
  if (!stages?.length) return [];
  const rows = stages.map((stage): Cell[] => [
    stage.policy,
    afterText(stage.after),
    String(stage.waiting),
    details(stage, now),
  ]);
  return table([headings('STAGE', 'AFTER', 'WAITING', 'DETAIL'), ...rows], width);
}
