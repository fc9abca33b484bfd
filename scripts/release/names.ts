import { InvalidArgumentError } from 'commander';
import semver from 'semver';
import { UserError } from '../../src/utils/errors.js';

export const PLATFORMS = ['linux/amd64', 'linux/arm64'];

export interface Image {
  /** The stage of the Dockerfile. */
  readonly target: 'full' | 'agent';
  readonly repository: string;
  readonly tag: string;
  /** Known once it is pushed. */
  readonly digest?: string;
}

export interface Release {
  readonly version: string;
  readonly controller: Image;
  readonly agent: Image;
  /** `helm push` adds the chart's name to this. */
  readonly charts: string;
}

// With neither a dot nor a port, Docker would take the host for an account on its own registry.
const HOST = /^(localhost(:\d+)?|[a-z0-9-]+((\.[a-z0-9-]+)+(:\d+)?|:\d+))$/;
const PATH_PART = /^[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*$/;

export function parseRegistry(text: string): string {
  const [host = '', ...path] = text.replace(/\/$/, '').split('/');
  if (HOST.test(host) && path.length > 0 && path.every((part) => PATH_PART.test(part)))
    return [host, ...path].join('/');
  throw new InvalidArgumentError('Write it like registry.example.com/team: in lower case, with no scheme and no tag.');
}

export function parsePlatforms(text: string): string[] {
  const platforms = [...new Set(text.split(',').map((each) => each.trim()))];
  if (platforms.every((each) => PLATFORMS.includes(each))) return platforms;
  throw new InvalidArgumentError(`Choose from ${PLATFORMS.join(' and ')}, with a comma between them.`);
}

export function releaseOf(registry: string, version: string): Release {
  // This also refuses a `+`, which a tag cannot hold.
  if (semver.valid(version) !== version) {
    throw new UserError(`the version in package.json is "${version}". Write it like 1.2.3 or 1.2.3-rc.1.`);
  }
  return {
    version,
    controller: { target: 'full', repository: `${registry}/rekindle`, tag: version },
    agent: { target: 'agent', repository: `${registry}/rekindle-agent`, tag: version },
    charts: `${registry}/charts`,
  };
}

export const chartOf = ({ charts }: Release): string => `${charts}/rekindle`;

export function referenceOf({ repository, tag, digest }: Image): string {
  return `${repository}:${tag}${digest ? `@${digest}` : ''}`;
}

/** Whether a failed look-up says that the registry lacks this version. A refused login says nothing about that. */
export function meansAbsent(message: string, version: string): boolean {
  return (
    /manifest unknown|name unknown|(repository|artifact) \S+ not found/i.test(message) ||
    message.includes(`:${version}: not found`)
  );
}

export function digestIn(text: string, what: string): string {
  const digest = /sha256:[0-9a-f]{64}/.exec(text)?.[0];
  if (!digest) throw new Error(`${what} was pushed, but its digest was not reported`);
  return digest;
}
