import { compileHealthPolicy } from '../../decisions/health/policy.js';
import { type HealthPolicySummary, healthPolicySummary, isCoolingDown } from '../health.js';
import { about, defineCheck } from './check.js';

const RAGING = {
  message: 'HealthPolicies that a storm has stopped',
  advice: '"rekindle status" lists the unhealthy nodes. Look for a common cause.',
};
const COOLING_DOWN = {
  message: 'HealthPolicies that still cool down after a storm',
  advice: 'Repairs resume by themselves. "rekindle status" says when.',
};

export const healthCheck = defineCheck({
  subject: 'health',
  needs: ['healthPolicies', 'records'],
  find({ healthPolicies, records }) {
    if (healthPolicies.length === 0) return undefined;
    const summaries = healthPolicies.map(healthPolicySummary);
    const inState = (wanted: HealthPolicySummary['state']): string[] =>
      summaries.flatMap(({ name, state }) => (state === wanted ? name : []));
    const faulty = healthPolicies
      .map(compileHealthPolicy)
      .flatMap(({ name, faults }) => (faults.length > 0 ? name : []));
    const uncovered = healthPolicies.flatMap(({ metadata, status }) => (status?.uncovered ? metadata.name : []));
    const quarantined = records.flatMap(({ metadata, status }) => (status?.health?.quarantine ? metadata.name : []));
    const stopped = inState('Storm');
    const isOver = healthPolicies.filter(({ metadata }) => stopped.includes(metadata.name)).every(isCoolingDown);
    return [
      ...about(faulty, {
        ...{ severity: 'Fault', reason: 'HealthPolicyInvalid', message: 'HealthPolicies that are not valid' },
        advice: 'Mend the field that "kubectl describe healthpolicy NAME" names.',
      }),
      ...about(uncovered, {
        ...{ severity: 'Fault', reason: 'HealthNotCovered', message: 'HealthPolicies that cannot fence some nodes' },
        advice: '"rekindle status" names the nodes. Add them to a template.',
      }),
      ...about(stopped, { severity: 'Fault', reason: 'Storm', ...(isOver ? COOLING_DOWN : RAGING) }),
      ...about(
        summaries.flatMap(({ name, nodes }) => (nodes === 0 ? name : [])),
        {
          ...{ severity: 'Warning', reason: 'HealthPolicyEmpty', message: 'HealthPolicies with no nodes' },
          advice: 'Check their nodeSelector, and the priority of the others.',
        },
      ),
      ...about([...inState('Paused'), ...inState('DryRun')], {
        ...{ severity: 'Warning', reason: 'HealthPolicyIdle', message: 'HealthPolicies that repair nothing' },
        advice: 'Remove dryRun, or run "rekindle resume --health NAME".',
      }),
      ...about(quarantined, {
        ...{ severity: 'Warning', reason: 'NodeQuarantined', message: 'Nodes in quarantine' },
        advice: 'Mend them, then run "rekindle release NODE".',
      }),
    ];
  },
});
