import { reportOf } from '../../decisions/reboot/due-work.js';
import type { NodeFacts } from '../../decisions/reboot/facts.js';
import type { Policy } from '../../decisions/reboot/policy.js';
import { type Canary, canaryOf, earlierStages } from '../../decisions/reboot/stages/canaries.js';
import { stagesWithoutKernel } from '../../decisions/reboot/stages/hold.js';
import { circleFaults, unknownLinks } from '../../decisions/reboot/stages/links.js';
import { clusterFacts } from '../cluster-facts.js';
import { about, defineCheck, namesOf } from './check.js';

/** The nodes that wait for a canary to run their next kernel, while no canary is on its way to that kernel. */
function heldForKernel(
  policies: readonly Policy[],
  nodes: readonly NodeFacts[],
  canaries: readonly Canary[],
  now: number,
): NodeFacts[] {
  const groups = policies.map((policy) => ({
    policy,
    canaries: canaries.filter((each) => each.policy === policy.name),
  }));
  const stages = earlierStages(groups, now);
  const nextKernels = new Map(nodes.map((facts) => [facts.node.metadata.name, reportOf(facts)?.kernel?.next]));
  const underWay = canaries.filter(({ soak, isAway }) => soak.dueSince !== undefined || isAway);
  return nodes.filter((facts) => {
    const kernel = nextKernels.get(facts.node.metadata.name);
    // A canary whose agent does not know its next kernel may well boot this one.
    const mayBootIt = ({ name }: Canary): boolean => (nextKernels.get(name) ?? kernel) === kernel;
    return stagesWithoutKernel({ ...facts, stages }, now).some(
      (policy) => !underWay.some((canary) => canary.policy === policy && mayBootIt(canary)),
    );
  });
}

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
            message: 'Earlier stages that do not exist',
          },
          advice: 'Create them, or correct the name in "after". Until then later stages wait.',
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
          advice: 'Remove one entry of "after" to break the circle.',
        },
      ),
      ...about(
        canaries.flatMap(({ name, harm, doubt }) => ((harm ?? doubt) ? name : [])),
        {
          ...{ severity: 'Fault', reason: 'CanaryUnwell', message: 'Canaries that hold up the later stages' },
          advice: 'Find the cause with "rekindle explain NODE".',
        },
      ),
      ...about(namesOf(heldForKernel(policies, nodes, canaries, now)), {
        ...{ severity: 'Warning', reason: 'KernelUntried', message: 'Waiting for a kernel that no canary will boot' },
        advice: 'Boot a canary on that kernel, or run "rekindle promote POLICY".',
      }),
    ];
  },
});
