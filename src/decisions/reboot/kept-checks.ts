import type { Work } from '../../api/node-reboot.js';
import { compilePolicy, DEFAULT_POLICY, isSound, type Policy } from './policy.js';
import { isAtOrAfter, owesUndo } from './work/steps.js';

// After the order, work goes on even if its policy is deleted. So it keeps a copy of the policy's gates and `verify`.
// Work that may have to be undone keeps one too, for the gates that `gates.undo` has promised.

function checksOf(policy: Policy): Work['checks'] {
  const { gates, verify, preRebootNodeLabels, postRebootNodeLabels, excludeFromLoadBalancers, blockers } = policy.spec;
  // A faulty URL may hold a password.
  const needsServer = verify.queries !== undefined && isSound(policy, 'spec.blockers.prometheus');
  const prometheus = needsServer ? blockers?.prometheus : undefined;
  return {
    policyUid: policy.uid,
    gates,
    verify,
    prometheus,
    preRebootNodeLabels,
    postRebootNodeLabels,
    excludeFromLoadBalancers,
  };
}

/** The copy follows edits of the policy, which are how a person corrects a wrong check. */
export function withChecks(work: Work, policy: Policy | undefined): Work {
  const isOwed = policy && (work.owesChecks ?? owesUndo(work, policy));
  if (!isAtOrAfter(work, 'Ordered') && !isOwed) return { ...work, checks: undefined };
  return policy && work.step !== 'Releasing' ? { ...work, checks: checksOf(policy) } : work;
}

/** The policy by which work goes on. `current` is the one that now has the name of the policy that granted it. */
export function policyInForce(work: Work | undefined, current: Policy | undefined): Policy | undefined {
  if (!work?.checks || (current && current.uid === work.checks.policyUid)) return current;
  const { policyUid: uid, prometheus, gates, preRebootNodeLabels, postRebootNodeLabels, ...checks } = work.checks;
  const base = current ?? DEFAULT_POLICY;
  const spec = {
    ...base.spec,
    ...checks,
    gates,
    preRebootNodeLabels,
    postRebootNodeLabels,
    blockers: { ...base.spec.blockers, prometheus },
  };
  return { ...base, ...compilePolicy({ metadata: { name: work.policy, uid }, spec }) };
}
