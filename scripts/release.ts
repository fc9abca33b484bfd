import { Command, Option } from 'commander';
import { stopSignal } from '../src/cli/stop-signal.js';
import { installer } from '../src/lab/install/progress.js';
import { projectPath } from '../src/lab/project.js';
import { messageOf } from '../src/utils/errors.js';
import { BUILDERS } from './release/builders.js';
import { makeRelease, OUTPUT_FOLDER, type ReleaseOptions } from './release/make.js';
import { parsePlatforms, parseRegistry, PLATFORMS } from './release/names.js';
import { npmKeptDryRun } from './release/npm-flags.js';

const command = new Command('npm run release --')
  .description(
    'Releases the commit that is checked out, under the version in package.json. It pushes two images and the ' +
      `chart, and writes install.yaml, the npm package, an SBOM, digests and checksums to ${OUTPUT_FOLDER}/.`,
  )
  .option('--registry <HOST/NAME>', 'required: gets rekindle, rekindle-agent and charts/rekindle', parseRegistry)
  .addOption(new Option('--builder <program>', 'by default the first that works').choices(BUILDERS))
  .option(
    '--platforms <list>',
    `build these or fail. By default ${PLATFORMS.join(',')} if the builder can, and else this machine's own`,
    parsePlatforms,
  )
  .option('--dry-run', 'check and build everything, and push nothing')
  .option('--overwrite', 'do not ask whether the registry has this version')
  .option('--base <image>', "use this base image in place of the Dockerfile's")
  .option('--reuse-layers', "use the builder's cache, whose Debian packages may be old")
  .option('--plain-http', 'the registry has no TLS. This does not apply to the base image')
  .showHelpAfterError('See: npm run release -- --help')
  .parse();

// Refused rather than obeyed, because the npm commands of the release would obey it too, and write no package.
if (npmKeptDryRun(process.env)) {
  command.error('error: npm kept --dry-run for itself, so nothing was done. Put it after "--".');
}
// Not a required option: if the flag were misspelt, Commander would call it missing, and not suggest the right spelling.
const { registry = command.error('error: give --registry HOST/NAME'), ...rest } =
  command.opts<Partial<ReleaseOptions>>();

const signal = stopSignal();
try {
  console.log(await makeRelease(projectPath(), { ...rest, registry }, installer({ signal })));
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
