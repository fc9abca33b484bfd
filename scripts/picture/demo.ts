import { stripVTControlCharacters } from 'node:util';
import { frames } from './frames.js';
import { onTerminal } from './on-terminal.js';

const LEFT_OUT = '\x1b[2m...\x1b[0m';

function from(heading: string, lines: readonly string[] = []): string[] {
  const start = lines.findIndex((line) => line.includes(heading));
  if (start < 0) throw new Error(`the demo did not show "${heading}"`);
  return lines.slice(start);
}

/** Two parts of one run of the demo: the screen while the dead node is off and released, and the closing summary. */
export async function demoOutput(): Promise<string> {
  const all = frames(await onTerminal(['demo']));
  const shows = (lines: readonly string[], pattern: RegExp): boolean =>
    lines.some((line) => pattern.test(stripVTControlCharacters(line)));
  const fenced = all.find((lines) => shows(lines, / off .*out-of-service/));
  return [LEFT_OUT, ...from('Scene 3', fenced), LEFT_OUT, ...from('All of that', all.at(-1))].join('\n');
}
