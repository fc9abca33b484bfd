import { levelsOf } from '../../api/fencing-spec.js';
import { DEFAULT_SHARED_SECRET } from '../../api/fencing-vocabulary.js';
import type { RemediationSpec } from '../../api/remediation.js';
import type { Facts } from '../../decisions/device-checks/next.js';
import { digest } from '../../utils/digest.js';
import { keyOf } from '../../utils/kube-object.js';
import type { Services } from './services.js';

/** Twelve hexadecimal digits. */
export function secretNames(spec: RemediationSpec): string[] {
  const named = levelsOf(spec)
    .flat()
    .flatMap(({ device }) => [device.sharedSecretName ?? '', ...Object.values(device.nodeSecretNames ?? {})]);
  return [...new Set([spec.sharedSecretName || DEFAULT_SHARED_SECRET, ...named])].filter(Boolean).sort();
}

export function observe({ templates, secrets, nodes, settings, lastChecks }: Services, key: string): Facts | undefined {
  const template = templates.get(key);
  const spec = template?.spec?.template.spec;
  if (!template || !spec) return undefined;
  const { namespace, uid } = template.metadata;
  const versionOf = (name: string): string => secrets.get(keyOf({ namespace, name }))?.metadata.resourceVersion ?? '';
  const nodeNames = [...nodes.values()].map(({ metadata }) => metadata.name).sort();
  return {
    template,
    spec,
    last: template.status?.deviceCheck ?? lastChecks.get(uid),
    nodeNames,
    nodesDigest: digest(nodeNames),
    secretsDigest: secrets.listed ? digest(secretNames(spec).map(versionOf)) : undefined,
    intervalMs: settings.deviceCheckIntervalMs,
  };
}
