import type { DeviceReport } from '../../api/remediation-status.js';
import { type Evidence, identityOf, identityRefusal } from '../fencing/identity.js';
import { hasAnswered } from './reports.js';

interface IdentityCheck extends Evidence {
  readonly optionsDigest: string;
  readonly isRequired: boolean;
}

/** Adds which machine the device switches. What a fence would refuse for that is `Misconfigured`. */
export function withIdentity(report: DeviceReport, check: IdentityCheck): DeviceReport {
  // An earlier answer must not pass for one of this round.
  const identity = identityOf({ ...check, earlier: check.earlier && { ...check.earlier, isRecent: false } });
  const { outcome, findings } = identity;
  const refusal = identityRefusal(identity, check.isRequired && hasAnswered(report.result));
  const hasFindings = Object.values(findings).some(Boolean);
  // A large template's status is kept small where there is nothing to say.
  const isWorthSaying =
    refusal !== undefined || hasFindings || outcome === 'Verified' || check.answer.kind !== 'Unsupported';
  if (!isWorthSaying) return report;
  const fault =
    refusal && report.result !== 'Misconfigured' && ({ result: 'Misconfigured', message: refusal.message } as const);
  return {
    ...(fault || report),
    identity: outcome,
    ...findings,
    optionsDigest: hasFindings ? check.optionsDigest : undefined,
  };
}
