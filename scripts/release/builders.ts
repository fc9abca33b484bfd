import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Installer } from '../../src/lab/install/progress.js';
import { lastLines, outputOf } from '../../src/lab/programs.js';
import { messageOf, UserError } from '../../src/utils/errors.js';
import { digestIn, type Image, PLATFORMS, referenceOf } from './names.js';

export const BUILDERS = ['docker', 'podman', 'buildah'] as const;
export type BuilderName = (typeof BUILDERS)[number];

interface BuildSettings {
  readonly source: string;
  /** A temporary folder with a name of its own. */
  readonly scratch: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly base?: string;
  readonly reuseLayers?: boolean;
  readonly plainHttp?: boolean;
}

export interface Builder {
  readonly name: BuilderName;
  /** Throws unless the registry has the image. */
  lookUp(image: Image): Promise<unknown>;
  /** Builds the Dockerfile in `folder`, and keeps nothing. */
  tryOut(folder: string, platforms: readonly string[]): Promise<unknown>;
  build(image: Image, platforms: readonly string[]): Promise<unknown>;
  /** Pushes what was built, and gives its digest. */
  push(image: Image, platforms: readonly string[]): Promise<string>;
  close(): Promise<void>;
}

const baseFlags = ({ base }: BuildSettings): string[] => (base ? [`--build-arg=BASE=${base}`] : []);

// A cached `apt-get install` would lack the security updates since then.
const cacheFlags = ({ reuseLayers }: BuildSettings): string[] => (reuseLayers ? [] : ['--no-cache']);

function imageFlags({ target }: Image, settings: BuildSettings): string[] {
  const labels = Object.entries(settings.labels).map(([key, value]) => `--label=${key}=${value}`);
  return [`--target=${target}`, ...baseFlags(settings), ...labels, settings.source];
}

/** buildx cannot always keep an image of several platforms. So it builds into its cache, and pushes from there. */
function buildx(settings: BuildSettings, context: Installer): Builder {
  const docker = (...args: string[]): Promise<string> => outputOf('docker', ['buildx', ...args], context);
  const build = (platforms: readonly string[], output: string, args: readonly string[]): Promise<string> =>
    docker('build', `--platform=${platforms.join(',')}`, `--output=${output}`, ...args);
  return {
    name: 'docker',
    lookUp: (image) => docker('imagetools', 'inspect', '--raw', referenceOf(image)),
    tryOut: (folder, platforms) => build(platforms, 'type=cacheonly', ['--no-cache', ...baseFlags(settings), folder]),
    build: (image, platforms) =>
      build(platforms, 'type=cacheonly', [...cacheFlags(settings), ...imageFlags(image, settings)]),
    async push(image, platforms) {
      const file = join(settings.scratch, `${image.target}.json`);
      const output = `type=registry${settings.plainHttp ? ',registry.insecure=true' : ''}`;
      const naming = [`--tag=${referenceOf(image)}`, `--metadata-file=${file}`];
      await build(platforms, output, [...naming, ...imageFlags(image, settings)]);
      const metadata = JSON.parse(await readFile(file, 'utf8')) as Record<string, unknown>;
      return digestIn(String(metadata['containerimage.digest']), image.repository);
    },
    close: () => Promise.resolve(),
  };
}

