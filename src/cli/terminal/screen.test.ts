import { expect, it } from '@jest/globals';
import { table } from './layout.js';
import { Screen } from './screen.js';

function screenOf(output: { isTTY: boolean; columns?: number; rows?: number }, env = {}) {
  const writes: string[] = [];
  return { screen: new Screen({ ...output, write: (text) => writes.push(text) }, env), writes };
}

const unwrapped = (text: string) => `\x1b[?7l${text}\x1b[?7h`;

it.each([
  { name: 'a pipe', isTTY: false, env: {} },
  { name: 'a dumb terminal', isTTY: true, env: { TERM: 'dumb' } },
])('writes only plain lines to $name', ({ isTTY, env }) => {
  const { screen, writes } = screenOf({ isTTY }, env);
  screen.show([['NODE']]);
  screen.print([[{ text: 'cordoned  ', tone: 'yellow' }, ' ']]);
  expect(writes).toEqual(['cordoned\n']);
});

it.each([
  { env: {}, want: '\x1b[31mdown\x1b[0m\n' },
  { env: { NO_COLOR: '1' }, want: 'down\n' },
])('colours a terminal according to $env', ({ env, want }) => {
  const { screen, writes } = screenOf({ isTTY: true }, env);
  screen.print([[{ text: 'down', tone: 'red' }]]);
  expect(writes).toEqual([want]);
});

it('does not count colour in the width of a column', () => {
  const { screen, writes } = screenOf({ isTTY: true });
  const rows = [
    [{ text: 'a', tone: 'red' }, 'x'],
    ['bb', 'y'],
  ];
  screen.print(table(rows, screen.width));
  expect(writes).toEqual(['\x1b[31ma\x1b[0m   x\nbb  y\n']);
});

it('lets no control character through', () => {
  const { screen, writes } = screenOf({ isTTY: true });
  screen.print([['a\x1b[2Jb\nc\u202ed\x9be']]);
  expect(writes).toEqual(['a [2Jb c d e\n']);
});

it('keeps the view below the lines, within the terminal, and draws it only when it changes', () => {
  const { screen, writes } = screenOf({ isTTY: true, columns: 20, rows: 3 }, { NO_COLOR: '1' });
  const view = [['node-1  ', 'web web web web'], ['node-2'], ['node-3']];
  screen.show(view);
  screen.show(view);
  screen.print([['booted']]);
  const drawn = unwrapped('node-1  web web web…\n… and 2 more lines\n');
  expect(writes).toEqual([drawn, `\r\x1b[2A\x1b[Jbooted\n${drawn}`]);
});
