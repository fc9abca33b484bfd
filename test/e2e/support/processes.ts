import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import { labEnvironment } from '../../../src/lab/daemon.js';
import { eventually, waitFor } from '../../../src/lab/wait.js';

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

/** Empty for a process that has ended, even if nobody has reaped it yet. */
const commandLine = (pid: number) => readProc(`${pid}/cmdline`).split('\0').filter(Boolean);

function descendants(pid: number): number[] {
  const tasks = existsSync(`/proc/${pid}/task`) ? readdirSync(`/proc/${pid}/task`) : [];
  const children = tasks.flatMap((task) => readProc(`${pid}/task/${task}/children`).split(' ').filter(Boolean));
  return children.map(Number).flatMap((child) => [child, ...descendants(child)]);
}

/** Runs Node with these arguments in a process group of its own, as a shell would. It is expected to start a lab. */
export function startLabOwner(args: string[], env = {}) {
  const settings = Object.entries(process.env).filter(([name]) => name.startsWith('REKINDLE_LAB_'));
  const child = spawn(process.execPath, args, {
    detached: true,
    env: labEnvironment({ ...Object.fromEntries(settings), ...env }),
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  let ended = false;
  const exited = new Promise<number | null>((resolve) => child.on('close', resolve)).finally(() => (ended = true));

  return {
    exited,
    output: () => output,
    /** As Ctrl-C does, this signals the whole group. */
    signal: (name: NodeJS.Signals) => ended || process.kill(-child.pid!, name),
    async untilOutput(text: string, timeoutMs = 170_000) {
      await waitFor(`"${text}"`, () => ended || output.includes(text), { timeoutMs, details: () => output });
      expect(output).toContain(text);
    },
    /** What the lab consists of just now, and a function that lists what remains of that. */
    footprint() {
      const processes = descendants(child.pid!).map((pid) => ({ pid, words: commandLine(pid) }));
      const reaper = processes.find(({ words }) => words.includes('rekindle-lab-reaper'));
      const folders = reaper?.words.slice(-2).filter((folder) => existsSync(folder)) ?? [];
      expect(folders).toHaveLength(2);
      const remains = () => [
        ...processes.map(({ pid }) => commandLine(pid).join(' ')).filter(Boolean),
        ...folders.filter((folder) => existsSync(folder)),
      ];
      return {
        parts: remains(),
        untilGone: () => eventually(() => expect(remains()).toEqual([]), { timeoutMs: 30_000 }),
      };
    },
  };
}
