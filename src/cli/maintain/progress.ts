import { changeFilter, outageWarning } from '../cluster/follow.js';
import type { Session } from '../cluster/session.js';
import { headings, paragraph, table, type Tone } from '../terminal/layout.js';

const SHOWN_ROWS = 10;
/** The busiest first. Any other state comes after these. */
const TONES = new Map<string, Tone>([
  ['Running', 'cyan'],
  ['Draining', 'yellow'],
  ['Returning', 'yellow'],
  ['Ready', 'green'],
]);

export interface Row {
  readonly name: string;
  readonly state: string;
  readonly detail: string;
}

function rank({ state }: Row): number {
  return [...TONES.keys(), state].indexOf(state);
}

/** Gives a function that shows the nodes on standard error: as a live table, or else as a line for each change. */
export function progressView(
  session: Session,
  requests: { readonly problem?: string },
): (headline: string, rows: readonly Row[]) => void {
  const { aside } = session;
  const warning = outageWarning(session, [requests]);
  const ifChanged = changeFilter();
  return (headline, rows) => {
    const top = warning() ?? headline;
    if (!aside.isLive) {
      const changes = rows.flatMap(({ name, state, detail }) => ifChanged(name, [`${name}  ${state}  ${detail}`]));
      aside.print([...ifChanged('', [top]), ...changes]);
      return;
    }
    const shown = rows.toSorted((a, b) => rank(a) - rank(b)).slice(0, SHOWN_ROWS);
    const cells = shown.map(({ name, state, detail }) => [name, { text: state, tone: TONES.get(state) }, detail]);
    const lines = cells.length > 0 ? table([headings('NODE', 'PHASE', 'DETAIL'), ...cells], aside.width) : [];
    aside.show([...paragraph(top, aside.width), ...lines]);
  };
}
