#!/usr/bin/env node
import { Command } from 'commander';
import { codeOf, messageOf } from '../utils/errors.js';
import { printable } from '../utils/text.js';
import { commands } from './commands.js';

declare const BUILD_VERSION: string;

// Piping into `head` closes our output early, and that is no fault.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

const program = new Command('rekindle')
  .description('Restarts Kubernetes nodes safely: planned reboots and fencing under one budget.')
  .version(BUILD_VERSION)
  .configureOutput({ outputError: (text, write) => write(`${printable(text)}\n`) });
for (const register of commands) register(program);

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`error: ${printable(messageOf(error))}\n`);
  process.exit(1);
}
