import type { Pod } from '../../../../src/api/builtin.js';
import { matches, parseSelector } from '../../../../src/decisions/selector.js';
import type { Query } from '../../../../src/kube/api.js';
import type { KubeObject } from '../../../../src/utils/kube-object.js';
import { refusal } from './store.js';

const FIELDS: Readonly<Record<string, (object: Pod) => string | undefined>> = {
  'metadata.name': ({ metadata }) => metadata.name,
  'spec.nodeName': ({ spec }) => spec?.nodeName,
};

export function filterOf({ namespace, labelSelector, fieldSelector }: Query): (object: KubeObject) => boolean {
  const { selector, problem } = labelSelector ? parseSelector(labelSelector) : {};
  if (problem !== undefined) throw refusal(400, 'BadRequest', problem);
  const [field, value] = fieldSelector?.split('=') ?? [];
  const read = field === undefined ? undefined : FIELDS[field];
  if (field !== undefined && !read) throw refusal(400, 'BadRequest', `field label not supported: ${field}`);
  return (object) =>
    (namespace === undefined || object.metadata.namespace === namespace) &&
    (!read || read(object) === value) &&
    (!selector || matches(selector, object.metadata.labels));
}
