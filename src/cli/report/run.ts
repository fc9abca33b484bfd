import { controllerWarning } from '../../insight/controller-health.js';
import { unreadableWarning } from '../../insight/report/disruptions.js';
import { CLAIMED_NOTE, coverage } from '../../insight/report/phrases.js';
import { leaderLeases } from '../cluster/leader-leases.js';
import { inSession, type Session } from '../cluster/session.js';
import { parseCutoff } from '../cutoff.js';
import { printData, warn } from '../output.js';
import { paragraph } from '../terminal/layout.js';
import type { ReportFlags } from './command.js';
import { nodesCsv, recordsCsv } from './csv.js';
import { page } from './page/page.js';
import { readHistory, readStandings } from './read.js';
import { historyView, standingsView } from './view.js';

async function silence(session: Session): Promise<string | undefined> {
  return controllerWarning(await leaderLeases(session), session.clock.now());
}

/** Warns on standard error too, because the report itself often goes to a file. */
function warned(...texts: readonly (string | undefined)[]): string[] {
  const warnings = texts.filter((text) => text !== undefined);
  for (const warning of warnings) warn(warning);
  return warnings;
}

async function showNodes(session: Session, { output }: ReportFlags): Promise<void> {
  const { screen, server } = session;
  const [standings, silent] = await Promise.all([readStandings(session), silence(session)]);
  const warnings = warned(silent);
  if (output === 'json') await printData({ note: CLAIMED_NOTE, warnings, ...standings }, output);
  else if (output === 'csv') process.stdout.write(nodesCsv(standings.nodes));
  else if (output === 'html') process.stdout.write(page({ server, warnings, standings }));
  else screen.print(standingsView(standings, output === 'wide' ? Infinity : screen.width));
}

async function showHistory(session: Session, { output }: ReportFlags, since: number | undefined): Promise<void> {
  const { screen, aside, server } = session;
  const [history, standings, silent] = await Promise.all([
    readHistory(session, since),
    output === 'html' ? readStandings(session) : undefined,
    silence(session),
  ]);
  const warnings = warned(silent, unreadableWarning(history));
  if (standings) process.stdout.write(page({ server, warnings, standings, history }));
  else if (output === 'json') await printData({ note: CLAIMED_NOTE, warnings, ...history }, output);
  else if (output === 'csv') {
    process.stdout.write(recordsCsv(history.records));
    aside.print(paragraph(coverage(history), aside.width));
  } else screen.print(historyView(history, output === 'wide' ? Infinity : screen.width));
}

export function showReport(flags: ReportFlags): Promise<void> {
  return inSession({ ...flags, output: undefined }, (session) => {
    if (flags.nodes) return showNodes(session, flags);
    const since = flags.since === undefined ? undefined : parseCutoff('--since', flags.since, session.clock.now());
    return showHistory(session, flags, since);
  });
}
