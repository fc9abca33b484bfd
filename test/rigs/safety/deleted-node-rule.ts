import { nodeReboots, rebootPolicies } from '../../../src/api/reboot-resources.js';
import type { Evidence } from './evidence.js';

/** S5. Only the deletion of its Node ends claimed work without a result, and its policy must have counted that. */
export function guardDeletedNodes(evidence: Evidence): void {
  const { store } = evidence;
  store.listen(nodeReboots, ({ key, before, now, author }) => {
    const work = before?.status?.work;
    if (author.role !== 'controller' || !work?.claimed || work.result || now?.status?.work) return;
    // A repair says nothing about an update, and never counts.
    if (work.repair) return;
    // A machine may be removed in its maintenance. Only the loss of a quorum's member must still stop the policy.
    if (work.maintenance && !work.handedBackAt && !work.quorumMember) return;
    const since = Math.min(Date.parse(work.startedAt) - evidence.maxSkewMs, author.watchedSince);
    const policies = store.statesSince(rebootPolicies, work.policy, since);
    if (policies.some((policy) => !policy || policy.status?.failures?.some(({ id }) => id === work.id))) return;
    evidence.violate('S5', `${key} was deleted after its claim, and policy ${work.policy} counted no failure`);
  });
}
