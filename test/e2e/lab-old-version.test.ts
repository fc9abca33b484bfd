import { expect, it } from '@jest/globals';
import { OLD_KUBERNETES_VERSION } from '../../src/lab/install/kubernetes.js';
import { useLab, workloadManifest } from './support/lab.js';

const lab = useLab({ kubernetesVersion: OLD_KUBERNETES_VERSION });

it('runs workloads and the controller on the old Kubernetes', async () => {
  expect(await lab.api.version()).toMatchObject({ gitVersion: `v${OLD_KUBERNETES_VERSION}` });
  await lab.startController();
  await lab.addMachine('old');
  await lab.apply(workloadManifest('Deployment', 'web'));
  await lab.eventually(async () => expect(await lab.podsOn('old')).toMatchObject([{ status: { phase: 'Running' } }]));
});
