import { existsSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { ManualClock } from '../../test/support/manual-clock.js';
import { eventually } from '../lab/wait.js';
import { systemClock } from '../utils/clock.js';
import { runUserCommand } from './user-command.js';

function start(script: string, more = {}, clock = systemClock) {
  const lines: string[] = [];
  const call = { command: ['sh', '-c', script], env: {}, timeoutMs: 0, onLine: (line) => lines.push(line), ...more };
  return { lines, result: runUserCommand(clock, call) };
}

it.each([
  { script: 'true', end: 'succeeded', message: 'succeeded' },
  { script: 'exit 3', end: 'failed', message: 'exited with 3', code: 3 },
  { script: 'kill -KILL $$', end: 'failed', message: 'was ended by SIGKILL' },
  { script: '', more: { command: ['no-such-program'] }, end: 'unstarted', message: 'was not found' },
  { script: 'true', more: { signal: AbortSignal.abort() }, end: 'stopped', message: 'was stopped' },
])('says that a command $message', async ({ script, more, end, message, code }) => {
  expect(await start(script, more).result).toEqual({ end, message, code });
});

it('hands over text as it is, and passes on lines that are safe for a terminal', async () => {
  const { lines, result } = start('echo "$TEXT"; printf "a\\033b\\rlast"', { env: { TEXT: '$(echo x); `y`\0z' } });
  await result;
  expect(lines).toEqual(['$(echo x); `y` z', 'a b', 'last']);
});

it('lets a command that is stopped clean up', async () => {
  const stop = new AbortController();
  const script = 'trap "echo tidied; exit 0" TERM; sleep 100 & echo up; wait';
  const { lines, result } = start(script, { signal: stop.signal });
  await eventually(() => expect(lines).toEqual(['up']));
  stop.abort();
  expect([(await result).end, lines]).toEqual(['stopped', ['up', 'tidied']]);
});

it('kills a command that ignores its time limit, and its children', async () => {
  const clock = new ManualClock();
  const { lines, result } = start('trap "" TERM; sleep 100 & echo $!; wait', { timeoutMs: 5000 }, clock);
  await eventually(() => expect(lines).toHaveLength(1));
  await clock.advance(15_000);
  expect(await result).toEqual({ end: 'timedOut', message: 'did not end within 5s' });
  await eventually(() => expect(existsSync(`/proc/${lines[0]}/cwd`)).toBe(false));
});
