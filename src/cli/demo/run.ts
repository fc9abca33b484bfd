import { constants } from 'node:os';
import { UserError } from '../../utils/errors.js';
import { Screen } from '../terminal/screen.js';
import type { DemoFlags } from './command.js';
import { runDemo } from './play.js';

export async function demo(flags: DemoFlags): Promise<void> {
  if ((flags.skipScenes || flags.empty) && !flags.keep) {
    throw new UserError(`${flags.empty ? '--empty' : '--skip-scenes'} needs --keep, or there is nothing to see.`);
  }
  if (flags.watchdogs && !flags.empty) throw new UserError('--watchdogs needs --empty, because the scenes use BMCs.');
  const screen = new Screen();
  const stop = new AbortController();
  // A second signal must not cut the clean-up short: under npm one Ctrl-C arrives twice.
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.on(name, () => stop.abort(constants.signals[name]));
  try {
    await runDemo({ ...flags, screen, signal: stop.signal });
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    screen.print([['Interrupted. The lab is stopped and its files are removed.']]);
    process.exitCode = 128 + Number(stop.signal.reason);
  }
}
