import type { V1ValidatingWebhook } from '@kubernetes/client-node';
import type { Json, KubeObject, Resource } from '../utils/kube-object.js';
import { secrets } from './builtin.js';
import { remediations, remediationTemplates } from './fencing-vocabulary.js';
import { HEALTH_FENCE_LABEL, healthPolicies } from './health-vocabulary.js';
import { maintenanceRequests } from './maintenance-vocabulary.js';
import { allow, groupOf, type Permissions } from './permission.js';
import { rebootPolicies } from './reboot-resources.js';

/** Names that the manifests and the controller must agree on. */
export const WEBHOOK_SERVICE = 'rekindle-webhook';
const WEBHOOK_SERVICE_PORT = 443;
export const WEBHOOK_CONTAINER_PORT = 9443;
export const WEBHOOK_PATH = '/validate';
export const WEBHOOK_CONFIGURATION = 'rekindle';
export const WEBHOOK_CERT_SECRET = 'rekindle-webhook-cert';
/** Short, because the replica that is called may be on the node that has just died. */
export const WEBHOOK_TIMEOUT_SECONDS = 3;

export interface WebhookConfiguration extends KubeObject {
  readonly webhooks?: readonly Json<V1ValidatingWebhook>[];
}

export const webhookConfigurations: Resource<WebhookConfiguration> = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  plural: 'validatingwebhookconfigurations',
  namespaced: false,
};

interface WebhookManifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly webhooks: readonly Json<V1ValidatingWebhook>[];
}

/** What an install creates. It has no `caBundle`: the controller, or whoever issues the certificate, fills that in. */
export function webhookConfiguration(namespace: string): WebhookManifest {
  const service = { namespace, name: WEBHOOK_SERVICE, port: WEBHOOK_SERVICE_PORT, path: WEBHOOK_PATH };
  const checked = [rebootPolicies, healthPolicies, maintenanceRequests, remediations, remediationTemplates];
  const rules = checked.map((resource) => ({
    apiGroups: [groupOf(resource)],
    apiVersions: [resource.apiVersion.replace(/^.*\//, '')],
    resources: [resource.plural],
    operations: ['CREATE', 'UPDATE'],
  }));
  // Health checkers write when a node has died, so their remediations must never wait for a replica on that node.
  const notFromHealthCheck = {
    key: 'app.kubernetes.io/part-of',
    operator: 'NotIn',
    values: ['node-healthcheck-controller'],
  };
  const notFromHealthPolicy = { key: HEALTH_FENCE_LABEL, operator: 'DoesNotExist' };
  return {
    apiVersion: webhookConfigurations.apiVersion,
    kind: webhookConfigurations.kind,
    metadata: { name: WEBHOOK_CONFIGURATION },
    webhooks: [
      {
        name: 'validate.rekindle.dev',
        clientConfig: { service },
        rules,
        objectSelector: { matchExpressions: [notFromHealthCheck, notFromHealthPolicy] },
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        failurePolicy: 'Ignore',
        timeoutSeconds: WEBHOOK_TIMEOUT_SECONDS,
      },
    ],
  };
}

/** Needed only for the self-managed certificate. */
export const webhookPermissions: Permissions = {
  cluster: [
    { ...allow(webhookConfigurations, ['get', 'list', 'watch', 'patch']), resourceNames: [WEBHOOK_CONFIGURATION] },
  ],
  namespace: [
    // RBAC cannot confine `create` to a name.
    allow(secrets, ['create']),
    { ...allow(secrets, ['get', 'list', 'watch', 'patch']), resourceNames: [WEBHOOK_CERT_SECRET] },
  ],
};
