import type { RebootPolicy } from '../../api/reboot-policy.js';
import { rebootPolicies } from '../../api/reboot-resources.js';
import { type CompiledPolicy, compilePolicy } from '../../decisions/reboot/policy.js';
import { UserError } from '../../utils/errors.js';
import { shortList } from '../../utils/text.js';
import { kindOf, type Manifest, readManifests } from '../manifests.js';
import { checkObject } from './check-object.js';
import { faultLine, locateFaults } from './report.js';

function nameOf({ value }: Manifest): string {
  return (value as Partial<RebootPolicy>).metadata?.name ?? '';
}

function choose(manifests: readonly Manifest[], file: string, name: string | undefined): Manifest {
  const policies = manifests.filter((manifest) => kindOf(manifest) === rebootPolicies.kind);
  const [chosen, ...others] = policies.filter((manifest) => name === undefined || nameOf(manifest) === name);
  if (chosen && others.length === 0) return chosen;
  if (policies.length === 0) throw new UserError(`${file} holds no object with "kind: ${rebootPolicies.kind}".`);
  throw new UserError(
    `${file} holds the policies ${shortList(policies.map(nameOf), 10)}. Choose one with --policy-name.`,
  );
}

/** The one policy in a file, or the one named. Throws if anything but its name is at fault. */
export async function readPolicy(
  file: string,
  name?: string,
): Promise<{ object: RebootPolicy; policy: CompiledPolicy }> {
  const manifest = choose(await readManifests(file), file === '-' ? 'standard input' : file, name);
  const { faults, sound } = await checkObject(manifest.value);
  const [first, ...others] = locateFaults(
    manifest,
    faults.filter(({ path }) => path !== 'metadata.name'),
  );
  if (first) {
    throw new UserError(
      faultLine(first) + (others.length > 0 ? ` ("rekindle validate" shows ${others.length} more)` : ''),
    );
  }
  const object = sound as RebootPolicy;
  return { object, policy: compilePolicy(object) };
}
