import { compilePolicy } from '../../decisions/reboot/policy.js';
import { circleFaults, unknownLinks } from '../../decisions/reboot/stages/links.js';
import type { PolicyManifest } from './policy-warnings.js';
import { type LocatedFault, locateFaults } from './report.js';

/** A name that is not in the files is only a warning, because the cluster may have that policy. */
export function stageFaults(manifests: readonly PolicyManifest[]): Record<'faults' | 'warnings', LocatedFault[]> {
  const all = manifests.map(({ manifest, object }) => ({ manifest, policy: compilePolicy(object) }));
  const policies = all.map(({ policy }) => policy);
  const byName = new Map(policies.map((policy) => [policy.name, policy]));
  return {
    faults: all.flatMap(({ manifest, policy }) => locateFaults(manifest, circleFaults(policy, byName))),
    warnings: all.flatMap(({ manifest, policy }) => {
      const unknown = unknownLinks(policy, policies).map(({ policy: name, index }) => ({
        path: `spec.after[${index}].policy`,
        message: `these files have no valid policy ${name}. Unless the cluster has one, the nodes wait for ever`,
      }));
      return locateFaults(manifest, unknown);
    }),
  };
}
