import { isIgnored } from '../../decisions/reboot/availability.js';
import { selectionOf } from '../../decisions/reboot/shadowing.js';
import { clusterFacts } from '../cluster-facts.js';
import { type Stoppage, stoppagesOf } from '../work-state.js';
import { about, defineCheck, namesOf } from './check.js';

export const policiesCheck = defineCheck({
  subject: 'policies',
  needs: ['nodes', 'records', 'policies'],
  find(objects) {
    // An install for fencing alone has neither policies nor agents.
    if (objects.policies.length === 0 && !objects.records.some(({ status }) => status?.agent)) return undefined;
    const { policies, nodes } = clusterFacts(objects);
    const members = nodes.map(({ node, policy }) => ({ labels: node.metadata.labels, policy: policy?.name }));
    const selections = policies.map((policy) => ({ name: policy.name, ...selectionOf(policy, policies, members) }));
    const selecting = (wanted: string): string[] =>
      selections.flatMap(({ name, reason }) => (reason === wanted ? name : []));
    const stopped = (by: Stoppage): string[] =>
      objects.policies.flatMap((policy) => (stoppagesOf(policy).includes(by) ? policy.metadata.name : []));
    const faulty = policies.flatMap(({ name, faults }) => (faults.length > 0 ? name : []));
    return [
      ...about(namesOf(nodes.filter(({ node, policy }) => !policy && !isIgnored(node))), {
        ...{ severity: 'Fault', reason: 'NoPolicy', message: 'No policy, so never rebooted' },
        advice: 'Let a RebootPolicy select them, or label them rekindle.dev/ignore=true.',
      }),
      ...about([...faulty, ...stopped('Invalid')], {
        ...{ severity: 'Fault', reason: 'PolicyInvalid', message: 'Policies that are not valid' },
        advice: 'Mend the field that "kubectl describe rebootpolicy NAME" names.',
      }),
      ...about(stopped('Halted'), {
        ...{ severity: 'Fault', reason: 'PolicyHalted', message: 'Policies that failures have halted' },
        advice: 'Find the cause with "rekindle status", then "rekindle resume NAME".',
      }),
      ...about(selecting('Shadowed'), {
        ...{
          severity: 'Fault',
          reason: 'PolicyShadowed',
          message: 'Policies that lose all their nodes to another policy',
        },
        advice: 'Raise their spec.priority. "rekindle status" says how far.',
      }),
      ...about(selecting('NoNodes'), {
        ...{ severity: 'Warning', reason: 'PolicyEmpty', message: 'Policies with no nodes' },
        advice: 'Compare their nodeSelector with "kubectl get nodes --show-labels".',
      }),
      ...about(stopped('Paused'), {
        ...{ severity: 'Warning', reason: 'PolicyPaused', message: 'Policies that are paused' },
        advice: 'When the pause has served its purpose, run "rekindle resume NAME".',
      }),
      ...about(namesOf(nodes.filter(({ spec }) => spec.hold)), {
        ...{ severity: 'Warning', reason: 'NodeHeld', message: 'Nodes on hold' },
        advice: 'When the hold has served its purpose, run "rekindle release NODE".',
      }),
    ];
  },
});
