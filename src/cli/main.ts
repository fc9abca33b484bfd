#!/usr/bin/env node
import { Command } from 'commander';
import { codeOf, messageOf } from '../utils/errors.js';
import { printable } from '../utils/text.js';
import { commands } from './commands.js';
import { moveLeadingFlags } from './leading-flags.js';
import { programName } from './program-name.js';

declare const BUILD_VERSION: string;

// Piping into `head` closes our output early, and that is no fault.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

const program = new Command(programName())
  .description('Restarts Kubernetes nodes safely: planned reboots and fencing under one budget.')
  .version(BUILD_VERSION)
  // Commander stops wrapping below 40 columns, which long flags leave at a width of 80.
  .configureHelp({ minWidthToWrap: 20 })
  .configureOutput({ outputError: (text, write) => write(`${printable(text)}\n`) });
for (const register of commands) register(program);

try {
  await program.parseAsync(moveLeadingFlags(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  process.stderr.write(`error: ${printable(messageOf(error))}\n`);
  process.exit(1);
}
