import { expect, it } from '@jest/globals';
import { Command } from 'commander';
import { commands } from '../commands.js';
import { expectation } from './expectation.js';

const program = new Command();
for (const register of commands) register(program);

function after(line: string) {
  const words = line.split(' ');
  return expectation(program, words.slice(0, -1), words.at(-1));
}

it.each([
  { line: '', words: ['status', 'fence'] },
  { line: 'fence ', words: ['check', 'confirm'] },
  { line: 'reboot a --', words: ['--now', '--context'] },
  { line: 'status -o ', words: ['json', 'wide'] },
  { line: 'completion ', words: ['bash', 'zsh', 'fish'] },
])('offers $words after "$line"', ({ line, words }) => {
  expect(after(line).words).toEqual(expect.arrayContaining(words));
  expect(after(line).words).not.toContain('__complete');
});

it.each([
  { line: 'hold a ', argument: 'node' },
  { line: 'explain a ', argument: undefined },
  { line: 'reboot --reason ', argument: undefined },
  { line: 'fence check -n x ', argument: 'template' },
])('asks the cluster for $argument after "$line"', ({ line, argument }) => {
  expect(after(line).argument).toBe(argument);
});

it.each(['--context prod pause ', 'pause --context=prod ', 'pause --context = prod '])(
  'finds the context in "%s"',
  (line) => {
    expect(after(line)).toMatchObject({ argument: 'policy', values: new Map([['context', 'prod']]) });
  },
);
