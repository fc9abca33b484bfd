import type { RemediationTemplate } from '../../api/remediation.js';
import { isLeftOff } from '../../decisions/fencing/left-off.js';
import { keyOf } from '../../utils/kube-object.js';
import { verdicts } from '../device-checks.js';
import { leftTainted } from '../left-tainted.js';
import { about, defineCheck, type Finding } from './check.js';

const NO_TEMPLATE: Finding = {
  ...{ severity: 'Warning', reason: 'NoTemplate', message: 'There is no template, so no node can be fenced.' },
  advice: 'If the machines have BMCs, create a FenceAgentsRemediationTemplate.',
  names: [],
};

function isChecked({ metadata, status }: RemediationTemplate): boolean {
  const check = status?.deviceCheck;
  return check !== undefined && (check.observedGeneration ?? metadata.generation) === metadata.generation;
}

/** It goes by the controller's last round of device checks, and asks no device. */
export const fencingCheck = defineCheck({
  subject: 'fencing',
  needs: ['nodes', 'templates', 'remediations'],
  find({ nodes, templates, remediations }) {
    const leftOff = about(
      nodes.filter(isLeftOff).map(({ metadata }) => metadata.name),
      {
        severity: 'Fault',
        reason: 'MachineLeftOff',
        message: 'Left off by a fence',
        advice: 'Switch them on by hand.',
      },
    );
    const tainted = about(leftTainted(remediations, nodes), {
      ...{
        severity: 'Warning',
        reason: 'NodeStillTainted',
        message: 'Ready nodes that still have the taints of a fence',
      },
      advice: 'Delete their remediations: "rekindle explain NODE" gives the command.',
    });
    if (templates.length === 0) return [...leftOff, ...tainted, NO_TEMPLATE];
    const unchecked = templates.filter((template) => !isChecked(template));
    const { templates: judged, uncovered } = verdicts(templates, nodes);
    const existing = new Set(nodes.map(({ metadata }) => metadata.name));
    const reports = judged.flatMap((template) => template.nodes).filter(({ name }) => existing.has(name));
    return [
      ...leftOff,
      ...tainted,
      ...about(unchecked.length > 0 ? [] : uncovered, {
        ...{ severity: 'Fault', reason: 'NotFenceable', message: 'No template can fence' },
        advice: 'Give each one its own address in a template.',
      }),
      ...about(
        reports.flatMap(({ name, ok }) => (ok ? [] : name)),
        {
          ...{ severity: 'Fault', reason: 'DeviceFails', message: 'Fence devices that fail their check' },
          advice: 'Mend what "rekindle fence check" shows.',
        },
      ),
      ...about(
        unchecked.map(({ metadata }) => keyOf(metadata)),
        {
          ...{ severity: 'Unchecked', reason: 'DevicesUnchecked', message: 'Could not check the devices of' },
          advice: 'The controller has not asked them yet. Run "rekindle fence check".',
        },
      ),
      ...about(
        reports.flatMap(({ name, result }) => (result === 'Unsupported' ? name : [])),
        {
          ...{
            severity: 'Warning',
            reason: 'DeviceUnconfirmed',
            message: 'Fence devices that cannot report the power state',
          },
          advice: 'Use a fence agent that has "status", so that a fence is confirmed.',
        },
      ),
      ...about(
        judged.flatMap(({ unknownNodes = [] }) => unknownNodes.map(({ name }) => name)),
        {
          ...{ severity: 'Warning', reason: 'UnknownNodes', message: 'Names in a template that match no Node' },
          advice: 'Correct or remove those names.',
        },
      ),
    ];
  },
});
