import { cleanupPermissions } from '../../src/api/cleanup-permissions.js';
import { fencingPermissions } from '../../src/api/fencing-permissions.js';
import { DEFAULT_NAMESPACE } from '../../src/api/install.js';
import { kinds } from '../../src/api/kinds.js';
import type { Permissions } from '../../src/api/permission.js';
import { controllerPermissions, offeredRoles } from '../../src/api/permissions.js';
import { agentPermissions, drainPermissions } from '../../src/api/reboot-permissions.js';
import { webhookConfiguration, webhookPermissions } from '../../src/api/webhook.js';
import { agentConfinement } from './admission.js';
import { crdName, customResourceDefinition } from './crd.js';
import { NEVER_PRUNED } from './never-pruned.js';
import { mergeRules } from './rbac.js';

function merged(parts: readonly Permissions[]): Permissions {
  return {
    cluster: mergeRules(parts.flatMap(({ cluster }) => cluster)),
    namespace: mergeRules(parts.flatMap(({ namespace }) => namespace)),
  };
}

function controllerWithout(...parts: readonly Permissions[]): object {
  return merged(controllerPermissions.filter((part) => !parts.includes(part)));
}

/** The rules from which the chart's templates make roles. */
function chartRules(): object {
  return {
    controller: merged(controllerPermissions),
    controllerWithoutCertificate: controllerWithout(webhookPermissions),
    controllerWithoutDrain: controllerWithout(drainPermissions),
    controllerWithoutCertificateWithoutDrain: controllerWithout(webhookPermissions, drainPermissions),
    secretReader: mergeRules(fencingPermissions.namespace.filter(({ resources }) => resources.includes('secrets'))),
    agent: mergeRules(agentPermissions),
    cleanup: merged([cleanupPermissions]),
    offered: offeredRoles.map((role) => ({ ...role, rules: mergeRules(role.rules) })),
  };
}

/** Path to objects. A chart can read nothing outside its own folder, so it gets copies. */
export function installManifests(): Record<string, readonly object[]> {
  const annotations = { 'helm.sh/resource-policy': 'keep', ...NEVER_PRUNED };
  const webhook = [webhookConfiguration(DEFAULT_NAMESPACE)];
  return {
    'charts/rekindle/generated/crds.yaml': kinds.map((kind) => ({
      ...customResourceDefinition(kind),
      metadata: { name: crdName(kind), annotations },
    })),
    'charts/rekindle/generated/rules.yaml': [chartRules()],
    'charts/rekindle/generated/webhook.yaml': webhook,
    'charts/rekindle/generated/agent-confinement.yaml': agentConfinement(),
    'config/admission/webhook.yaml': webhook,
    'config/admission/agent-confinement.yaml': agentConfinement(),
  };
}

/** For the file `Kustomization`. With that name, `kubectl apply -f FOLDER` passes it over. */
export function kustomization(folder: string, paths: readonly string[]): object {
  const resources = paths.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1));
  return { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources };
}
