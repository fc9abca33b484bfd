import type { Installer } from '../../src/lab/install/progress.js';
import { lastLines, outputOf, run } from '../../src/lab/programs.js';
import { messageOf, UserError } from '../../src/utils/errors.js';
import type { Builder } from './builders.js';
import { chartOf, digestIn, meansAbsent, type Release } from './names.js';

export interface RegistryContext extends Installer {
  readonly plainHttp?: boolean;
}

const helmFlags = ({ plainHttp }: RegistryContext): string[] => (plainHttp ? ['--plain-http'] : []);

/** `--overwrite` skips the question, so it is advised only if the registry has answered. */
export function lookUpAdvice(
  failure: string,
  login: string,
  { plainHttp }: Pick<RegistryContext, 'plainHttp'>,
): string {
  if (failure.includes('HTTP response to HTTPS client')) {
    return plainHttp
      ? "The builder still asks for TLS. In the builder's own settings, name this host as an insecure registry."
      : 'The registry has no TLS. If that is as you meant it, add --plain-http.';
  }
  if (failure.includes('x509:')) return "Check the address, and that this machine trusts the registry's certificate.";
  if (/dial tcp|connection refused|no such host|i\/o timeout/i.test(failure)) {
    return 'The registry did not answer. Check the address, and that the registry is running.';
  }
  return (
    `Check the address, and log in with "${login}". Some registries give this error for a repository ` +
    'that does not exist yet. If so, create it first, or add --overwrite.'
  );
}

/** Throws unless the registry says that it has no part of this version. */
export async function requireUnreleased(release: Release, builder: Builder, context: RegistryContext): Promise<void> {
  const { version, controller, agent } = release;
  const showChart = ['show', 'chart', `oci://${chartOf(release)}`, `--version=${version}`, ...helmFlags(context)];
  const parts = [
    { name: chartOf(release), login: 'helm registry login', lookUp: () => outputOf('helm', showChart, context) },
    ...[controller, agent].map((image) => ({
      name: image.repository,
      login: `${builder.name} login`,
      lookUp: () => builder.lookUp(image),
    })),
  ];
  for (const { name, login, lookUp } of parts) {
    const failure = await lookUp().then(() => undefined, messageOf);
    context.signal?.throwIfAborted();
    if (failure === undefined) {
      throw new UserError(
        `the registry already has ${name}:${version}. Raise the version in package.json. ` +
          'To replace it, as after a release that stopped half-way, add --overwrite.',
      );
    }
    if (!meansAbsent(failure, version)) {
      throw new UserError(
        `cannot tell whether the registry has ${name}:${version}.\n${lastLines(failure, 3)}\n` +
          lookUpAdvice(failure, login, context),
      );
    }
  }
}

/** Gives its digest. */
export async function pushChart(release: Release, file: string, context: RegistryContext): Promise<string> {
  const args = ['push', file, `oci://${release.charts}`, ...helmFlags(context)];
  const { code, stdout, stderr } = await run('helm', args, context);
  if (code !== 0) throw new Error(`helm failed: ${lastLines(stderr, 10)}`);
  // Versions of Helm differ in where they print it.
  return digestIn(stdout + stderr, chartOf(release));
}
