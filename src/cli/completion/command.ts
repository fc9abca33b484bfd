import { Argument, type Command } from 'commander';
import { examples } from '../output.js';
import { SCRIPTS } from './scripts.js';

export function completionCommand(program: Command): void {
  program
    .command('completion')
    .description('print a script that completes commands, flags and names')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText(
      'after',
      examples(
        ['In ~/.bashrc', 'source <(rekindle completion bash)'],
        ['In ~/.zshrc, after compinit', 'source <(rekindle completion zsh)'],
        ['Once', 'rekindle completion fish > ~/.config/fish/completions/rekindle.fish'],
      ),
    )
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));
  program
    .command('__complete <words...>', { hidden: true })
    .action(async (words: string[]) => (await import('./run.js')).complete(program, words));
}
