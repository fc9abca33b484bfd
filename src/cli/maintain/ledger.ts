import { mkdirSync, readdirSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { digest } from '../../utils/digest.js';
import { codeOf, messageOf } from '../../utils/errors.js';
import { warn } from '../output.js';

/**
 * The nodes that an unfinished run of one command is done with. A finished node has no request, and a stopped run may
 * have none at all, so this is kept on disk: an empty file for each node, which needs no lock and cannot be half written.
 */
export class Ledger {
  readonly #folder: string;
  #hasWarned = false;

  constructor(run: string, env = process.env) {
    // The run's name may come from the cluster, so it is no part of a path as it is.
    this.#folder = join(
      env.XDG_STATE_HOME || join(homedir(), '.local', 'state'),
      'rekindle',
      'maintain',
      digest([run]),
    );
  }

  /** When each node was finished, by its token. */
  read(): Map<string, number> {
    const found = new Map<string, number>();
    this.#try(() => {
      for (const token of readdirSync(this.#folder)) found.set(token, statSync(join(this.#folder, token)).mtimeMs);
    }, 'ENOENT');
    return found;
  }

  /** A token that is already there keeps its time, so that copying old notes does not make them look new. */
  add(token: string, finishedAt: number): void {
    this.#try(() => {
      const file = join(this.#folder, token);
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeFileSync(file, '', { flag: 'wx' });
      utimesSync(file, new Date(finishedAt), new Date(finishedAt));
    }, 'EEXIST');
  }

  forget(tokens: Iterable<string>): void {
    this.#try(
      () => {
        for (const token of tokens) rmSync(join(this.#folder, token), { force: true });
        rmdirSync(this.#folder);
      },
      'ENOENT',
      'ENOTEMPTY',
    );
  }

  /** A full or read-only disk must not stop a run in the midst of its commands. */
  #try(action: () => void, ...harmless: readonly string[]): void {
    try {
      action();
    } catch (error) {
      if (this.#hasWarned || harmless.includes(codeOf(error) ?? '')) return;
      this.#hasWarned = true;
      warn(`cannot note the finished nodes, so a second run may repeat some: ${messageOf(error)}. Set XDG_STATE_HOME.`);
    }
  }
}
