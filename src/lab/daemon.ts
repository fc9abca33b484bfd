import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { type Environment, lastLines } from './programs.js';
import { waitFor } from './wait.js';
import type { Workspace } from './workspace.js';

export interface DaemonSpec {
  /** Unique in the lab. */
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: Environment;
}

/** Our environment, less what could lead a program of the lab to another cluster, or change its flags. */
export function labEnvironment(extra: Environment = {}): Environment {
  const foreign = /^(REKINDLE_|KUBE|ETCD_|NODE_NAME$|POD_|(https?|all)_proxy$)/i;
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !foreign.test(name))), ...extra };
}

/** A long-running program of the lab. It can be stopped and started again, and keeps one log through all that. */
export class Daemon {
  readonly name: string;
  readonly #workspace: Workspace;
  readonly #spec: DaemonSpec;
  readonly #logFile: string;
  #child: ChildProcess | undefined;
  #exit = Promise.resolve<number | null>(null);

  constructor(workspace: Workspace, spec: DaemonSpec) {
    this.name = spec.name;
    this.#workspace = workspace;
    this.#spec = spec;
    this.#logFile = workspace.write(`logs/${spec.name}.log`, '');
  }

  /** Undefined while it is not running. */
  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Starts the process unless it is running, and does not wait for it to be ready. */
  launch(): void {
    if (this.#child) return;
    const { reaper, dir, signal } = this.#workspace;
    signal.throwIfAborted();
    const log = openSync(this.#logFile, 'a');
    const { command, args, env } = this.#spec;
    // Detached, so that Ctrl-C reaches only the lab's owner.
    const child = spawn(command, args, {
      cwd: dir,
      env: labEnvironment(env),
      detached: true,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
    const { pid } = child.on('error', () => undefined);
    if (pid === undefined) throw new Error(`cannot run ${command}`);
    reaper.tell('watch', pid);
    this.#child = child;
    this.#exit = new Promise((resolve) => {
      child.on('exit', (code) => {
        reaper.tell('forget', pid);
        this.#child = undefined;
        resolve(code);
      });
    });
  }

  /** Waits until `probe` holds, and fails at once if the process ends. */
  async untilReady(probe: () => boolean | Promise<boolean>): Promise<void> {
    const details = (): string => lastLines(this.log(), 15);
    const settled = async (): Promise<boolean> => !this.#child || (await probe());
    await waitFor(`${this.name} to be ready`, settled, { details, timeoutMs: 150_000, signal: this.#workspace.signal });
    if (!this.#child) throw new Error(`${this.name} ended while starting:\n${details()}`);
  }

  /** The exit code of the present or last run; null if a signal ended it. */
  exited(): Promise<number | null> {
    return this.#exit;
  }

  /** Signals the process alone: for SIGSTOP and SIGCONT, or a SIGKILL that its children survive. */
  signal(name: NodeJS.Signals): void {
    this.#child?.kill(name);
  }

  /** SIGKILL for the process and its descendants, as when a container dies. */
  async kill(): Promise<void> {
    if (this.pid === undefined) return;
    this.signal('SIGSTOP');
    this.#workspace.reaper.tell('end', this.pid);
    await this.#exit;
  }

  /** SIGTERM; gives the exit code. */
  terminate(): Promise<number | null> {
    this.signal('SIGTERM');
    return this.#exit;
  }

  /** Standard output and error of every run so far. */
  log(): string {
    return this.#workspace.signal.aborted ? '' : readFileSync(this.#logFile, 'utf8');
  }
}
