import { expect, it } from '@jest/globals';
import { OLD_KUBERNETES_VERSION } from '../../src/lab/install/kubernetes.js';
import { HELM_VERSION, OLD_HELM_VERSION } from '../rigs/install/helm.js';
import { CHART, helm } from './support/helm.js';
import { useLab } from './support/lab.js';

const lab = useLab({ kubernetesVersion: OLD_KUBERNETES_VERSION, workloads: false, install: false });

it.each([OLD_HELM_VERSION, HELM_VERSION])('installs on the old Kubernetes with Helm %s', async (version) => {
  const release = (...args: string[]) => helm([...args, '--namespace=ops'], { kubeconfig: lab.kubeconfig, version });

  const notes = await release('install', 'rekindle', CHART, '--create-namespace');

  expect(notes).toContain('cannot confine an agent');
  expect(await lab.kubectl(['get', 'daemonsets', '-n', 'ops', '-o', 'name'])).toBe('daemonset.apps/rekindle-agent\n');
  await release('uninstall', 'rekindle', '--no-hooks');
});
