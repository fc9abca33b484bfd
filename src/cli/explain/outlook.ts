import { pods } from '../../api/builtin.js';
import { disruptionBudgets } from '../../api/workloads.js';
import { drains } from '../../decisions/reboot/due-work.js';
import type { Cause } from '../../decisions/reboot/facts.js';
import { compilePolicy } from '../../decisions/reboot/policy.js';
import { drainOutlook } from '../../insight/drain-outlook.js';
import type { Situation } from '../../insight/explanation.js';
import { listIfAllowed, type Session } from '../cluster/session.js';

function notAllowed(what: string): Cause<string> {
  return {
    reason: 'Unknown',
    message: `Cannot tell: you may not list ${what}. The ClusterRole rekindle-viewer allows it`,
  };
}

/** What may hold the node's next drain. Undefined once the drain has begun, and if none is to come. */
export async function outlookOf(
  { api, clock }: Session,
  { name, node, record, policy }: Situation,
): Promise<Cause<string>[] | undefined> {
  const { work, plannedActions } = record.status ?? {};
  if (!policy || work?.cordonedAt !== undefined || (plannedActions && !drains(plannedActions))) return undefined;
  const [found, budgets] = await Promise.all([
    listIfAllowed(api, pods, { fieldSelector: `spec.nodeName=${name}` }),
    listIfAllowed(api, disruptionBudgets),
  ]);
  if (!found) return [notAllowed('pods')];
  const risks = drainOutlook({ node, policy: compilePolicy(policy), pods: found, budgets: budgets ?? [] }, clock.now());
  return budgets ? risks : [...risks, notAllowed('PodDisruptionBudgets')];
}
