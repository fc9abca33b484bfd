import { Command, Option } from 'commander';
import { stopSignal } from '../src/cli/stop-signal.js';
import { installer } from '../src/lab/install/progress.js';
import { projectPath } from '../src/lab/project.js';
import { messageOf } from '../src/utils/errors.js';
import { BUILDERS } from './release/builders.js';
import { makeRelease, OUTPUT_FOLDER, type ReleaseOptions } from './release/make.js';
import { parsePlatforms, parseRegistry, PLATFORMS } from './release/names.js';

const options = new Command('npm run release --')
  .description(
    'Releases the commit that is checked out, under the version in package.json. It pushes two images and the ' +
      `chart, and writes install.yaml, the npm package, an SBOM, digests and checksums to ${OUTPUT_FOLDER}/.`,
  )
  .requiredOption('--registry <HOST/NAME>', 'gets rekindle, rekindle-agent and charts/rekindle', parseRegistry)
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
  .option('--plain-http', 'the registry has no TLS')
  .showHelpAfterError('See: npm run release -- --help')
  .parse()
  .opts<ReleaseOptions>();

const signal = stopSignal();
try {
  console.log(await makeRelease(projectPath(), options, installer({ signal })));
} catch (error) {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
