import type { NodeReboot } from '../../api/node-reboot.js';
import { targetNodeName } from '../../api/remediation-state.js';
import { changeOf } from '../../decisions/notices/change.js';
import { fenceNotices, vanishedFenceNotices } from '../../decisions/notices/fence-notices.js';
import { healthPolicyNotices, nodeHealthNotices } from '../../decisions/notices/health-notices.js';
import { requestNotices } from '../../decisions/notices/maintenance-notices.js';
import type { Notice } from '../../decisions/notices/notice.js';
import { nodeNotices, policyNotices } from '../../decisions/notices/reboot-notices.js';
import type { Leading } from '../context.js';
import { remediationSource } from '../fencing/sources.js';
import { healthPolicySource } from '../health/sources.js';
import { maintenanceRequestSource } from '../maintenance/sources.js';
import { nodeRebootSource, policySource } from '../reboot/sources.js';

type Policies = Pick<Notice, 'policy' | 'healthPolicy'>;

function policiesOf(record: NodeReboot | undefined, earlier: Policies = {}): Policies {
  const { policy = earlier.policy, health } = record?.status ?? {};
  return { policy, healthPolicy: health?.policy ?? earlier.healthPolicy };
}

/** Tells of what happens in this term. Call it before the first `await`, so that no change passes unseen. */
export function followNews(leading: Leading, tell: (notice: Notice) => void): void {
  const nodeReboots = leading.cache(nodeRebootSource);
  nodeReboots.onChange((_name, now, before) => {
    const change = changeOf(now, before);
    if (change) [...nodeNotices(change), ...nodeHealthNotices(change)].forEach(tell);
  });
  leading.cache(healthPolicySource).onChange((_name, now, before) => {
    const change = changeOf(now, before);
    if (change) healthPolicyNotices(change).forEach(tell);
  });
  leading.cache(policySource).onChange((_name, now, before) => {
    const change = changeOf(now, before);
    if (change) policyNotices(change).forEach(tell);
  });
  leading.cache(maintenanceRequestSource).onChange((_name, now, before) => {
    const change = changeOf(now, before);
    const policy = now && nodeReboots.get(now.spec.nodeName)?.status?.policy;
    for (const notice of change ? requestNotices(change) : []) tell({ ...notice, policy });
  });

  // The Node may be deleted while its machine is off, and then nothing else says which policy it followed.
  const policiesByRemediation = new Map<string, Policies>();
  leading.cache(remediationSource).onChange((key, now, before) => {
    const change = changeOf(now, before);
    const remediation = now ?? before;
    const node = remediation && targetNodeName(remediation);
    const policies = policiesOf(nodeReboots.get(node ?? ''), policiesByRemediation.get(key));
    if (now) policiesByRemediation.set(key, policies);
    else policiesByRemediation.delete(key);
    const notices = change ? fenceNotices(change) : before ? vanishedFenceNotices(before) : [];
    for (const notice of notices) tell({ ...notice, ...policies });
  });
}
