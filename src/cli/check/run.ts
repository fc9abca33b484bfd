import { coverage } from '../../insight/checks/coverage.js';
import { inSession, report } from '../cluster/session.js';
import type { CheckFlags } from './command.js';
import { readSources } from './read.js';
import { coverageView } from './view.js';

export function check(flags: CheckFlags): Promise<void> {
  return inSession(flags, async (session) => {
    const result = coverage(await readSources(session), session.clock.now());
    if (!result.ok) process.exitCode = 1;
    await report(session, result, (width) => coverageView(result, { width, all: flags.all }, session.command));
  });
}
