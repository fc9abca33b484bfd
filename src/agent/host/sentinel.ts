import { type BigIntStats, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Change } from '../../api/change.js';
import { MINUTE, SECOND } from '../../utils/duration.js';
import { messageOf } from '../../utils/errors.js';
import { otherChange } from '../report.js';
import { type HostView, locate, readSmallFile } from './host-files.js';

const MAX_LIST_BYTES = 2 ** 20;
/** A package script touches the sentinel and adds to the list in one go. Further apart, the two are unrelated. */
const SAME_UPGRADE_MS = MINUTE;
/** By now the list would have followed. */
const LIST_DELAY_MS = 5 * SECOND;

interface Stamp {
  readonly identity: string;
  readonly version: string;
  readonly modifiedAt: number;
}

/** A sentinel that exists, with its list of packages. */
export interface Sentinel {
  readonly stamp: Stamp;
  readonly list?: Stamp & { readonly packages: readonly string[] };
}

function stampOf({ ino, birthtimeNs, mtimeNs, mtimeMs, size }: BigIntStats): Stamp {
  return { identity: `${ino}:${birthtimeNs}`, version: `${ino}:${mtimeNs}:${size}`, modifiedAt: Number(mtimeMs) };
}

/** What is not a list of packages gives none, and so means a reboot. */
export async function parsePackages(bytes: Uint8Array | undefined): Promise<string[]> {
  // Imported late: the decoder costs memory on every node, and most of the time there is no list.
  const { decodeText } = await import('../../utils/decode-text.js');
  try {
    const lines = bytes ? decodeText(bytes).split('\n') : [];
    return lines.map((line) => line.trim()).filter(Boolean);
  } catch {
    return [];
  }
}

/** `earlier` saves reading a list that has not changed. */
export async function readSentinel(view: HostView, path: string, earlier?: Sentinel): Promise<Sentinel | undefined> {
  const options = { bigint: true, throwIfNoEntry: false } as const;
  try {
    const local = locate(view, path);
    const stats = statSync(local, options);
    if (!stats) {
      if (statSync(dirname(local), options)?.isDirectory()) return undefined;
      throw new Error(`the folder ${dirname(local)} does not exist. Check the path, and that it is mounted.`);
    }
    const listPath = locate(view, `${path}.pkgs`);
    const listStats = statSync(listPath, options);
    if (!listStats) return { stamp: stampOf(stats) };
    const stamp = stampOf(listStats);
    const known = earlier?.list?.version === stamp.version ? earlier.list.packages : undefined;
    const packages = known ?? (await parsePackages(readSmallFile(listPath, MAX_LIST_BYTES)));
    return { stamp: stampOf(stats), list: { ...stamp, packages } };
  } catch (cause) {
    throw new Error(`cannot check ${path}: ${messageOf(cause)}`, { cause });
  }
}

function newPackages({ list }: Sentinel, applied: Sentinel | undefined): readonly string[] {
  const before = applied?.list;
  if (!list || list.version === before?.version) return [];
  const appended =
    list.identity === before?.identity &&
    list.packages.length > before.packages.length &&
    before.packages.every((name, index) => name === list.packages[index]);
  // A list that was written anew may name the same packages for a new upgrade.
  return appended ? list.packages.slice(before.packages.length) : list.packages;
}

/** Something asked for a reboot and did not say why, as a person does with `touch`. */
function isUnexplained(sentinel: Sentinel, applied: Sentinel | undefined): boolean {
  const { stamp, list } = sentinel;
  if (newPackages(sentinel, applied).length === 0) return stamp.version !== applied?.stamp.version;
  return stamp.modifiedAt - (list?.modifiedAt ?? 0) > SAME_UPGRADE_MS;
}

/** Whether to remember an unexplained request, so that a package listed later cannot pass for its explanation. */
export function staysUnexplained(sentinel: Sentinel, applied: Sentinel | undefined, now: number): boolean {
  return isUnexplained(sentinel, applied) && now - sentinel.stamp.modifiedAt >= LIST_DELAY_MS;
}

export interface SentinelMemory {
  /** The sentinel as it was when actions last dealt with it. */
  readonly applied?: Sentinel;
  readonly unexplained?: boolean;
}

export function sentinelChanges(path: string, sentinel: Sentinel, { applied, unexplained }: SentinelMemory): Change[] {
  const changes = [...new Set(newPackages(sentinel, applied))].map((name): Change => ({
    kind: 'Package',
    name,
    change: 'Modified',
  }));
  if (!unexplained && !isUnexplained(sentinel, applied)) return changes;
  return [otherChange(`${path} asks for a reboot`), ...changes];
}
