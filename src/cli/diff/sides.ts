import { realpath, stat } from 'node:fs/promises';
import { scanTree, type Tree, treeChanges } from '../../agent/host/tree.js';
import type { FileChange } from '../../api/change.js';
import { machineChanges, type MachineState, readMachineConfig } from '../../importers/machine-config/machine-config.js';
import { codeOf, messageOf, UserError } from '../../utils/errors.js';
import { kindOf } from '../../utils/manifests.js';
import { readManifests } from '../read-manifests.js';

const MAX_ENTRIES = 2_000_000;

type Side = { readonly tree: Tree } | { readonly machine: MachineState };

async function readTree(path: string): Promise<Tree> {
  const tree = new Map(await scanTree(await realpath(path), { maxEntries: MAX_ENTRIES, now: 0 }));
  // The folder only stands for /, so its own mode and owner say nothing about the node.
  tree.delete('');
  return tree;
}

async function readMachine(path: string): Promise<MachineState> {
  const configs = (await readManifests(path)).filter((manifest) => kindOf(manifest) === 'MachineConfig');
  if (configs[0] && configs.length === 1) return readMachineConfig(configs[0]);
  throw new Error(`${path} must be a folder or hold one MachineConfig, but it holds ${configs.length}`);
}

async function readSide(label: string, path: string): Promise<Side> {
  try {
    const isFolder = path !== '-' && (await stat(path)).isDirectory();
    return isFolder ? { tree: await readTree(path) } : { machine: await readMachine(path) };
  } catch (cause) {
    const problem = codeOf(cause) === 'ENOENT' ? 'there is no such file or folder' : messageOf(cause);
    throw new UserError(`cannot read ${label}: ${problem.startsWith(path) ? '' : `${path}: `}${problem}`, { cause });
  }
}

/** Between two folders or two MachineConfigs. Throws a `UserError` that names the side at fault. */
export async function changesBetween(oldPath: string, newPath: string): Promise<FileChange[]> {
  const before = await readSide('OLD', oldPath);
  const after = await readSide('NEW', newPath);
  if ('tree' in before && 'tree' in after) return treeChanges(before.tree, after.tree, '');
  if ('machine' in before && 'machine' in after) return machineChanges(before.machine, after.machine);
  const [folder, file] = 'tree' in before ? [oldPath, newPath] : [newPath, oldPath];
  throw new UserError(
    `cannot compare the folder ${folder} with the MachineConfig ${file}. Give two folders or two MachineConfigs.`,
  );
}
