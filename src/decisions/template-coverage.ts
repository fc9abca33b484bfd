import type { Node } from '../api/builtin.js';
import type { Fault } from '../api/fault.js';
import type { RemediationTemplate } from '../api/remediation.js';
import { fromLabelSelector, matches } from './selector.js';

type Template = Pick<RemediationTemplate, 'spec'>;

export const SELECTS_NO_NODE = 'Its nodeSelector matches no Node. Compare it with: kubectl get nodes --show-labels';

export function selectorFaults({ spec }: Template): Fault[] {
  const { problem } = fromLabelSelector(spec?.nodeSelector);
  return problem === undefined ? [] : [{ path: 'spec.nodeSelector', message: problem }];
}

/**
 * Whether a template is the one for a node. Its selector decides, and one that cannot be read selects nothing. With no
 * selector it covers the nodes that it names. For any other node the answer is undefined: it is covered if its options
 * resolve, which may depend on a Secret.
 */
export function covers({ spec }: Template, { metadata: { name, labels } }: Node): boolean | undefined {
  if (!spec) return false;
  if (spec.nodeSelector) {
    const { selector } = fromLabelSelector(spec.nodeSelector);
    return selector !== undefined && matches(selector, labels);
  }
  const { nodeparameters = {}, nodeSecretNames = {} } = spec.template.spec;
  return [...Object.values(nodeparameters), nodeSecretNames].some((byNode) => Object.hasOwn(byNode, name)) || undefined;
}

/** The same for those who read no Secret. The device check has resolved the options, if it has seen this spec. */
export function coversAsChecked(template: RemediationTemplate, node: Node): boolean | undefined {
  const check = template.status?.deviceCheck;
  const isCurrent = check !== undefined && check.observedGeneration === template.metadata.generation;
  return covers(template, node) ?? (isCurrent ? Object.hasOwn(check.nodes, node.metadata.name) : undefined);
}
