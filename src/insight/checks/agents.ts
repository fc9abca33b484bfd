import { findCondition } from '../../api/conditions.js';
import { isReady } from '../../api/node.js';
import { RebootCondition } from '../../api/reboot-vocabulary.js';
import { missingAgent } from '../../decisions/agent-presence.js';
import { isIgnored } from '../../decisions/reboot/availability.js';
import { reportOf } from '../../decisions/reboot/due-work.js';
import type { NodeFacts } from '../../decisions/reboot/facts.js';
import { clusterFacts } from '../cluster-facts.js';
import { about, defineCheck, namesOf } from './check.js';

/** A node that has only just rebooted has not reported yet. */
function isWithoutAgent(facts: NodeFacts): boolean {
  return missingAgent(facts.status) !== undefined || (!reportOf(facts) && !facts.status.work);
}

function needsNoAgent(facts: NodeFacts): boolean {
  return facts.policy?.spec.requireAgents === false && !reportOf(facts) && !missingAgent(facts.status);
}

function isOutsidePod({ status }: NodeFacts): boolean {
  return !status.work && !findCondition(status.conditions, RebootCondition.AgentRunning);
}

export const agentsCheck = defineCheck({
  subject: 'agents',
  needs: ['nodes', 'records', 'policies'],
  find(objects) {
    if (objects.policies.length === 0) return undefined;
    const nodes = clusterFacts(objects)
      .nodes.filter(({ node, policy }) => policy && isReady(node) && !isIgnored(node))
      .filter((facts) => !needsNoAgent(facts));
    const reporting = nodes.filter((facts) => !isWithoutAgent(facts));
    return [
      ...about(namesOf(nodes.filter(isWithoutAgent)), {
        ...{ severity: 'Fault', reason: 'NoAgent', message: 'No live agent, so never rebooted' },
        advice: 'Get the agent running there. "rekindle explain NODE" says what is wrong.',
      }),
      ...about(namesOf(reporting.filter((facts) => reportOf(facts)?.error !== undefined)), {
        ...{ severity: 'Fault', reason: 'CheckFailed', message: 'The agent cannot tell what is due' },
        advice: 'Mend the error that "rekindle explain NODE" shows.',
      }),
      ...about(namesOf(reporting.filter(isOutsidePod)), {
        ...{ severity: 'Warning', reason: 'AgentUnwatched', message: 'No pod shows whether the agent is alive' },
        advice: 'If it runs outside a pod, alert on its metric "up" in Prometheus.',
      }),
    ];
  },
});