/** Podman builds with Buildah's code, and takes the same arguments. */
function buildah(name: 'podman' | 'buildah', settings: BuildSettings, context: Installer): Builder {
  const tool = (...args: string[]): Promise<string> => outputOf(name, args, context);
  const tls = settings.plainHttp ? ['--tls-verify=false'] : [];
  // A list grows with every build into it, so no two runs may share one.
  const localName = (use: string): string => `localhost/${basename(settings.scratch).toLowerCase()}:${use}`;
  const lists: string[] = [];
  const newList = async (): Promise<string> => {
    const list = localName(String(lists.length));
    await tool('manifest', 'create', list);
    lists.push(list);
    return list;
  };
  const built = new Map<string, string>();
  return {
    name,
    // Unlike `manifest inspect`, this reads a plain image too, and can do without TLS in every version.
    lookUp: async (image) => tool('manifest', 'add', ...tls, await newList(), `docker://${referenceOf(image)}`),
    async tryOut(folder, platforms) {
      const trial = localName('trial');
      for (const platform of platforms) {
        await tool('build', `--platform=${platform}`, '--no-cache', `--tag=${trial}`, ...baseFlags(settings), folder);
        await tool('rmi', trial);
      }
    },
    async build(image, platforms) {
      const list = await newList();
      const flags = ['--layers', `--manifest=${list}`, ...cacheFlags(settings), ...imageFlags(image, settings)];
      for (const platform of platforms) await tool('build', `--platform=${platform}`, ...flags);
      built.set(image.target, list);
    },
    async push(image) {
      const file = join(settings.scratch, `${image.target}.digest`);
      const fromAndTo = [built.get(image.target) ?? '', `docker://${referenceOf(image)}`];
      await tool('manifest', 'push', '--all', ...tls, `--digestfile=${file}`, ...fromAndTo);
      return digestIn(await readFile(file, 'utf8'), image.repository);
    },
    async close() {
      // With no signal, since this also follows Ctrl-C.
      for (const list of lists) await outputOf(name, ['manifest', 'rm', list], { env: context.env }).catch(() => '');
    },
  };
}

/** The first of `names` that works. Docker must have a running engine too. */
export async function findBuilder(
  names: readonly BuilderName[],
  settings: BuildSettings,
  context: Installer,
): Promise<Builder> {
  const obstacles = [];
  for (const name of names) {
    try {
      await outputOf(name, name === 'docker' ? ['buildx', 'inspect', '--bootstrap'] : ['info'], context);
      return name === 'docker' ? buildx(settings, context) : buildah(name, settings, context);
    } catch (error) {
      context.signal?.throwIfAborted();
      obstacles.push(
        messageOf(error)
          .replace(/^spawn (\w+) ENOENT$/, '$1 is not installed')
          .split('\n')[0],
      );
    }
  }
  throw new UserError(`a release needs Docker with buildx, Podman or Buildah:\n  ${obstacles.join('\n  ')}`);
}

function trialFailure(name: BuilderName, platforms: readonly string[], message: string): string {
  const [which, cause] = [platforms.join(' and '), lastLines(message, 4)];
  // The words of Buildah and of buildx for a failed pull.
  if (!/initializing source|pinging container registry|failed to resolve source metadata/.test(message)) {
    return `${name} cannot build for ${which}:\n${cause}`;
  }
  const advice = `Check its name, and that ${name} can pull it. --plain-http does not apply to the base image.`;
  return `${name} cannot get the base image for ${which}:\n${cause}\n${advice}`;
}

/** The platforms that were `asked` for. Else both, if the builder can, and else this machine's own. */
export async function choosePlatforms(
  builder: Pick<Builder, 'name' | 'tryOut'>,
  asked: readonly string[] | undefined,
  { source, scratch }: Pick<BuildSettings, 'source' | 'scratch'>,
  context: Installer,
): Promise<readonly string[]> {
  const folder = join(scratch, 'trial');
  const base = /^ARG BASE=.*$/m.exec(await readFile(join(source, 'Dockerfile'), 'utf8'))?.[0] ?? 'ARG BASE';
  // Where the base lacks a platform, a builder may use another with only a warning.
  const check =
    'RUN dpkg --print-architecture | grep -x "$TARGETARCH" || { echo "the base image is not for $TARGETARCH" >&2; exit 1; }';
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'Dockerfile'), [base, 'FROM ${BASE}', 'ARG TARGETARCH', check, ''].join('\n'));

  const obstacleTo = async (platforms: readonly string[]): Promise<string | undefined> => {
    try {
      await builder.tryOut(folder, platforms);
      return undefined;
    } catch (error) {
      context.signal?.throwIfAborted();
      return trialFailure(builder.name, platforms, messageOf(error));
    }
  };
  const wanted = asked ?? PLATFORMS;
  const obstacle = await obstacleTo(wanted);
  if (!obstacle) return wanted;
  if (asked) throw new UserError(obstacle);
  const own = [process.arch === 'arm64' ? 'linux/arm64' : 'linux/amd64'];
  const ownObstacle = await obstacleTo(own);
  if (ownObstacle) throw new UserError(ownObstacle);
  context.say(`warning: ${obstacle}\nGoing on with ${own.join()} alone.`);
  return own;
}
