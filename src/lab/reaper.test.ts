import { expect, it } from '@jest/globals';
import { outputOf } from './programs.js';
import { Reaper, REAPER_SCRIPT } from './reaper.js';

/** Runs the script with a `kill` that prints its arguments and signals nothing. */
function signalsFor(...ids: string[]) {
  const input = ids.map((id) => `watch ${id}\nend ${id}\n`).join('');
  return outputOf('bash', ['--norc', '-c', `kill() { echo "$*"; }; cat() { :; }\n${REAPER_SCRIPT}`], { input });
}

it('signals a process and its group', async () => {
  expect(await signalsFor('42')).toContain('-STOP 42\n-KILL -- -42 42\n');
});

it('signals nothing for an id that is not a number above 1', async () => {
  expect(await signalsFor('1', '01', '+1', '0', '-1', '-42', '', '4294967297', 'NaN', '42 1', '%1', '*')).toBe('');
});

it.each([1, 0, -1, 2.5, NaN])('refuses to be told of %d', async (id) => {
  const reaper = new Reaper([]);
  // A verb that never signals, should the check be broken.
  expect(() => reaper.tell('forget', id)).toThrow('is not the id of a process of the lab');
  await reaper.finish();
});
