import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { lastLines, outputOf, run } from '../../src/lab/programs.js';

const FOLDER = fileURLToPath(new URL('.', import.meta.url));
const MODEL = 'watchdog.pml';

/** Spin writes its verifier in C, and calls gcc by that name. */
export const MODEL_CHECKER = [
  { program: 'spin', apt: ['spin'] },
  { program: 'gcc', apt: ['gcc', 'libc6-dev'], dnf: ['gcc'], zypper: ['gcc'] },
];

/** Only assertions are checked. All processes share all state, so partial-order reduction would gain nothing. */
const COMPILER_FLAGS = ['-w', '-DSAFETY', '-DNOREDUCE', '-DNOFAIR', '-DNOCOMP'];

interface Limits {
  readonly depth?: number;
  readonly memoryMiB?: number;
  /** Pays only for a search that runs to its end. */
  readonly optimize?: boolean;
}

type Verdict = { readonly kind: 'holds' } | { readonly kind: 'broken'; readonly rule: string; readonly trace: string };

/** The verifier prints `errors: 0`, and exits with 0, also when it has given up. */
function assertComplete(output: string): void {
  const gaveUp = /^.*(depth too small|MEMLIM|out of memory|Search not completed).*$/m.exec(output)?.[0];
  if (!gaveUp && /errors: 0$/m.test(output)) return;
  throw new Error(`the search was cut short, so it shows nothing: ${gaveUp ?? lastLines(output, 10)}`);
}

/** Searches every state of the model. `settings` are those of settings.pml, such as `N=3 WIPES`. */
export async function search(settings: string, limits: Limits = {}): Promise<Verdict> {
  const { depth = 200_000, memoryMiB = 1000, optimize = false } = limits;
  const defines = settings.split(' ').map((setting) => `-D${setting}`);
  const cwd = mkdtempSync(join(tmpdir(), 'rekindle-model-'));
  try {
    cpSync(FOLDER, cwd, { recursive: true });
    await outputOf('spin', [...defines, '-a', MODEL], { cwd });
    const flags = [...COMPILER_FLAGS, optimize ? '-O1' : '-O0', `-DMEMLIM=${memoryMiB}`];
    await outputOf('gcc', [...flags, '-o', 'pan', 'pan.c'], { cwd });
    const { stdout, stderr } = await run('./pan', ['-n', '-w22', `-m${depth}`], { cwd });
    if (!stdout.includes('assertion violated')) {
      assertComplete(stdout + stderr);
      return { kind: 'holds' };
    }

    const replay = await run('spin', [...defines, '-t', '-T', '-B', MODEL], { cwd });
    const rule = /^broken: (.*)$/m.exec(replay.stdout)?.[1] ?? lastLines(stdout, 30);
    return { kind: 'broken', rule, trace: lastLines(replay.stdout, 60) };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
