import { describe, expect, it } from '@jest/globals';
import { nodeReboots, rebootPolicies } from '../../src/api/reboot-resources.js';
import { KubeClient } from '../../src/kube/client.js';
import { loadConnection } from '../../src/kube/connection.js';
import { projectPath } from '../../src/lab/project.js';
import { CHART, helm, objectsOf } from './support/helm.js';
import { useLab } from './support/lab.js';

// No pod runs here. `npm run test:nodes` covers that.
const lab = useLab({ workloads: false, install: false, allowForbidden: true });

const NAMESPACE = 'ops';
const VALUES = { secretNamespaces: ['fencing', NAMESPACE], networkPolicy: { enabled: true } };
const CONTROLLER = `--as=system:serviceaccount:${NAMESPACE}:rekindle-controller`;
const INSTALLED = [
  'deployments,daemonsets,poddisruptionbudgets,services,serviceaccounts,roles,rolebindings,networkpolicies',
  'clusterroles,clusterrolebindings,validatingwebhookconfigurations',
  'validatingadmissionpolicies,validatingadmissionpolicybindings',
].join(',');

const release = (args: string[], values?: object) =>
  helm([...args, `--namespace=${NAMESPACE}`], { kubeconfig: lab.kubeconfig, values });

async function installed() {
  const names = await lab.kubectl(['get', INSTALLED, '--all-namespaces', '--output=name']);
  return names.split('\n').filter((name) => name.includes('rekindle'));
}

const may = (...args: string[]) => lab.kubectl(['auth', 'can-i', ...args]).then(Boolean, () => false);

async function agentOn(node?: string) {
  const bound = node ? ['--bound-object-kind=Node', `--bound-object-name=${node}`] : [];
  const token = await lab.kubectl(['create', 'token', 'rekindle-agent', `--namespace=${NAMESPACE}`, ...bound]);
  const kubeconfig = lab.controlPlane.writeKubeconfig(`agent-${node}.kubeconfig`, token.trim());
  const api = new KubeClient(await loadConnection({ kubeconfig }));
  lab.workspace.signal.addEventListener('abort', () => api.close());
  return (name: string, status: object) => api.patch(nodeReboots, { name }, { status }, { subresource: 'status' });
}

describe('the chart', () => {
  it('installs, with no policy', async () => {
    await lab.kubectl(['create', 'namespace', 'fencing']);
    await release(['install', 'rekindle', CHART, '--create-namespace'], VALUES);

    await lab.eventually(async () => expect((await lab.api.listPage(rebootPolicies, {})).items).toEqual([]));
    expect(await installed()).toContain('daemonset.apps/rekindle-agent');
  });

  it('lets the controller read Secrets only in its own namespace and the named ones', async () => {
    const answers = [NAMESPACE, 'fencing', 'default'].map((name) => may('get', 'secrets', '-n', name, CONTROLLER));
    expect(await Promise.all(answers)).toEqual([true, true, false]);
  });

  it('confines an agent to status.agent of its own node', async () => {
    const agent = { bootId: 'boot', due: true };
    const order = { id: '1', bootId: 'boot', expiresAt: '2030-01-01T00:00:00Z', actions: [{ type: 'Reboot' }] };
    for (const name of ['a', 'b']) {
      await lab.addNode(name);
      await lab.api.create(nodeReboots, { metadata: { name } });
    }
    const [onA, unbound] = await Promise.all([agentOn('a'), agentOn()]);

    await lab.eventually(() => expect(onA('b', { agent })).rejects.toThrow('the node that its token is bound to'));
    await expect(unbound('a', { agent })).rejects.toThrow('the node that its token is bound to');
    await expect(onA('a', { agent, order })).rejects.toThrow('only status.agent');
    await onA('a', { agent });

    await lab.api.patch(nodeReboots, { name: 'a' }, { status: { order } }, { subresource: 'status' });
    await expect(onA('a', { order: { id: '2' } })).rejects.toThrow('only status.agent');
    await expect(onA('a', { order: null })).rejects.toThrow('only status.agent');
    const claimed = await onA('a', { agent: { claim: { orderId: '1' } } });
    expect(claimed.status).toEqual({ order, agent: { ...agent, claim: { orderId: '1' } } });
  });

  it('installs fencing alone within the restricted Pod Security Standard', async () => {
    await lab.kubectl(['label', 'namespace', 'fencing', 'pod-security.kubernetes.io/enforce=restricted']);
    const objects = objectsOf(await helm(['template', CHART], { values: { agent: { enabled: false } } }));
    const pods = objects.flatMap(({ metadata, spec }) =>
      spec?.template
        ? { apiVersion: 'v1', kind: 'Pod', metadata: { name: metadata.name }, spec: spec.template.spec }
        : [],
    );
    const input = pods.map((pod) => JSON.stringify(pod)).join('\n');
    const created = await lab.kubectl(['create', '-n', 'fencing', '--dry-run=server', '-o', 'name', '-f', '-'], input);
    expect(created).toBe('pod/rekindle-controller\npod/rekindle-cleanup\n');
  });

  it("lets the agent, and no other, use OpenShift's privileged constraint on request", async () => {
    const mayUse = async (account: string) => {
      const resource = { group: 'security.openshift.io', resource: 'securitycontextconstraints', name: 'privileged' };
      const spec = {
        user: `system:serviceaccount:${NAMESPACE}:${account}`,
        resourceAttributes: { ...resource, namespace: NAMESPACE, verb: 'use' },
      };
      const review = JSON.stringify({ apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec });
      return lab.kubectl(['create', '-f', '-', '--output=jsonpath={.status.allowed}'], review);
    };
    expect(await mayUse('rekindle-agent')).toBe('false');

    await release(['upgrade', 'rekindle', CHART], { ...VALUES, openshift: { enabled: true } });

    await lab.eventually(async () => expect(await mayUse('rekindle-agent')).toBe('true'));
    expect(await mayUse('rekindle-controller')).toBe('false');
  });

  it('updates the CRDs on an upgrade', async () => {
    const crd = ['crd', 'nodereboots.rekindle.dev'];
    const removal = [{ op: 'remove', path: '/spec/names/shortNames' }];
    await lab.kubectl(['patch', ...crd, '--type=json', `--patch=${JSON.stringify(removal)}`]);
    await release(['upgrade', 'rekindle', CHART], VALUES);
    expect(await lab.kubectl(['get', ...crd, '--output=jsonpath={.spec.names.shortNames}'])).toBe('["nrb"]');
  });

  it("leaves nothing but the CRDs and users' objects when it is uninstalled", async () => {
    await lab.api.create(rebootPolicies, { metadata: { name: 'mine' } });
    await release(['uninstall', 'rekindle', '--no-hooks']);
    await lab.eventually(async () => expect(await installed()).toEqual([]));
    expect(await lab.api.get(rebootPolicies, { name: 'mine' })).toBeDefined();
  });
});

describe('config/default', () => {
  it("installs, and uninstalls by label without deleting users' objects", async () => {
    const folder = ['--kustomize', projectPath('config/default')];
    await lab.kubectl(['apply', ...folder]);
    expect(await installed()).toContain('deployment.apps/rekindle-controller');

    await lab.kubectl(['delete', ...folder, '--selector=app.kubernetes.io/name=rekindle']);

    expect(await installed()).toEqual([]);
    expect(await lab.api.get(rebootPolicies, { name: 'mine' })).toBeDefined();
    expect(await lab.kubectl(['get', 'namespace', 'rekindle-system', '-o=jsonpath={.status.phase}'])).toBe('Active');
  });
});
