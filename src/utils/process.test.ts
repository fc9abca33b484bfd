import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { getPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, it } from '@jest/globals';
import { ManualClock } from '../../test/support/manual-clock.js';
import { eventually } from '../lab/wait.js';
import { systemClock } from './clock.js';
import { runProcess } from './process.js';

const folder = mkdtempSync(join(tmpdir(), 'rekindle-'));
afterAll(() => rmSync(folder, { recursive: true }));

const call = { env: process.env, timeoutMs: 60_000, maxOutputBytes: 1000, isSupervised: true };
const shell = (script: string, more = {}, clock = systemClock) =>
  runProcess(clock, { ...call, command: ['sh', '-c', script], ...more });
const isAlive = (pid: string) => existsSync(`/proc/${pid.trim()}/cwd`);

it('gives a supervised program its input and a lower priority, and ends what it leaves behind', async () => {
  const result = await shell('cat; nice; sleep 100 & echo $! >&2; exit 2', { input: 'in ' });
  expect(result).toMatchObject({ end: 'exited', code: 2, stdout: `in ${Math.min(19, getPriority() + 10)}\n` });
  await eventually(() => expect(isAlive(result.stderr)).toBe(false));
});

it.each([
  { script: 'yes', want: { end: 'flooded', isWhole: false } },
  { script: 'kill -KILL $$', want: { end: 'signalled', signal: 'SIGKILL' } },
])('a supervised $script is $want.end', async ({ script, want }) => {
  expect(await shell(script)).toMatchObject(want);
});

it('ends a supervised program and its children in time, though none of our timers fires', async () => {
  const clock = new ManualClock();
  const result = shell('sleep 100 & echo $!; wait', { timeoutMs: 1500 }, clock);
  clock.freezeFor(1500);
  const { end, stdout } = await result;
  expect(end).toBe('timedOut');
  await eventually(() => expect(isAlive(stdout)).toBe(false));
});

it('only a supervised program dies with the process that started it', async () => {
  const from = (file: string) => JSON.stringify(fileURLToPath(new URL(file, import.meta.url)));
  const script = `import { runProcess } from ${from('process.ts')}; import { systemClock } from ${from('clock.ts')};
    for (const isSupervised of [true, false]) {
      const command = ['sh', '-c', 'sleep 100 & echo $! >' + process.argv[1] + '/' + isSupervised + '; wait'];
      runProcess(systemClock, { command, env: process.env, timeoutMs: 0, maxOutputBytes: 1, isSupervised });
    }`;
  const parent = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script, folder]);
  const pidOf = (name: string) => eventually(() => /^(\d+)\n/.exec(readFileSync(join(folder, name), 'utf8'))[1]);
  const [supervised, free] = await Promise.all([pidOf('true'), pidOf('false')]);
  parent.kill('SIGKILL');
  await eventually(() => expect(isAlive(supervised)).toBe(false));
  expect(isAlive(free)).toBe(true);
  process.kill(Number(free));
}, 60_000);
