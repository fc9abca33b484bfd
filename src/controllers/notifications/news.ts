import { targetNodeName } from '../../api/remediation-state.js';
import { changeOf } from '../../decisions/notices/change.js';
import { fenceNotices, vanishedFenceNotices } from '../../decisions/notices/fence-notices.js';
import type { Notice } from '../../decisions/notices/notice.js';
import { nodeNotices, policyNotices } from '../../decisions/notices/reboot-notices.js';
import type { Leading } from '../context.js';
import { remediationSource } from '../fencing/sources.js';
import { nodeRebootSource, policySource } from '../reboot/sources.js';

/** Tells of what happens in this term. Call it before the first `await`, so that no change passes unseen. */
export function followNews(leading: Leading, tell: (notice: Notice) => void): void {
  const nodeReboots = leading.cache(nodeRebootSource);
  nodeReboots.onChange((_name, now, before) => {
    const change = changeOf(now, before);
    if (change) nodeNotices(change).forEach(tell);
  });
  leading.cache(policySource).onChange((_name, now, before) => {
    const change = changeOf(now, before);
    if (change) policyNotices(change).forEach(tell);
  });

  // The Node may be deleted while its machine is off, and then nothing else says which policy it followed.
  const policyByRemediation = new Map<string, string>();
  leading.cache(remediationSource).onChange((key, now, before) => {
    const change = changeOf(now, before);
    const remediation = now ?? before;
    const node = remediation && targetNodeName(remediation);
    const policy = nodeReboots.get(node ?? '')?.status?.policy ?? policyByRemediation.get(key);
    if (now && policy) policyByRemediation.set(key, policy);
    else policyByRemediation.delete(key);
    const notices = change ? fenceNotices(change) : before ? vanishedFenceNotices(before) : [];
    for (const notice of notices) tell({ ...notice, policy });
  });
}
