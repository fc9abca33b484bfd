import type { RebootPolicy } from '../api/reboot-policy.js';
import { rebootPolicies } from '../api/reboot-resources.js';
import { kindOf, type Manifest, ManifestError } from '../utils/manifests.js';
import { shortList } from '../utils/text.js';
import { readManifests, shownName } from './read-manifests.js';

function nameOf({ value }: Manifest): string {
  return (value as Partial<RebootPolicy>).metadata?.name ?? '';
}

/** The one policy in a file, or the one named. It is not yet checked. */
export async function choosePolicy(file: string, name: string | undefined): Promise<Manifest> {
  const policies = (await readManifests(file)).filter((manifest) => kindOf(manifest) === rebootPolicies.kind);
  const [chosen, ...others] = policies.filter((manifest) => name === undefined || nameOf(manifest) === name);
  if (chosen && others.length === 0) return chosen;
  const problem =
    policies.length === 0
      ? `it holds no ${rebootPolicies.kind}`
      : `it holds the policies ${shortList(policies.map(nameOf), 10)}. Choose one with --policy-name.`;
  throw new ManifestError(shownName(file), undefined, problem);
}
