import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheFolder } from '../../../src/lab/install/cache.js';
import { type Installer, step } from '../../../src/lab/install/progress.js';
import { withLock } from '../../../src/lab/locks.js';
import { projectPath } from '../../../src/lab/project.js';
import { runContained } from './contained.js';
import { standInBase } from './systems.js';

/** `idle` has a shell, and sleeps: it serves for pod sandboxes and workloads. */
export const Image = {
  full: 'localhost/rekindle:lab',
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

/** Builds the Dockerfile, and writes `images` to `folder` as one OCI layout. */
export async function buildImages(images: readonly string[], folder: string, context: Installer): Promise<void> {
  const root = await standInBase(context);
  const store = cacheFolder('images', context.env);
  await mkdir(store, { recursive: true });
  const storage = [`--root=${join(store, 'root')}`, `--runroot=${folder}.run`, '--storage-driver=overlay'];
  const buildah: Buildah = (...args) => runContained(['buildah', ...storage, ...args], context);
  const build = ['bud', '--isolation=chroot', '--pull-never', '--layers', `--build-arg=BASE=${Image.idle}`];
  const work = async (): Promise<void> => {
    await commitBase(buildah, root, context);
    await step(context, 'Building the images', async () => {
      // The tag keeps the build stage's layers for the next run.
      await buildah(...build, '--tag=localhost/rekindle-build', '--target=build', projectPath());
      if (images.includes(Image.full)) await buildah(...build, `--tag=${Image.full}`, projectPath());
      await buildah(...build, `--tag=${Image.agent}`, '--target=agent', projectPath());
      await buildah('rmi', '--prune');
    });
    await step(context, 'Exporting the images', async () => {
      for (const image of images) {
        await buildah('push', '--compression-level=1', image, `oci:${folder}:${image}`);
      }
    });
  };
  await withLock(store, work, context.signal);
}
