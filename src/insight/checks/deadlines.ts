import { estimate } from '../../decisions/forecast-estimate.js';
import { forecast } from '../../decisions/forecast.js';
import { isIgnored } from '../../decisions/reboot/availability.js';
import { deadlineWarnings } from '../../decisions/reboot/deadline-warnings.js';
import type { NodeFacts } from '../../decisions/reboot/facts.js';
import type { Policy } from '../../decisions/reboot/policy.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { clusterFacts } from '../cluster-facts.js';
import { outlook } from '../forecast.js';
import { about, defineCheck, namesOf } from './check.js';

function limitOf({ ms }: Policy): number {
  return Math.min(ms.deadline || Infinity, ms.maxUptime || Infinity);
}

/** Plays a patch that all the policy's nodes need at once, from its next window on, with none of them down. */
function isTooSlow(policy: Policy, nodes: readonly NodeFacts[], now: number): boolean {
  const opensAt = policy.calendar?.periodAt(now)?.start;
  if (opensAt === undefined) return false;
  const start = Math.max(now, opensAt);
  const members = nodes.filter((facts) => facts.policy === policy && !isIgnored(facts.node));
  const history = members.flatMap(({ status }) => status.history ?? []);
  const wish = { notBefore: start, estimate: estimate(history, 'Reboot') };
  const status = { seenReady: true, dueSince: toTimestamp(start) };
  const queue = members.map(({ node: { metadata } }) => {
    const node = { metadata, status: { conditions: [{ type: 'Ready', status: 'True' }] } };
    return { wish, facts: { node, status, policy, spec: {}, deleted: false, remediations: [] } };
  });
  const { turns, left } = forecast(queue, start);
  return left.length > 0 || turns.some(({ end }) => end - start > limitOf(policy));
}

export const deadlinesCheck = defineCheck({
  subject: 'deadlines',
  needs: ['nodes', 'records', 'policies'],
  find(objects, now) {
    const { policies, nodes } = clusterFacts(objects);
    const limited = policies.filter((policy) => limitOf(policy) < Infinity);
    if (limited.length === 0) return undefined;
    const having = (trouble: (policy: Policy) => boolean): string[] => limited.filter(trouble).map(({ name }) => name);
    const overdue = new Set(namesOf(nodes.filter(({ status }) => status.deadline?.overdue)));
    const late = outlook(objects, now).late?.flatMap(({ name, end }) => (end && !overdue.has(name) ? name : [])) ?? [];
    const severity = 'Warning';
    return [
      ...about(overdue, {
        ...{ severity, reason: 'NodeOverdue', message: 'Nodes past their deadline' },
        advice: '"rekindle explain NODE" says what each waits for.',
      }),
      ...about(late, {
        ...{ severity, reason: 'NodeWillBeLate', message: 'Nodes that will miss their deadline' },
        advice: '"rekindle forecast" says by how much.',
      }),
      ...about(
        having((policy) => deadlineWarnings(policy, policies, now).length > 0),
        {
          ...{ severity, reason: 'DeadlineTooShort', message: 'Policies that wait longer than deadline or maxUptime' },
          advice: 'To see why, run "kubectl get rebootpolicies -o yaml | rekindle validate -".',
        },
      ),
      ...about(
        having((policy) => isTooSlow(policy, nodes, now)),
        {
          ...{ severity, reason: 'TooFewSlots', message: 'Policies that cannot reboot all their nodes in time' },
          advice: 'Raise maxUnavailable, add windows, or lengthen deadline and maxUptime.',
        },
      ),
    ];
  },
});
