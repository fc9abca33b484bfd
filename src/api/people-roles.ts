import { admissionBindings, admissionPolicies } from './admission.js';
import { nodes, pods } from './builtin.js';
import { remediations, remediationTemplates } from './fencing-vocabulary.js';
import { healthPolicies } from './health-vocabulary.js';
import { AGENT_NAME, LEADER_LEASE } from './install.js';
import { maintenanceRequests } from './maintenance-vocabulary.js';
import { allow, type Permission } from './permission.js';
import { nodeReboots, rebootPolicies } from './reboot-resources.js';
import { disruptionRecords } from './record-vocabulary.js';
import { WEBHOOK_CONFIGURATION, webhookConfigurations } from './webhook.js';
import { disruptionBudgets } from './workloads.js';

// None of these is aggregated into `view`, `edit` or `admin`: whoever may write a remediation in any one namespace can
// switch off any node, and a remediation's plain options may hold a password.

const reading: readonly Permission[] = [
  ...[rebootPolicies, healthPolicies, maintenanceRequests, nodeReboots, remediations, remediationTemplates, nodes].map(
    (resource) => allow(resource, ['get', 'list', 'watch']),
  ),
  allow(disruptionRecords, ['get', 'list', 'watch']),
  ...[pods, disruptionBudgets].map((resource) => allow(resource, ['list'])),
  { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'list'], resourceNames: [LEADER_LEASE] },
  ...[admissionPolicies, admissionBindings].map((kind) => ({ ...allow(kind, ['list']), resourceNames: [AGENT_NAME] })),
  { ...allow(webhookConfigurations, ['list']), resourceNames: [WEBHOOK_CONFIGURATION] },
];

export const viewerRole = { name: 'rekindle-viewer', rules: reading };

export const editorRole = {
  name: 'rekindle-editor',
  rules: [
    ...reading,
    allow(nodeReboots, ['update', 'patch']),
    ...[rebootPolicies, healthPolicies, maintenanceRequests, remediations, remediationTemplates].map((resource) =>
      allow(resource, ['create', 'update', 'patch', 'delete']),
    ),
  ],
};
