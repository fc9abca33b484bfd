// Times `rekindle diff` on trees of growing size. Usage: npm run bench:diff
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { plainText, table } from '../src/cli/terminal/layout.js';
import { EXECUTABLE } from '../src/lab/project.js';
import { median } from '../test/rigs/usage.js';

const SIZES = [0, 10_000, 100_000];
const FILES_IN_A_FOLDER = 100;
const CHANGE_EVERY = 10;
const RUNS = 3;

function writeTree(root: string, size: number, changed: boolean): void {
  mkdirSync(root);
  for (let index = 0; index < size; index++) {
    const folder = join(root, 'etc', `app-${Math.floor(index / FILES_IN_A_FOLDER)}`);
    if (index % FILES_IN_A_FOLDER === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(
      join(folder, `${index}.conf`),
      `${index}`.padEnd(1024, changed && index % CHANGE_EVERY === 0 ? 'b' : 'a'),
    );
  }
}

function writePolicy(path: string): void {
  const rules = Array.from({ length: 10 }, (_, digit) => ({
    files: [`/etc/app-*${digit}/**`],
    actions: [{ type: 'Reload', unit: `app-${digit}.service` }],
  }));
  writeFileSync(path, JSON.stringify({ kind: 'RebootPolicy', spec: { rules } }));
}

/** The seconds on the clock and on the CPU, as the shell's `time` gives them. */
function timeDiff(cwd: string, size: number): { wall: number; cpu: number } {
  const script = 'TIMEFORMAT="%R %U %S"; { time "$@"; } 2>&1';
  const command = [process.execPath, EXECUTABLE, 'diff', 'old', 'new', '--policy', 'policy.json', '-o', 'json'];
  const env = { ...process.env, LC_ALL: 'C' };
  const lines = execFileSync('bash', ['-c', script, 'bash', ...command], { cwd, env, maxBuffer: 2 ** 28 })
    .toString()
    .trim()
    .split('\n');
  const [wall = NaN, user = NaN, system = NaN] = (lines.pop() ?? '').split(' ').map(Number);
  const { changes } = JSON.parse(lines.join('\n')) as { changes: unknown[] };
  if (changes.length !== size / CHANGE_EVERY) throw new Error(`diff found ${changes.length} changes in ${size} files`);
  return { wall, cpu: user + system };
}

function measure(size: number): { size: number; wall: number; cpu: number } {
  const folder = mkdtempSync(join(tmpdir(), 'rekindle-bench-'));
  try {
    writeTree(join(folder, 'old'), size, false);
    writeTree(join(folder, 'new'), size, true);
    writePolicy(join(folder, 'policy.json'));
    const runs = Array.from({ length: RUNS }, () => timeDiff(folder, size));
    return { size, wall: median(runs.map(({ wall }) => wall)), cpu: median(runs.map(({ cpu }) => cpu)) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const results = SIZES.map(measure);
const startUp = results[0]?.cpu ?? 0;
const rows = results.map(({ size, wall, cpu }) => [
  String(size),
  wall.toFixed(2),
  cpu.toFixed(2),
  size > 0 ? (((cpu - startUp) / size) * 1e6).toFixed(0) : '',
]);
console.log(plainText(table([['FILES A SIDE', 'WALL S', 'CPU S', 'CPU µS A FILE, LESS START-UP'], ...rows], Infinity)));
