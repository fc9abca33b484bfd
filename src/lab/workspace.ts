import { randomBytes } from 'node:crypto';
import { accessSync, constants, mkdirSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { childController } from '../utils/abort.js';
import { Ports } from './ports.js';
import { Reaper } from './reaper.js';

const TMPFS = '/dev/shm';

function hasRoomyTmpfs(): boolean {
  try {
    accessSync(TMPFS, constants.W_OK);
    const { bavail, bsize } = statfsSync(TMPFS);
    return bavail * bsize > 2 ** 30;
  } catch {
    return false;
  }
}

/** The folders, ports and processes of one lab. All of them go with `close`, or with the death of this process. */
export class Workspace {
  readonly dir: string;
  /** For etcd. It is apart from `dir` because a tmpfs often forbids running programs. */
  readonly dataDir: string;
  readonly ports = new Ports();
  readonly reaper: Reaper;
  readonly #closing: AbortController;

  constructor(signal?: AbortSignal) {
    const name = `rekindle-lab-${randomBytes(6).toString('hex')}`;
    this.dir = join(tmpdir(), name);
    this.dataDir = join(hasRoomyTmpfs() ? TMPFS : tmpdir(), `${name}-data`);
    for (const folder of [this.dir, this.dataDir]) mkdirSync(folder, { mode: 0o700 });
    this.reaper = new Reaper([this.dir, this.dataDir]);
    this.#closing = childController(signal);
  }

  /** Aborts when the lab stops. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** The full path of a file of the lab, whose folder then exists. */
  path(name: string): string {
    const path = join(this.dir, name);
    // Work that ends late must not bring the removed folder back.
    if (!this.signal.aborted) mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  write(name: string, content: string | Uint8Array, mode = 0o600): string {
    const path = this.path(name);
    writeFileSync(path, content, { mode });
    return path;
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error('the lab has stopped'));
    await this.reaper.finish();
    this.ports.release();
  }
}
