import { createHash } from 'node:crypto';
import {
  type BigIntStats,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
} from 'node:fs';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { ChangeType, FileChange } from '../../api/change.js';
import { SECOND } from '../../utils/duration.js';
import { codeOf } from '../../utils/errors.js';
import { compareText } from '../../utils/text.js';

export interface Entry {
  readonly type: 'file' | 'folder' | 'link' | 'special';
  readonly mode: number;
  readonly owner: string;
  /** A file's digest, a link's target, or a device's number. */
  readonly content: string;
  /** While the file still has this, it need not be read again. */
  readonly stamp?: string;
}

/** By path below the root, which is itself the empty path. Each character of a path is one byte: names need not be UTF-8. */
export type Tree = ReadonlyMap<string, Entry>;

interface ScanOptions {
  readonly maxEntries: number;
  readonly now: number;
  readonly earlier?: Tree;
  /** Called now and then. It throws to end the scan. */
  readonly checkpoint?: () => void;
}

/** A second write within one tick of the file system's clock leaves the stamp as it was. */
const STAMP_TICK_MS = 2 * SECOND;
const CALLS_IN_A_TURN = 256;

function stampOf({ ino, size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${ino}:${size}:${mtimeNs}:${ctimeNs}`;
}

/** Synchronous calls cost a fraction of the others, so it makes those and gives way in between. */
class Scan {
  readonly #root: string;
  readonly #options: ScanOptions;
  readonly #tree = new Map<string, Entry>();
  #buffer: Buffer | undefined;
  #calls = 0;

  constructor(root: string, options: ScanOptions) {
    this.#root = Buffer.from(root).toString('latin1');
    this.#options = options;
  }

  async run(): Promise<Tree> {
    const pending = [''];
    for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
      try {
        for (const name of await this.#visit(path)) pending.push(`${path}/${name}`);
      } catch (error) {
        // Removed since its folder was listed.
        if (codeOf(error) !== 'ENOENT' || path === '') throw error;
      }
      if (this.#tree.size + pending.length > this.#options.maxEntries) {
        throw new Error(`it holds more than ${this.#options.maxEntries} files and folders`);
      }
      if (this.#turnIsOver()) await this.#giveWay();
    }
    return this.#tree;
  }

  /** Gives the names in it, if it is a folder. */
  async #visit(path: string): Promise<string[]> {
    const local = Buffer.from(this.#root + path, 'latin1');
    const stats = lstatSync(local, { bigint: true });
    const names = stats.isDirectory() ? readdirSync(local, 'latin1') : [];
    const access = { mode: Number(stats.mode) & 0o7777, owner: `${stats.uid}:${stats.gid}` };
    let entry: Entry;
    if (stats.isFile()) entry = await this.#file(path, local, stats, access);
    else if (stats.isDirectory()) entry = { type: 'folder', ...access, content: '' };
    else if (stats.isSymbolicLink()) entry = { type: 'link', ...access, content: readlinkSync(local, 'latin1') };
    else entry = { type: 'special', ...access, content: `${stats.mode >> 12n}:${stats.rdev}` };
    this.#tree.set(path, entry);
    return names;
  }

  async #file(path: string, local: Buffer, stats: BigIntStats, access: Pick<Entry, 'mode' | 'owner'>): Promise<Entry> {
    const stamp = stampOf(stats);
    const earlier = this.#options.earlier?.get(path);
    if (earlier?.stamp === stamp) return earlier;
    const settled = Math.abs(this.#options.now - Number(stats.ctimeMs)) > STAMP_TICK_MS;
    return { type: 'file', ...access, content: await this.#digest(local), stamp: settled ? stamp : undefined };
  }

  async #digest(local: Buffer): Promise<string> {
    const buffer = (this.#buffer ??= Buffer.allocUnsafe(64 * 1024));
    const hash = createHash('sha256');
    // It may have become a link or a pipe since we looked.
    const descriptor = openSync(local, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer)) {
        hash.update(buffer.subarray(0, size));
        if (this.#turnIsOver()) await this.#giveWay();
      }
    } finally {
      closeSync(descriptor);
    }
    return hash.digest('base64');
  }

  #turnIsOver(): boolean {
    return ++this.#calls % CALLS_IN_A_TURN === 0;
  }

  async #giveWay(): Promise<void> {
    await yieldTurn();
    this.#options.checkpoint?.();
  }
}

/** Every file, folder and link under `root`. Links are recorded, never followed. Throws if any part cannot be read. */
export function scanTree(root: string, options: ScanOptions): Promise<Tree> {
  return new Scan(root, options).run();
}

function difference(before: Entry, after: Entry): string {
  if (before.type !== after.type) return `${before.type} to ${after.type}`;
  const aspects = [
    before.content !== after.content && (after.type === 'link' ? 'target' : 'content'),
    before.mode !== after.mode && 'mode',
    before.owner !== after.owner && 'owner',
  ];
  return aspects.filter(Boolean).join(', ');
}

/** A folder that comes or goes with files in it is no change of its own. */
function onlyIn(tree: Tree, other: Tree): string[] {
  const paths = [...tree.keys()].filter((path) => !other.has(path));
  const parents = new Set(paths.filter(Boolean).map((path) => path.slice(0, path.lastIndexOf('/'))));
  return paths.filter((path) => !parents.has(path));
}

/** Sorted by name. `prefix` is the path for which the root stands, with no final slash. */
export function treeChanges(before: Tree, after: Tree, prefix: string): FileChange[] {
  const at = (path: string, change: ChangeType, detail?: string): FileChange => {
    const name = prefix + Buffer.from(path, 'latin1').toString();
    return { kind: 'File', name: name || '/', change, detail };
  };
  const changes = [
    ...onlyIn(before, after).map((path) => at(path, 'Removed')),
    ...onlyIn(after, before).map((path) => at(path, 'Added')),
  ];
  for (const [path, entry] of after) {
    const old = before.get(path);
    const detail = old && old !== entry && difference(old, entry);
    if (detail) changes.push(at(path, 'Modified', detail));
  }
  return changes.sort((a, b) => compareText(a.name, b.name));
}
