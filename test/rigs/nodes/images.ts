import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'shlex';
import { cacheFolder } from '../../../src/lab/install/cache.js';
import { type Installer, step } from '../../../src/lab/install/progress.js';
import { withLock } from '../../../src/lab/locks.js';
import { findProgram } from '../../../src/lab/programs.js';
import { projectPath } from '../../../src/lab/project.js';
import type { Workspace } from '../../../src/lab/workspace.js';
import { runContained } from './contained.js';
import { standInBase } from './systems.js';

/** `idle` has a shell, and sleeps: it serves for pod sandboxes and workloads. */
export const Image = {
  agent: 'localhost/rekindle-agent:lab',
  idle: 'localhost/idle:lab',
} as const;

/** The chart's values for one of them. */
export function imageValues(image: string): object {
  const [repository, tag] = image.split(':');
  return { repository, tag, pullPolicy: 'Never' };
}

const TRUSTED_CERTIFICATES = '/etc/ssl/certs/ca-certificates.crt';

type Buildah = (...args: readonly string[]) => Promise<string>;

async function commitBase(buildah: Buildah, root: string, context: Installer): Promise<void> {
  if ((await buildah('images', '--format={{.Name}}:{{.Tag}}')).includes(Image.idle)) return;
  await step(context, 'Making the stand-in base image', async () => {
    const container = (await buildah('from', 'scratch')).trim();
    await buildah('add', container, root, '/');
    // So that npm trusts whichever registry this machine trusts.
    if (existsSync(TRUSTED_CERTIFICATES))
      await buildah('add', container, TRUSTED_CERTIFICATES, '/opt/node/trusted.crt');
    await buildah(
      'config',
      '--env=PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
      '--env=NODE_EXTRA_CA_CERTS=/opt/node/trusted.crt',
      // conda's Node.js would look for it where it was installed, which only root may read.
      '--env=OPENSSL_CONF=/dev/null',
      '--cmd=sleep infinity',
      container,
    );
    await buildah('commit', '--rm', container, Image.idle);
  });
}

/** Buildah, with the images and layers that the lab keeps in its cache. */
export interface ImageStore {
  /** A script that stands in for `buildah`. */
  readonly program: string;
  readonly buildah: Buildah;
  build(source: string, target: string, tag: string): Promise<unknown>;
}

/** Work with the store that a suite needs besides its images. */
export type Publisher = (store: ImageStore, workspace: Workspace, context: Installer) => Promise<void>;

function imageStore(cache: string, workspace: Workspace, context: Installer): ImageStore {
  // The stand-in base is local. Asked for a platform, Buildah would look for it in a registry on this machine.
  const registries = workspace.write(
    'buildah/registries.conf',
    '[[registry]]\nlocation = "localhost"\nblocked = true\n',
  );
  const command = join([
    findProgram('buildah', context.env) ?? 'buildah',
    ...[`--root=${cache}/root`, `--runroot=${workspace.path('buildah/run')}`, '--storage-driver=overlay'],
    `--registries-conf=${registries}`,
  ]);
  const program = workspace.write(
    'buildah/buildah',
    `#!/bin/sh\nBUILDAH_ISOLATION=chroot exec ${command} "$@"\n`,
    0o700,
  );
  const buildah: Buildah = (...args) => runContained([program, ...args], context);
  const flags = ['--pull-never', '--layers', `--build-arg=BASE=${Image.idle}`];
  return {
    program,
    buildah,
    build: (source, target, tag) => buildah('build', ...flags, `--target=${target}`, `--tag=${tag}`, source),
  };
}

/** Builds the Dockerfile, and writes `images` to the workspace's folder `images` as one OCI layout. */
export async function buildImages(
  { images, publish }: { readonly images: readonly string[]; readonly publish?: Publisher },
  workspace: Workspace,
  context: Installer,
): Promise<void> {
  const root = await standInBase(context);
  const cache = cacheFolder('images', context.env);
  await mkdir(cache, { recursive: true });
  const store = imageStore(cache, workspace, context);
  const work = async (): Promise<void> => {
    await commitBase(store.buildah, root, context);
    await publish?.(store, workspace, context);
    await step(context, 'Building the images', async () => {
      // The tag keeps the build stage's layers for the next run.
      await store.build(projectPath(), 'build', 'localhost/rekindle-build');
      await store.build(projectPath(), 'agent', Image.agent);
      await store.buildah('rmi', '--prune');
    });
    await step(context, 'Exporting the images', async () => {
      for (const image of images) {
        await store.buildah('push', '--compression-level=1', image, `oci:${workspace.path('images')}:${image}`);
      }
    });
  };
  await withLock(cache, work, context.signal);
}
