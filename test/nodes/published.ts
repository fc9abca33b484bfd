import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REGISTRY_ADDRESS } from '../rigs/nodes/network.js';
import { ACCOUNT, PREVIOUS, Published } from '../rigs/nodes/releases.js';
import { currentSandbox } from '../rigs/nodes/sandbox.js';

/** A path in the sandbox's folder. */
export const published = (...parts: string[]) => join(currentSandbox().folder, ...parts);

export const OUTPUT = published(Published.checkout, 'release');
export const INSTALL_YAML = join(OUTPUT, 'install.yaml');
export const VERSION = JSON.parse(readFileSync(published(Published.checkout, 'package.json'), 'utf8')).version;

const REGISTRY = `${REGISTRY_ADDRESS}/${ACCOUNT}`;

/** Helm's words for the chart that the release command pushed. */
export const CHART = [`oci://${REGISTRY}/charts/rekindle`, `--version=${VERSION}`, '--plain-http'];

export const PREVIOUS_RELEASE = existsSync(published(Published.previousChart))
  ? {
      chart: published(Published.previousChart),
      image: { repository: `${REGISTRY}/rekindle`, tag: PREVIOUS.version },
      agentImage: { repository: `${REGISTRY}/rekindle-agent` },
    }
  : undefined;

/** Each is REPOSITORY@DIGEST. */
export function pushedDigests() {
  const [controller, agent, chart] = readFileSync(join(OUTPUT, 'digests.txt'), 'utf8').trim().split('\n');
  return { controller, agent, chart };
}
