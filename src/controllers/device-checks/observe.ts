import { levelsOf, usesWatchdog } from '../../api/fencing-spec.js';
import { DEFAULT_SHARED_SECRET } from '../../api/fencing-vocabulary.js';
import type { RemediationSpec } from '../../api/remediation.js';
import { isUnfit } from '../../api/watchdog-state.js';
import type { Facts } from '../../decisions/device-checks/next.js';
import { covers } from '../../decisions/template-coverage.js';
import { digest } from '../../utils/digest.js';
import { keyOf } from '../../utils/kube-object.js';
import type { Services } from './services.js';

export function secretNames(spec: RemediationSpec): string[] {
  const named = levelsOf(spec)
    .flat()
    .flatMap(({ device }) => [device.sharedSecretName ?? '', ...Object.values(device.nodeSecretNames ?? {})]);
  return [...new Set([spec.sharedSecretName || DEFAULT_SHARED_SECRET, ...named])].filter(Boolean).sort();
}

/** A check must not go on saying that a watchdog is armed, or is not, until the next round. */
function unfitWatchdogs({ nodeReboots }: Services, spec: RemediationSpec, nodeNames: readonly string[]): string[] {
  return usesWatchdog(spec) ? nodeNames.filter((name) => isUnfit(nodeReboots.get(name)?.status)) : [];
}

export function observe(services: Services, key: string): Facts | undefined {
  const { templates, secrets, nodes, settings, lastChecks } = services;
  const template = templates.get(key);
  const spec = template?.spec?.template.spec;
  if (!template || !spec) return undefined;
  const { namespace, uid } = template.metadata;
  const versionOf = (name: string): string => secrets.get(keyOf({ namespace, name }))?.metadata.resourceVersion ?? '';
  const all = [...nodes.values()];
  const nodeNames = all.flatMap((node) => (covers(template, node) === false ? [] : node.metadata.name)).sort();
  const otherNodeNames = all.flatMap((node) => (covers(template, node) === false ? node.metadata.name : [])).sort();
  const unfit = unfitWatchdogs(services, spec, nodeNames).map((name) => `!${name}`);
  return {
    template,
    spec,
    last: template.status?.deviceCheck ?? lastChecks.get(uid),
    nodeNames,
    otherNodeNames,
    nodesDigest: digest([...nodeNames, ...otherNodeNames.map((name) => `-${name}`), ...unfit]),
    secretsDigest: secrets.listed ? digest(secretNames(spec).map(versionOf)) : undefined,
    intervalMs: settings.deviceCheckIntervalMs,
  };
}
