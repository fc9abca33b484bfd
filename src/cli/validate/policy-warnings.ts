import type { RebootPolicy } from '../../api/reboot-policy.js';
import { ruleWarnings } from '../../decisions/plan/warnings.js';
import { deadlineWarnings } from '../../decisions/reboot/deadline-warnings.js';
import { compilePolicy } from '../../decisions/reboot/policy.js';
import { uselessPolicies } from '../../decisions/reboot/shadowing.js';
import type { Manifest } from '../../utils/manifests.js';
import { type LocatedFault, locateFaults } from './report.js';

export interface PolicyManifest {
  readonly manifest: Manifest;
  readonly object: RebootPolicy;
}

/** The policies are taken to be those of one cluster. */
export function policyWarnings(manifests: readonly PolicyManifest[], now: number): LocatedFault[] {
  const all = manifests.map(({ manifest, object }) => ({ manifest, policy: compilePolicy(object) }));
  const policies = all.map(({ policy }) => policy);
  const useless = uselessPolicies(policies);
  return all.flatMap(({ manifest, policy }) => {
    const message = useless.get(policy);
    const ofSelector = message === undefined ? [] : [{ path: 'spec.nodeSelector', message }];
    return locateFaults(manifest, [
      ...ofSelector,
      ...ruleWarnings(policy.spec.rules),
      ...deadlineWarnings(policy, policies, now),
    ]);
  });
}
