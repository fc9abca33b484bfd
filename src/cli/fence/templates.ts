import type { Node } from '../../api/builtin.js';
import { remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
import { coversAsChecked } from '../../decisions/template-coverage.js';
import type { KubeApi } from '../../kube/api.js';
import { UserError } from '../../utils/errors.js';
import { keyOf } from '../../utils/kube-object.js';
import { shortList } from '../../utils/text.js';
import { listAll } from '../cluster/session.js';
import { unknownNames } from '../cluster/targets.js';

/** The one with that name, which may be `NAMESPACE/NAME`. With no name, all of them. */
export async function findTemplates(api: KubeApi, name?: string, namespace?: string): Promise<RemediationTemplate[]> {
  const all = await listAll(api, remediationTemplates, { namespace });
  if (name === undefined) return all;
  const keys = (templates: readonly RemediationTemplate[]): string[] =>
    templates.map(({ metadata }) => keyOf(metadata));
  const named = all.filter(({ metadata }) => name === metadata.name || name === keyOf(metadata));
  if (named.length === 0) throw unknownNames(remediationTemplates.kind, [name], keys(all));
  if (named.length > 1) throw new UserError(`several templates have that name. Use one of ${shortList(keys(named))}.`);
  return named;
}

/** The one of these that covers the node. A choice between two devices is left to the person. */
export function templateFor(templates: readonly RemediationTemplate[], node: Node): RemediationTemplate {
  const { name } = node.metadata;
  const those = (answer: boolean | undefined): RemediationTemplate[] =>
    templates.filter((template) => coversAsChecked(template, node) === answer);
  // If a template that has not been checked has nothing for the node, the fence refuses it.
  const fitting = those(true).length > 0 ? those(true) : those(undefined);
  const keys = (some: readonly RemediationTemplate[]): string => shortList(some.map(({ metadata }) => keyOf(metadata)));
  if (fitting.length > 1)
    throw new UserError(`several templates cover ${name}: ${keys(fitting)}. Choose one with --template.`);
  if (fitting[0]) return fitting[0];
  const advice = templates.every(({ spec }) => spec?.nodeSelector)
    ? `No nodeSelector there matches its labels. See them with: kubectl get node ${name} --show-labels`
    : 'Give it an address in a template whose nodeSelector allows it.';
  throw new UserError(
    templates.length === 0
      ? `there is no ${remediationTemplates.kind}. Make one, for example with: rekindle import bmcs FILE`
      : `${name} is not covered by ${keys(templates)}. ${advice}`,
  );
}
