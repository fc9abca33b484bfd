import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Installer, step } from '../../src/lab/install/progress.js';
import { findProgram, outputOf } from '../../src/lab/programs.js';
import { messageOf, UserError } from '../../src/utils/errors.js';
import { type Builder, type BuilderName, BUILDERS, choosePlatforms, findBuilder } from './builders.js';
import { chartFile, writeChecksums, writeFiles } from './files.js';
import { chartOf, type Image, referenceOf, type Release, releaseOf } from './names.js';
import { pushChart, type RegistryContext, requireUnreleased } from './registry.js';
import { cleanCommit, exportCommit, linkLibraries } from './source.js';

export const OUTPUT_FOLDER = 'release';
const PROGRAMS = ['git', 'tar', 'helm', 'kubectl'];

export interface ReleaseOptions {
  readonly registry: string;
  readonly builder?: BuilderName;
  readonly platforms?: readonly string[];
  readonly base?: string;
  readonly dryRun?: boolean;
  readonly overwrite?: boolean;
  readonly reuseLayers?: boolean;
  readonly plainHttp?: boolean;
}

interface Built {
  readonly release: Release;
  readonly builder: Builder;
  readonly platforms: readonly string[];
  readonly source: string;
  readonly out: string;
}

/** The chart goes last, so that nobody can install a release whose images are missing. Gives what was pushed. */
async function publish(
  { release, builder, platforms, source, out }: Built,
  context: RegistryContext,
): Promise<string[]> {
  const push = async (image: Image): Promise<Required<Image>> => ({
    ...image,
    digest: await step(context, `Pushing ${referenceOf(image)}`, () => builder.push(image, platforms)),
  });
  const controller = await push(release.controller);
  try {
    const agent = await push(release.agent);
    await step(context, "Making the files again, with the images' digests", () =>
      writeFiles({ ...release, controller, agent }, source, out, context),
    );
    const digest = await step(context, 'Pushing the chart', () =>
      pushChart(release, join(out, chartFile(release)), context),
    );
    const pushed = [controller, agent, { repository: chartOf(release), digest }];
    return pushed.map((each) => `${each.repository}@${each.digest}`);
  } catch (cause) {
    const state = `The release stopped half-way: ${referenceOf(release.controller)} is pushed.`;
    throw new UserError(`${messageOf(cause)}\n${state} Run it again with --overwrite.`, { cause });
  }
}

function summary({ release, platforms }: Built, pushed: readonly string[], files: readonly string[]): string {
  const built = `rekindle ${release.version} for ${platforms.join(' and ')}${platforms.length === 1 ? ' only' : ''}`;
  const install = `helm install rekindle oci://${chartOf(release)} --version ${release.version}`;
  const list = (title: string, items: readonly string[]): string => [title, ...items].join('\n  ');
  const written = list(`In ${OUTPUT_FOLDER}/:`, files);
  if (pushed.length === 0) return `Built ${built}. Nothing was pushed.\n${written}`;
  const usage = list('To install it:', [`${install} \\`, '  --namespace rekindle-system --create-namespace']);
  return [list(`Pushed ${built}:`, pushed), written, usage].join('\n');
}

async function makeIn(scratch: string, checkout: string, options: ReleaseOptions, base: Installer): Promise<string> {
  const context = { ...base, plainHttp: options.plainHttp };
  const [source, out] = [join(scratch, 'source'), join(scratch, 'out')];
  const commit = await cleanCommit(checkout, context);
  await exportCommit(checkout, commit, source, context);
  await linkLibraries(checkout, source);
  const { version } = JSON.parse(await readFile(join(source, 'package.json'), 'utf8')) as { version: string };
  const release = releaseOf(options.registry, version);
  const labels = { 'org.opencontainers.image.version': version, 'org.opencontainers.image.revision': commit };
  const settings = { ...options, source, scratch, labels };
  const builder = await findBuilder(options.builder ? [options.builder] : BUILDERS, settings, context);
  const askRegistry = async (): Promise<void> => {
    if (options.overwrite) return;
    await step(context, `Checking that the registry lacks ${version}`, () =>
      requireUnreleased(release, builder, context),
    );
  };
  try {
    await askRegistry();
    await step(context, 'Checking the generated files', () =>
      outputOf('npm', ['run', '-s', 'generate', '--', '--check'], { ...context, cwd: source }),
    );
    await step(context, 'Making the files', () => writeFiles(release, source, out, context));
    const platforms = await step(context, `Finding out what ${builder.name} can build`, () =>
      choosePlatforms(builder, options.platforms, settings, context),
    );
    for (const image of [release.controller, release.agent]) {
      await step(context, `Building ${referenceOf(image)}`, () => builder.build(image, platforms));
    }

    const built = { release, builder, platforms, source, out };
    let pushed: string[] = [];
    if (!options.dryRun) {
      // Somebody else may have released during the builds.
      await askRegistry();
      pushed = await publish(built, context);
      await writeFile(join(out, 'digests.txt'), `${pushed.join('\n')}\n`);
    }
    await writeChecksums(out);
    await rm(join(checkout, OUTPUT_FOLDER), { recursive: true, force: true });
    await cp(out, join(checkout, OUTPUT_FOLDER), { recursive: true });
    return summary(built, pushed, (await readdir(out)).sort());
  } finally {
    await builder.close();
  }
}

/** Releases the commit that is checked out, from a copy of it. Gives a summary for the maintainer. */
export async function makeRelease(checkout: string, options: ReleaseOptions, context: Installer): Promise<string> {
  const missing = PROGRAMS.filter((name) => !findProgram(name, context.env));
  if (missing.length > 0) throw new UserError(`a release needs ${missing.join(' and ')} on PATH.`);
  if (options.dryRun) context.say('This is a dry run: nothing will be pushed.');
  const scratch = await mkdtemp(join(tmpdir(), 'rekindle-release-'));
  try {
    return await makeIn(scratch, checkout, options, context);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
