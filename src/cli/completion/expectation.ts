import type { Command, Option } from 'commander';

/** What may stand at the cursor. */
export interface Expectation {
  readonly words: readonly string[];
  /** The name of the argument, such as `node`, if the cluster is to supply the words. */
  readonly argument?: string;
  /** The values of the flags so far, by name. */
  readonly values: ReadonlyMap<string, string>;
}

interface Reading {
  command: Command;
  awaiting?: Option;
  argumentCount: number;
  readonly values: Map<string, string>;
}

function read(reading: Reading, word: string): void {
  const { command, awaiting, values } = reading;
  if (awaiting) {
    // Bash makes three words of `--flag=value`.
    if (word === '=') return;
    values.set(awaiting.name(), word);
    reading.awaiting = undefined;
  } else if (/^-./.test(word)) {
    const [name, value] = word.split(/=(.*)/s);
    const known = [command, ...command.commands].flatMap(({ options }) => options);
    const option = known.find(({ long, short }) => name === long || name === short);
    if (option && value !== undefined) values.set(option.name(), value);
    else if (option?.required) reading.awaiting = option;
  } else {
    const subcommand = command.commands.find((each) => each.name() === word);
    if (subcommand) reading.command = subcommand;
    else reading.argumentCount++;
  }
}

export function expectation(program: Command, before: readonly string[], current: string): Expectation {
  const reading: Reading = { command: program, argumentCount: 0, values: new Map() };
  for (const word of before) read(reading, word);
  const { command, awaiting, argumentCount, values } = reading;
  const help = command.createHelp();
  if (awaiting) return { words: awaiting.argChoices ?? [], values };
  if (current.startsWith('-')) return { words: help.visibleOptions(command).flatMap(({ long }) => long ?? []), values };
  if (command.commands.length > 0) return { words: help.visibleCommands(command).map((each) => each.name()), values };
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[argumentCount] ?? (last?.variadic ? last : undefined);
  return { words: argument?.argChoices ?? [], argument: argument?.name(), values };
}
