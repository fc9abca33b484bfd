import { beforeAll, expect, it } from '@jest/globals';
import { OLD_KUBERNETES_VERSION } from '../../src/lab/install/kubernetes.js';
import { fencing, NO_SCHEDULE, ONE_CYCLE } from './support/fencing.js';
import { useLab, workloadManifest } from './support/lab.js';

const lab = useLab({ kubernetesVersion: OLD_KUBERNETES_VERSION });
const far = fencing(lab);

beforeAll(() => lab.startController());

it('runs workloads on the old Kubernetes', async () => {
  expect(await lab.api.version()).toMatchObject({ gitVersion: `v${OLD_KUBERNETES_VERSION}` });
  await lab.addMachine('old');
  await lab.apply(workloadManifest('Deployment', 'web'));
  await lab.eventually(async () => expect(await lab.podsOn('old')).toMatchObject([{ status: { phase: 'Running' } }]));
});

it('falls back to deleting pods for Automatic, and refuses OutOfServiceTaint', async () => {
  far.addAgents();
  const [automatic, explicit] = [await far.addTarget('automatic'), await far.addTarget('explicit')];

  await Promise.all([automatic.fence({ remediationStrategy: 'Automatic' }), explicit.fence()]);

  await far.finished('automatic');
  expect(await far.outcome('automatic', automatic.outlet)).toEqual({
    switches: ONE_CYCLE,
    pods: [],
    taints: [NO_SCHEDULE],
  });
  expect((await far.condition('explicit', 'Succeeded', 'False/InvalidSpec')).message).toContain('runs 1.25');
  expect(explicit.outlet.calls).toEqual([]);
});
