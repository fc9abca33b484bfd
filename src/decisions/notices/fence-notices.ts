import { findCondition } from '../../api/conditions.js';
import { FencingCondition } from '../../api/fencing-vocabulary.js';
import { mayBeOff, targetNodeName } from '../../api/remediation-state.js';
import type { Remediation } from '../../api/remediation.js';
import type { Change } from './change.js';
import type { Notice } from './notice.js';

/** Switching on is tried for as long as the remediation exists, so waiting for the end could mean never telling. */
const FAILED_POWER_ONS = 3;

function isLeftOff(remediation: Remediation): boolean {
  const { phase, failures = 0, switched = [] } = remediation.status?.fencing ?? {};
  if (switched.some(({ restore }) => restore === 'Abandoned')) return true;
  return mayBeOff(remediation) && phase === 'PoweringOn' && failures >= FAILED_POWER_ONS;
}

function leftOff(remediation: Remediation): Notice {
  const { conditions, fencing } = remediation.status ?? {};
  const detail = fencing?.lastError ?? findCondition(conditions, FencingCondition.poweredOn)?.message;
  return { kind: 'leftOff', node: targetNodeName(remediation), detail };
}

function verdict({ before, now }: Change<Remediation>): Notice[] {
  const [old, succeeded] = [before, now].map(({ status }) =>
    findCondition(status?.conditions, FencingCondition.succeeded),
  );
  if (!succeeded || succeeded.status === 'Unknown' || succeeded.status === old?.status) return [];
  const node = targetNodeName(now);
  if (succeeded.status === 'True') return [{ kind: 'fence', node, detail: succeeded.message }];
  // A health checker deletes its remediation when the node has recovered.
  if (succeeded.reason === 'RemediationDeleted') return [];
  return [{ kind: 'failure', node, detail: `Fencing failed: ${succeeded.message}` }];
}

/** The caller fills in the policy. */
export function fenceNotices(change: Change<Remediation>): Notice[] {
  return [...verdict(change), ...(isLeftOff(change.now) && !isLeftOff(change.before) ? [leftOff(change.now)] : [])];
}

/** With its finalizer removed by hand, a remediation can vanish while it still owes a power-on. */
export function vanishedFenceNotices(last: Remediation): Notice[] {
  return mayBeOff(last) && !isLeftOff(last) ? [leftOff(last)] : [];
}
