import { beforeAll, expect, it } from '@jest/globals';
import { DEFAULT_NAMESPACE as namespace } from '../../src/api/install.js';
import { projectPath } from '../../src/lab/project.js';
import { fencing } from './support/fencing.js';
import { budgetManifest, useLab, workloadManifest } from './support/lab.js';
import { reboots } from './support/reboots.js';

// Users without rights are refused on purpose.
const lab = useLab({ allowForbidden: true });
const { pool, policy } = reboots(lab);
const far = fencing(lab);

async function account(name: string, role?: string) {
  await lab.kubectl(['create', 'serviceaccount', '-n', namespace, name]);
  if (role)
    await lab.kubectl([
      'create',
      'clusterrolebinding',
      name,
      `--clusterrole=${role}`,
      `--serviceaccount=${namespace}:${name}`,
    ]);
  return lab.controlPlane.writeKubeconfig(name, await lab.token(name));
}

async function check(kubeconfig: string) {
  const { code, stdout, stderr } = await lab.rekindle(['check', '-o', 'json', '--kubeconfig', kubeconfig]);
  expect(stderr).toBe('');
  return { code, found: JSON.parse(stdout).findings.map(({ reason, names }) => [reason, ...names].join(' ')) };
}

let viewer: string;
const untilFound = (code: number, ...found: string[]) =>
  lab.eventually(async () => expect(await check(viewer)).toEqual({ code, found }));

beforeAll(async () => {
  far.addAgents();
  await lab.startController();
  viewer = await account('viewer', 'rekindle-viewer');
});

it('shows a viewer the faults of a cluster, and passes it once they are mended', async () => {
  const [machine] = await pool('a', 1, { schedule: { freezes: [{ from: '2020-01-01', until: '9999-12-31' }] } });
  const device = far.device(machine.name, far.outlet(machine.name));
  await far.createTemplate('slow', device);
  await lab.apply(workloadManifest('Deployment', 'web'), budgetManifest('web', { minAvailable: 1 }));
  await untilFound(
    1,
    ...['WindowNeverOpens a', 'BudgetNeverAllows default/web', 'NoAdmissionPolicy'],
    ...['AgentUnwatched a-0', `VolumesStayAttached ${namespace}/slow`, 'NoWebhook'],
  );

  await policy('a');
  await lab.apply(workloadManifest('Deployment', 'web', { replicas: 2 }));
  await lab.kubectl(['delete', 'fenceagentsremediationtemplate', '-n', namespace, 'slow']);
  await far.createTemplate('quick', { ...device, remediationStrategy: 'Automatic' });
  const labels = { 'app.kubernetes.io/name': 'rekindle', 'app.kubernetes.io/component': 'agent' };
  await lab.addPod('agent', { namespace, node: machine.name, labels });
  await lab.kubectl(['apply', '-k', projectPath('config/admission')]);

  await untilFound(0);
});

it('does not pass what it may not read, or what is not installed', async () => {
  expect(await check(await account('nobody'))).toEqual({
    code: 1,
    found: [expect.stringMatching(/^Forbidden nodes /)],
  });

  await lab.kubectl(['delete', 'crd', 'fenceagentsremediationtemplates.fence-agents-remediation.medik8s.io']);
  await untilFound(1, 'NotInstalled fenceagentsremediationtemplates');
});
