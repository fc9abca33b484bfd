import type { Node } from '../../api/builtin.js';
import { plainAction } from '../../api/fence-action.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { WATCHDOG_AGENT } from '../../api/watchdog-vocabulary.js';
import { keyOf } from '../../utils/kube-object.js';
import { printable } from '../../utils/text.js';
import { toTimestamp } from '../../utils/timestamp.js';
import { coversAsChecked } from '../template-coverage.js';
import { pendingDrill } from './due-work.js';
import type { StatusFacts } from './facts.js';
import { withEntries } from './history.js';
import { drainObstacle } from './obstacles.js';
import { templateAt } from './work/escalation.js';
import type { StatusChange } from './work/steps.js';

export function knownWrongMachine({ metadata, status }: RemediationTemplate, name: string): string | undefined {
  const check = status?.deviceCheck;
  const isCurrent = check !== undefined && check.observedGeneration === metadata.generation;
  const report = isCurrent && Object.hasOwn(check.nodes, name) ? check.nodes[name] : undefined;
  if (report?.identity !== 'WrongMachine') return undefined;
  return `The last check found the wrong machine. ${printable(report.message ?? '')} Then run: rekindle fence check`;
}

/** What can be told before the drain. The fence judges the device again, with its Secrets and its agent's metadata. */
export function whyNoDrill(template: RemediationTemplate, node: Node): string | undefined {
  const key = keyOf(template.metadata);
  if (!template.spec || coversAsChecked(template, node) === false) return `Template ${key} does not cover the node`;
  if (template.spec.template.spec.agent === WATCHDOG_AGENT) {
    return `Template ${key} fences with a watchdog, which cannot be drilled. To see it reset a node, drain the node and use: rekindle fence now`;
  }
  const isOff = plainAction(template.spec.template.spec, node.metadata.name) === 'off';
  return isOff
    ? `Template ${key} has --action: off, and a drill must not leave a machine off or cut off`
    : knownWrongMachine(template, node.metadata.name);
}

/** A drill that cannot work ends at once. Left waiting, it would hold up the node's reboots and strike at any time. */
export function refusedDrill(facts: StatusFacts, now: number): StatusChange | undefined {
  const dueWork = pendingDrill(facts);
  if (!dueWork?.drill || !facts.templates || facts.clusterProblem !== undefined) return undefined;
  const { id, fenceTemplate } = dueWork.drill;
  const ref = { namespace: facts.namespace, ...fenceTemplate };
  const template = templateAt(facts, ref);
  const why =
    drainObstacle(facts, dueWork)?.message ??
    (template ? whyNoDrill(template, facts.node) : `There is no template ${keyOf(ref)}`);
  if (why === undefined) return undefined;
  const entry = {
    ...({ id: facts.freshId, type: 'Reboot', drill: true, requestId: id, outcome: 'Failed' } as const),
    ...{ reason: 'DrillRefused', message: printable(`The drill was refused. ${why}`) },
    ...{ startedAt: toTimestamp(now), finishedAt: toTimestamp(now) },
  };
  return { handledDrill: id, history: withEntries(facts.status.history, [entry]) };
}
