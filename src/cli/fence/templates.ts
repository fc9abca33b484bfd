import { remediationTemplates } from '../../api/fencing-vocabulary.js';
import type { RemediationTemplate } from '../../api/remediation.js';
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
