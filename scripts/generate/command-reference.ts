import { isDeepStrictEqual } from 'node:util';
import { Command, type Option } from 'commander';
import { commands } from '../../src/cli/commands.js';
import { outputFlag } from '../../src/cli/output.js';

const MARKER = '<!-- `npm run generate` makes the rest of this page from src/cli. -->';
const SHARED_FLAGS = ['output', 'kubeconfig', 'context'];

const cell = (text: string): string => text.replace(/[|<*]/g, '\\$&');

function isShared(option: Option): boolean {
  const hasOwnFormats = option.name() === 'output' && !isDeepStrictEqual(option.argChoices, outputFlag().argChoices);
  return SHARED_FLAGS.includes(option.name()) && !hasOwnFormats;
}

function flagRow({ flags, description, argChoices, defaultValue, defaultValueDescription }: Option): string {
  const fallback = defaultValueDescription ?? (defaultValue === undefined ? '' : `\`${String(defaultValue)}\``);
  const choices = argChoices ? `: ${argChoices.map((choice) => `\`${choice}\``).join(', ')}` : '';
  return `| \`${flags.replaceAll('|', '\\|')}\` | ${fallback} | ${cell(description)}${choices} |`;
}

function examplesOf(command: Command): string | undefined {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help.split('\nExamples:\n')[1]?.replace(/^ {2}/gm, '').trim();
}

function section(command: Command, path: string): string[] {
  const help = command.createHelp();
  const children = help.visibleCommands(command).filter((child) => command.commands.includes(child));
  if (children.length > 0) return children.flatMap((child) => section(child, `${path} ${child.name()}`));
  const hasShared = SHARED_FLAGS.every((name) => command.options.some((option) => option.name() === name));
  const own = command.options.filter((option) => !option.hidden && !(hasShared && isShared(option)));
  const usage = `${path} ${command.usage().replace('[options]', '')}`.replace(/ +/g, ' ').trim();
  const examples = examplesOf(command);
  return [
    `### ${path}`,
    `\`${usage}\`: ${cell(command.description())}.${hasShared ? ' Takes the [cluster flags](#habits).' : ''}`,
    ...(own.length > 0
      ? [['| Flag | Default | Meaning |', '| --- | --- | --- |', ...own.map(flagRow)].join('\n')]
      : []),
    ...(examples ? [`\`\`\`sh\n${examples}\n\`\`\``] : []),
  ];
}

/** The page with its written part kept, and the part after the marker made anew. */
export function withCommandReference(page: string): string {
  const program = new Command('rekindle');
  for (const register of commands) register(program);
  const [written = ''] = page.split(MARKER);
  return `${[written + MARKER, '## Reference', ...section(program, 'rekindle')].join('\n\n')}\n`;
}
