import { AGENT_NAME, CONTROLLER_NAME, DEFAULT_NAMESPACE } from '../../src/api/install.js';
import type { Permission } from '../../src/api/permission.js';
import { agentPermissions } from '../../src/api/reboot-permissions.js';
import { controllerPermissions, offeredRoles } from '../../src/api/permissions.js';
import { compareText } from '../../src/utils/text.js';
import { NEVER_PRUNED } from './never-pruned.js';

const apiVersion = 'rbac.authorization.k8s.io/v1';

/** One rule for each resource, in a fixed order. */
export function mergeRules(rules: readonly Permission[]): Permission[] {
  const merged = new Map<string, Permission>();
  for (const rule of rules) {
    const key = JSON.stringify([rule.apiGroups, rule.resources, rule.resourceNames]);
    merged.set(key, { ...rule, verbs: [...new Set([...(merged.get(key)?.verbs ?? []), ...rule.verbs])].sort() });
  }
  return [...merged].sort(([a], [b]) => compareText(a, b)).map(([, rule]) => rule);
}

function boundRole(kind: 'Role' | 'ClusterRole', name: string, rules: readonly Permission[]): object[] {
  const metadata = { name, namespace: kind === 'Role' ? DEFAULT_NAMESPACE : undefined };
  return [
    { apiVersion, kind, metadata, rules: mergeRules(rules) },
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: DEFAULT_NAMESPACE }],
    },
  ];
}

function serviceAccount(name: string): object {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: DEFAULT_NAMESPACE } };
}

/** File name to objects. `kubectl apply -f` goes by name, so the namespace sorts first. */
export function rbacManifests(): Record<string, object[]> {
  return {
    'accounts.yaml': [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: DEFAULT_NAMESPACE, annotations: NEVER_PRUNED } },
      serviceAccount(CONTROLLER_NAME),
      serviceAccount(AGENT_NAME),
    ],
    'agent.yaml': boundRole('ClusterRole', AGENT_NAME, agentPermissions),
    'controller.yaml': [
      ...boundRole(
        'ClusterRole',
        CONTROLLER_NAME,
        controllerPermissions.flatMap(({ cluster }) => cluster),
      ),
      ...boundRole(
        'Role',
        CONTROLLER_NAME,
        controllerPermissions.flatMap(({ namespace }) => namespace),
      ),
    ],
    ...Object.fromEntries(
      offeredRoles.map(({ name, labels, rules }) => [
        `${name}.yaml`,
        [{ apiVersion, kind: 'ClusterRole', metadata: { name, labels }, rules: mergeRules(rules) }],
      ]),
    ),
  };
}
