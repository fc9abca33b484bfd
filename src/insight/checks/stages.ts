import { canaryOf } from '../../decisions/reboot/stages/canaries.js';
import { circleFaults, unknownLinks } from '../../decisions/reboot/stages/links.js';
import { clusterFacts } from '../cluster-facts.js';
import { about, defineCheck } from './check.js';

export const stagesCheck = defineCheck({
  subject: 'stages',
  needs: ['nodes', 'records', 'policies'],
  find(objects, now) {
    const { policies, nodes } = clusterFacts(objects);
    if (policies.every(({ after }) => after.length === 0)) return undefined;
    const byName = new Map(policies.map((policy) => [policy.name, policy]));
    const canaries = nodes.flatMap((facts) => canaryOf(facts, now) ?? []);
    const empty = policies.filter(
      ({ name, longestSoakMs }) => longestSoakMs !== undefined && !canaries.some(({ policy }) => policy === name),
    );
    return [
      ...about(
        policies.flatMap((policy) => unknownLinks(policy, policies).map((link) => link.policy)),
        {
          ...{
            severity: 'Fault',
            reason: 'StageMissing',
            message: 'Policies that an "after" names, and that do not exist',
          },
          advice: 'Create them, or mend the name. Until then the later stages wait.',
        },
      ),
      ...about(
        empty.map(({ name }) => name),
        {
          ...{ severity: 'Fault', reason: 'StageEmpty', message: 'Earlier stages with no canary' },
          advice: 'Let them select a node with an agent. Until then the later stages wait.',
        },
      ),
      ...about(
        policies.flatMap((policy) => (circleFaults(policy, byName).length > 0 ? policy.name : [])),
        {
          ...{ severity: 'Fault', reason: 'StageCircle', message: 'Policies that wait for each other' },
          advice: 'Take one of them out of the "after" of another.',
        },
      ),
      ...about(
        canaries.flatMap(({ name, harm, doubt }) => ((harm ?? doubt) ? name : [])),
        {
          ...{ severity: 'Fault', reason: 'CanaryUnwell', message: 'Canaries that hold up the later stages' },
          advice: 'Find the cause with "rekindle explain NODE".',
        },
      ),
    ];
  },
});
