import { Command, CommanderError } from 'commander';
import { commands } from '../../src/cli/commands.js';
import { moveLeadingFlags } from '../../src/cli/leading-flags.js';
import type { Page } from './pages.js';
import { commandsOf } from './shell.js';

/** A sentence may name a command and leave out its arguments. */
const UNKNOWN_NAMES = ['commander.unknownCommand', 'commander.unknownOption'];

function disarm(command: Command): void {
  const quiet = (): void => undefined;
  command.exitOverride().configureOutput({ writeOut: quiet, writeErr: quiet, outputError: quiet });
  if (command.commands.length === 0) command.action(quiet);
  for (const option of command.options) {
    const parse = option.parseArg?.bind(option);
    if (parse) option.argParser((text, earlier) => (/\$|^[A-Z_]+$/.test(text) ? text : parse(text, earlier)));
  }
  for (const child of command.commands) disarm(child);
}

/** Parses the arguments as the real program does, and runs nothing. */
export function refusalOf(args: readonly string[]): CommanderError | undefined {
  const program = new Command('rekindle').version('');
  for (const register of commands) register(program);
  disarm(program);
  try {
    program.parse(moveLeadingFlags(args), { from: 'user' });
    return undefined;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? undefined : error;
  }
}

function argumentsOf(words: readonly string[]): string[] | undefined {
  const line = words.join('\0');
  const start = /^(kubectl\0)?rekindle(\0|$)/.exec(line)?.[0];
  if (start) return line.slice(start.length).split('\0').filter(Boolean);
  return line.startsWith('npm\0start\0--\0') ? ['demo', ...words.slice(3)] : undefined;
}

/** The `rekindle` commands of the page that the program would refuse. */
export function commandFaults({ blocks, spans }: Page): string[] {
  const mentions = spans.filter(({ text }) => /rekindle |npm start/.test(text));
  return [...blocks, ...mentions].flatMap((excerpt) =>
    commandsOf({ language: 'sh', ...excerpt }).flatMap((words) => {
      const args = argumentsOf(words);
      const refusal = args && refusalOf(args);
      const counts = refusal && ('language' in excerpt || UNKNOWN_NAMES.includes(refusal.code));
      return counts ? `${excerpt.where}: ${words.join(' ')}: ${refusal.message}` : [];
    }),
  );
}
