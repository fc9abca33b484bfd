import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon } from '../../../src/lab/daemon.js';
import { cachedFolder } from '../../../src/lab/install/cache.js';
import { type Installer, step } from '../../../src/lab/install/progress.js';
import { LOOPBACK } from '../../../src/lab/ports.js';
import { isExecutable } from '../../../src/lab/programs.js';
import type { Workspace } from '../../../src/lab/workspace.js';
import { unpackPackage } from '../install/debian-package.js';

const NAME = 'docker-registry';

async function registryProgram(context: Installer): Promise<string> {
  const fill = (staged: string, scratch: string): Promise<void> =>
    step(context, `Fetching the package ${NAME} with apt-get`, async () => {
      await unpackPackage(NAME, scratch, context);
      await copyFile(join(scratch, 'usr/bin', NAME), join(staged, NAME));
    });
  const isComplete = (folder: string): boolean => isExecutable(join(folder, NAME));
  return join(await cachedFolder({ name: NAME, isComplete, fill }, context), NAME);
}

/** A real registry with no TLS and no login, which keeps its contents in the folder `storage`. */
export async function startRegistry(
  workspace: Workspace,
  { address, storage }: { readonly address: string; readonly storage: string },
  context: Installer,
): Promise<Daemon> {
  const name = `registry-${address}`;
  const settings = { version: '0.1', http: { addr: address }, storage: { filesystem: { rootdirectory: storage } } };
  const args = ['serve', workspace.write(`${name}.yaml`, JSON.stringify(settings))];
  const daemon = new Daemon(workspace, { name, command: await registryProgram(context), args });
  daemon.launch();
  await daemon.untilReady(() =>
    fetch(`http://${address}/v2/`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return daemon;
}

/** Serves `storage` on loopback for as long as `work` takes, and tells it the address. */
export async function withRegistry(
  workspace: Workspace,
  storage: string,
  context: Installer,
  work: (address: string) => Promise<unknown>,
): Promise<void> {
  const address = `${LOOPBACK}:${await workspace.ports.reserve()}`;
  const registry = await startRegistry(workspace, { address, storage }, context);
  try {
    await work(address);
  } finally {
    await registry.kill();
  }
}
