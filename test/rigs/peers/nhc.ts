import { resolve } from 'node:path';
import { DEFAULT_NAMESPACE as NAMESPACE } from '../../../src/api/install.js';
import type { Daemon } from '../../../src/lab/daemon.js';
import type { Lab } from '../../../src/lab/lab.js';
import { loopbackService } from '../loopback-service.js';
import { addPeer } from './peer.js';

export const healthChecks = {
  apiVersion: 'remediation.medik8s.io/v1alpha1',
  kind: 'NodeHealthCheck',
  plural: 'nodehealthchecks',
  namespaced: false,
};

// NodeHealthCheck binds its aggregated role to an account of this name.
const ACCOUNT = 'node-healthcheck-controller-manager';
const RBAC = 'rbac.authorization.k8s.io';

/** These give it no right on our kinds, so that it has only those of the role that we ship. */
function ownRights(): object[] {
  const metadata = { name: ACCOUNT };
  const groups = ['', 'apps', 'policy', 'coordination.k8s.io', RBAC, 'remediation.medik8s.io'];
  const rules = [{ apiGroups: groups, resources: ['*'], verbs: ['*'] }];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { ...metadata, namespace: NAMESPACE } },
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata, rules },
    {
      ...{ apiVersion: `${RBAC}/v1`, kind: 'ClusterRoleBinding', metadata },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: ACCOUNT },
      subjects: [{ kind: 'ServiceAccount', name: ACCOUNT, namespace: NAMESPACE }],
    },
  ];
}

/** Its own webhook decides whether an escalation may hold two templates of our kind. */
function itsWebhook(port: number, cert: string): object {
  const path = '/validate-remediation-medik8s-io-v1alpha1-nodehealthcheck';
  const webhook = {
    name: 'validate.nhc.test',
    clientConfig: { service: { namespace: NAMESPACE, name: 'nhc', port, path }, caBundle: btoa(cert) },
    rules: [
      {
        apiGroups: ['remediation.medik8s.io'],
        apiVersions: ['*'],
        resources: [healthChecks.plural],
        operations: ['CREATE'],
      },
    ],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  const kind = 'ValidatingWebhookConfiguration';
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name: 'nhc' }, webhooks: [webhook] };
}

/** Runs the real manager named by `NHC_BIN`, with the CRD in the file `NHC_CRD`. */
export async function startNodeHealthCheck(lab: Lab): Promise<Daemon> {
  const { NHC_BIN, NHC_CRD } = process.env;
  if (!NHC_BIN || !NHC_CRD) throw new Error('set NHC_BIN to the manager, and NHC_CRD to the file with its CRD');
  await lab.kubectl(['create', '-f', resolve(NHC_CRD)]);
  await lab.eventually(() => lab.api.listPage(healthChecks, {}));

  await lab.apply(...ownRights());
  const kubeconfig = lab.controlPlane.writeKubeconfig('nhc/kubeconfig', await lab.token(ACCOUNT));
  const { manager, webhookPort, certificate } = await addPeer(lab, 'nhc', { program: NHC_BIN, kubeconfig });
  await lab.apply(loopbackService(NAMESPACE, 'nhc'), itsWebhook(webhookPort, certificate));
  manager.launch();
  const mayRemediate = [
    'auth',
    'can-i',
    'create',
    'fenceagentsremediations',
    `--as=system:serviceaccount:${NAMESPACE}:${ACCOUNT}`,
  ];
  await manager.untilReady(() => lab.kubectl(mayRemediate).then(Boolean, () => false));
  return manager;
}
